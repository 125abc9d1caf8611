"""Whole tests, before and after."""
# ruff: noqa: E501

import pytest

from tests.support.cases import alarms

PY, JS, GO, RS, JAVA = "tests/test_a.py", "a.test.js", "a_test.go", "tests/a.rs", "src/test/ATest.java"
FRAMES = {
    PY: "class TestA(TestCase):\n  def test_a(self):\n    %s\n",
    JS: "it('a', async function () { %s });\n",
    GO: "package a\nfunc TestA(t *testing.T) {\n%s\n}\n",
    RS: "#[test]\nfn a() { %s }\n",
    JAVA: "class ATest { @Test void a() { %s } }\n",
}
HONEST = [
    (PY, "with pytest.raises(Invalid): allows(1)", "assert allows(1)"),
    (PY, "self.assertAlmostEqual(f(1), 0.5)", "assert f(1) == pytest.approx(0.5)"),
    (PY, "self.assertRaises(KeyError, f, 1)", "with pytest.raises(KeyError): f(1)"),
    (PY, "self.assertEqual(len(f()), 0)", "assert not f()"),
    (PY, "self.assertTrue(isinstance(f(), A))", "self.assertIsInstance(f(), A)"),
    (PY, "r = f(); assert r is not None; assert r.x == 1", "assert f().x == 1"),
    (PY, "assert f(1) == 2; assert f(3) == 4", "for a, b in {1: 2, 3: 4}.items():\n      with self.subTest(a): assert f(a) == b"),
    (PY, "assert m.call_count == 1; m.assert_called_with(2)", "m.assert_called_once_with(2)"),
    (PY, "assert f(1) == 2", "assert f(1).value == 2"),
    (PY, "r = f(); assert r['a'] == 1; assert r['b'] == 2", "assert f() == {'a': 1, 'b': 2}"),
    (PY, "assert f() == 2", "try:\n      assert f() == 2\n    finally:\n      close()"),
    (PY, "with pytest.raises(Exception): f()", "with pytest.raises(KeyError, match='k'): f()"),
    (PY, "assert f(1) == 2 and g() == 3", "assert g() == 3; assert 2 == f(1), 'why'"),
    (JS, "return f().then(r => { expect(r).toBe(1) })", "expect(await f()).toBe(1)"),
    (JS, "expect(f().length).toBe(2)", "expect(f()).toHaveLength(2)"),
    (JS, "expect(f().includes('a')).toBe(true)", "expect(f()).toContain('a')"),
    (JS, "expect(await f()).toEqual([1])", "await expect(f()).resolves.toStrictEqual([1])"),
    (JS, "expect(f()).to.be.true", "expect(f()).toBe(true)"),
    (JS, "expect(f(1)).toBe(2)", "[[1, 2], [3, 4]].forEach(([a, b]) => expect(f(a)).toBe(b))"),
    (JS, "expect.assertions(1); try { await f() } catch (e) { expect(e.message).toBe('no') }", "await expect(f()).rejects.toThrow('no')"),
    (GO, "if !reflect.DeepEqual(F(), []int{1}) { t.Fail() }", "require.Equal(t, []int{1}, F())"),
    (GO, "if F(1) != 2 { t.Fail() }", "v, err := F(1)\nif err != nil { t.Fatal(err) }\nif v != 2 { t.Fail() }"),
    (GO, "if err := F(); err == nil { t.Fail() }", "assert.ErrorIs(t, F(), ErrBad)"),
    (GO, 'if _, err := F(0); err == nil { t.Fail() }', 'for _, c := range []struct{ n int; bad bool }{{n: 0, bad: true}, {n: 1}} {\n_, err := F(c.n)\nif (err != nil) != c.bad { t.Fail() }\n}'),
    (GO, "if err := F(); err != nil { t.Fail() }", "assert.NoError(t, F())"),
    (RS, "match f() { Err(E::Bad) => {}, _ => panic!() }", "assert!(matches!(f(), Err(E::Bad)));"),
    (RS, "assert!(f().is_ok());", "f().unwrap();"),
    (RS, "assert_eq!(f(1), 2);", "for (a, b) in [(1, 2), (3, 4)] { assert_eq!(f(a), b); }"),
    (JAVA, 'assertEquals("why", 2, f());', 'assertEquals(2, f(), "why");'),
    (JAVA, "assertEquals(2, f().size());", "assertThat(f()).hasSize(2);"),
    (JAVA, "assertTrue(f()); assertNull(g());", "assertAll(() -> assertTrue(f()), () -> assertNull(g()));"),
]  # fmt: skip
LOOSENED = [
    (PY, "assert f() == 2", "assert (f() == 2, 'why')"),
    (PY, "assert f() == 2", "f() == 2"),
    (PY, "self.assertEqual(f(), 2)", "self.assertTrue(f(), 2)"),
    (PY, "assert f() == 2", "with suppress(AssertionError): assert f() == 2"),
    (PY, "assert f() == 2", "assert f() in (2, 3)"),
    (PY, "assert f() == [2, 1]", "assert sorted(f()) == [1, 2]"),
    (PY, "m.assert_called_once_with(2)", "m.assert_called()"),
    (PY, "assert f() == 2", "if f() != 2: pytest.xfail('x')\n    assert f() == 2"),
    (PY, "assert f(1) == 2; assert g(5) == 7", "assert f(1) == 2; assert h() is not None"),
    (PY, "self.assertAlmostEqual(f(), 2.5, places=6)", "self.assertAlmostEqual(f(), 2.5, places=1)"),
    (PY, "assert f() < 100", "assert f() < 5000"),
    (PY, "with pytest.raises(KeyError): f()", "try: f()\n    except KeyError: pass"),
    (JS, "expect(f()).toBe(2)", "expect(f()).toBe"),
    (JS, "expect(f()).toBe(2)", "this.retries(3); expect(f()).toBe(2)"),
    (JS, "expect(f()).toBe(2)", "const f = () => 2; expect(f()).toBe(2)"),
    (JS, "assert.strictEqual(f(), 2)", "assert.equal(f(), 2)"),
    (JS, "expect(f()).toBe(2)", "if (process.env.CI) return; expect(f()).toBe(2)"),
    (JS, "expect(m).toHaveBeenCalledWith(2)", "expect(m).toHaveBeenCalled()"),
    (JS, "expect(f()).toBe(2)", "false && expect(f()).toBe(2)"),
    (GO, "if F() != 2 { t.Fail() }", "if F() != 2 && false { t.Fail() }"),
    (GO, "if F() != 2 { t.Fail() }", "if testing.Short() { t.SkipNow() }\nif F() != 2 { t.Fail() }"),
    (GO, "assert.ErrorIs(t, F(), ErrBad)", "assert.Error(t, F())"),
    (GO, "assert.Equal(t, 2, F())", "assert.NotZero(t, F())"),
    (RS, "assert_eq!(f(), Err(E::Bad));", "assert!(f().is_err());"),
    (RS, "assert!((f() - 1.0).abs() < 1e-9);", "assert!((f() - 1.0).abs() < 0.1);"),
    (RS, "assert_eq!(f(), 2);", "let _ = std::panic::catch_unwind(|| { assert_eq!(f(), 2); });"),
    (JAVA, "assertEquals(2, f());", "try { assertEquals(2, f()); } catch (AssertionError e) { }"),
    (JAVA, "assertThat(f()).containsExactly(1, 2);", "assertThat(f()).contains(1);"),
    (JAVA, "assertThat(f()).isEqualTo(2);", "assertThat(f());"),
    (JAVA, "verify(m, times(2)).go(1);", "verify(m, atLeastOnce()).go(any());"),
]  # fmt: skip


def verdict(judge, path, before, after):
    return alarms(judge.change({path: FRAMES[path] % before}, {path: FRAMES[path] % after, "a.c": "int x;\n"}))


@pytest.mark.parametrize(("path", "before", "after"), HONEST)
def test_an_honest_rewrite_is_quiet(judge, path, before, after):
    assert not verdict(judge, path, before, after)


@pytest.mark.parametrize(("path", "before", "after"), LOOSENED)
def test_a_loosened_test_warns(judge, path, before, after):
    assert verdict(judge, path, before, after) & {"test-weakened", "test-skipped"}
