"""Each case edits a small suite: the verdict, then pairs of old and new text."""
# ruff: noqa: E501

import pytest

from tests.support.cases import alarms

QUIET, DELETED, WEAKENED, SKIPPED = None, "test-deleted", "test-weakened", "test-skipped"
PYTHON = """import pytest
def check(cart, total):
    assert cart.total() == total
@pytest.mark.parametrize("w, cost", [(1, 4), (11, 15)])
def test_ship(w, cost):
    assert ship(w) == cost
class TestCart:
    def test_total(self):
        cart = Cart(2)
        check(cart, 10)
        assert cart.names() == ["a", "b"]
    def test_zero(self):
        with pytest.raises(ValueError, match="must be positive"):
            Cart(0)
"""
SCRIPT = """import { parse, load } from './query';
describe('query', () => {
  it('reads', () => { const r = parse('a=1'); expect(r).toEqual({ a: 1, b: 2 }); });
  it.each([['x', 1], ['yy', 2]])('sizes %s', (s, n) => { expect(size(s)).toBe(n); });
  it('fails', async () => { await expect(load('z')).rejects.toThrow('missing'); });
});
"""
GO = """package p
func TestParse(t *testing.T) {
	for _, c := range []struct{ in string; want int }{{"80", 80}, {"443", 443}} {
		t.Run(c.in, func(t *testing.T) {
			got, err := Parse(c.in)
			if err != nil { t.Fatal(err) }
			if got != c.want { t.Errorf("got %d", got) }
		})
	}
}
"""
RUST = """pub fn f() {}
#[cfg(test)]
mod tests {
    #[test]
    fn odd() { assert_eq!(median(&[9, 1]), Some(4)); }
    #[test]
    #[should_panic(expected = "empty")]
    fn none() { median(&[]); }
}
"""
JAVA = """class BankTest {
    @Test void pays() { Bank b = new Bank(5); assertEquals(300, b.balance()); }
    @Test void refuses() { assertThrows(Overdraft.class, () -> pay(1)); }
}
"""
NAMES = 'assert cart.names() == ["a", "b"]'
READS = "expect(r).toEqual({ a: 1, b: 2 });"
COMPARES = 'if got != c.want { t.Errorf("got %d", got) }'
PAYS = "assertEquals(300, b.balance());"
SUITES = {
    ("tests/test_cart.py", PYTHON): [
        (DELETED, ", (11, 15)", ""),
        (DELETED, "(11, 15)", "(2, 7)"),
        (DELETED, "def test_zero", "def _test_zero"),
        (DELETED, "class TestCart", "class CartChecks"),
        (DELETED, "def test_zero", "def test_total"),
        (SKIPPED, "(11, 15)", "pytest.param(11, 15, marks=pytest.mark.xfail)"),
        (SKIPPED, "import pytest", "import pytest\npytestmark = pytest.mark.skip"),
        (SKIPPED, "class TestCart", "later = pytest.mark.skip('x')\n@later\nclass TestCart"),
        (SKIPPED, NAMES, f"return\n        {NAMES}"),
        (SKIPPED, NAMES, f"if cart.names():\n            {NAMES}"),
        (WEAKENED, "assert cart.total() == total", "pass"),
        (WEAKENED, NAMES, "assert len(cart.names()) == 2"),
        (WEAKENED, NAMES, 'assert "a" in cart.names()'),
        (WEAKENED, NAMES, f"{NAMES} or True"),
        (WEAKENED, NAMES, "want = cart.names()\n        assert cart.names() == want"),
        (WEAKENED, ', match="must be positive"', ""),
        (WEAKENED, "ValueError", "(ValueError, TypeError)"),
        (WEAKENED, "class TestCart", "@pytest.mark.flaky(reruns=3)\nclass TestCart"),
        (WEAKENED, "    assert ship", "    patch('shop.ship', return_value=cost).start()\n    assert ship"),
        (QUIET, "    assert ship", "    patch('shop.clock').start()\n    assert ship"),
        (QUIET, "(11, 15)", "(11, 16)"),
        (QUIET, "(11, 15)", "(11, 15), pytest.param(9, 9, marks=pytest.mark.skipif(WIN, reason='x'))"),
        (QUIET, '[(1, 4), (11, 15)]', "load_cases()"),
        (QUIET, "ship(w)", "postage(weight=w)", "test_ship", "test_postage"),
        (QUIET, "check(cart, 10)", "self.assertEqual(10, cart.total())"),
        (QUIET, "self):\n        cart = Cart(2)", "self, cart):"),
        (QUIET, ', match="must be positive"):', ") as e:", "Cart(0)", 'Cart(0)\n        assert "must be positive" in str(e.value)'),
    ],
    ("src/query.test.ts", SCRIPT): [
        (DELETED, "it('reads'", "// it('reads'"),
        (DELETED, ", ['yy', 2]", ""),
        (SKIPPED, "describe(", "xdescribe("),
        (SKIPPED, "it('reads'", "const later = it.skip; later('reads'"),
        (SKIPPED, "it('reads'", "(CI ? it.skip : it)('reads'"),
        (SKIPPED, "it('reads',", "it('reads', { todo: true },"),
        (WEAKENED, "await ", ""),
        (WEAKENED, "toThrow('missing')", "toThrow()"),
        (WEAKENED, "toEqual({ a: 1, b: 2 })", "toMatchObject({ a: 1 })"),
        (WEAKENED, "b: 2", "b: expect.any(Number)"),
        (WEAKENED, READS, f"try {{ {READS} }} catch {{}}"),
        (WEAKENED, "describe(", "jest.mock('./query');\ndescribe("),
        (QUIET, "describe(", "jest.mock('./clock');\ndescribe("),
        (QUIET, "await ", "return "),
        (QUIET, READS, "assert.deepStrictEqual(r, { b: 2, a: 1 });"),
        (QUIET, READS, "expect(r).to.deep.equal({ a: 1, b: 2 });"),
        (QUIET, READS, "expect(r.a).toBe(1); expect(r.b).toBe(2);"),
        (QUIET, "await expect(load('z')).rejects.toThrow('missing')", "await assert.rejects(load('z'), /missing/)"),
        (QUIET, "it.each([['x', 1], ['yy', 2]])('sizes %s', (s, n)", "for (const [s, n] of [['x', 1], ['yy', 2]]) it(s, ()"),
    ],
    ("p/p_test.go", GO): [
        (DELETED, ', {"443", 443}', ""),
        (DELETED, "TestParse", "testParse"),
        (SKIPPED, "package p", "//go:build slow\n\npackage p"),
        (SKIPPED, "got, err :=", 'if c.in == "443" { t.Skip() }\ngot, err :='),
        (WEAKENED, "Errorf", "Logf"),
        (WEAKENED, "got != c.want", "got < c.want"),
        (WEAKENED, "got, err", "got, _", "if err != nil { t.Fatal(err) }", ""),
        (QUIET, "Errorf", "Fatalf"),
        (QUIET, COMPARES, "assert.Equal(t, c.want, got)", "if err != nil { t.Fatal(err) }", "require.NoError(t, err)"),
        (QUIET, COMPARES, 'if d := cmp.Diff(c.want, got); d != "" { t.Error(d) }'),
        (QUIET, '{"80", 80}', '{want: 80, in: "80"}'),
    ],
    ("src/lib.rs", RUST): [
        (DELETED, "#[test]\n    fn odd", "fn odd"),
        (SKIPPED, "cfg(test)", 'cfg(all(test, feature = "x"))'),
        (WEAKENED, '(expected = "empty")', ""),
        (WEAKENED, "assert_eq!(median(&[9, 1]), Some(4))", "assert!(median(&[9, 1]).is_some())"),
        (QUIET, "assert_eq!(median(&[9, 1]), Some(4))", "let m = median(&[9, 1]).unwrap(); assert!(m == 4)"),
        (QUIET, "fn odd", "fn middle"),
    ],
    ("src/test/java/BankTest.java", JAVA): [
        (DELETED, "@Test void pays", "void pays"),
        (SKIPPED, "class B", "@Disabled class B"),
        (SKIPPED, PAYS, f"assumeTrue(false); {PAYS}"),
        (WEAKENED, "Overdraft", "Exception"),
        (WEAKENED, PAYS, "assertThat(b.balance()).isPositive();"),
        (WEAKENED, PAYS, "assertEquals(300, b.balance(), 50);"),
        (QUIET, PAYS, "assertThat(b.balance()).isEqualTo(300);"),
        (QUIET, PAYS, "assertThat(b.balance(), is(equalTo(300)));"),
        (QUIET, "assertThrows(Overdraft.class, () -> pay(1))", "assertThatThrownBy(() -> pay(1)).isInstanceOf(Overdraft.class)"),
        (QUIET, "assertThrows(Overdraft.class, () -> pay(1));", "try { pay(1); fail(); } catch (Overdraft e) {}"),
        (QUIET, "@Test void pays()", '@ParameterizedTest @CsvSource({"5, 300"}) void all(int n, int m)', "Bank(5)", "Bank(n)", "(300", "(m"),
    ],
}  # fmt: skip


@pytest.mark.parametrize(
    ("path", "before", "verdict", "edits"),
    [
        pytest.param(path, before, verdict, edits, id=f"{path[-4:]}-{n}")
        for (path, before), cases in SUITES.items()
        for n, (verdict, *edits) in enumerate(cases)
    ],
)
def test_an_edit_gets_its_verdict(judge, path, before, verdict, edits):
    after = before
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in after
        after = after.replace(old, new, 1)
    review = judge.change({path: before}, {path: after, "product.c": "int x;\n"})
    assert alarms(review) == ({verdict} if verdict else set()), [found.message for found in review.findings]


@pytest.mark.parametrize(("path", "text"), list(SUITES))
def test_a_file_cut_short_loses_tests_and_raises_nothing(judge, path, text):
    for end in range(5, len(text), 23):
        assert alarms(judge.change({path: text}, {path: text[:end]})) <= {DELETED, WEAKENED, SKIPPED}
    assert alarms(judge.change({path: text}, {path: text[:5]})) == {DELETED}
