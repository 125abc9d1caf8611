import pytest

from n17q_tui.model.change import UNKNOWN_LINE
from tests.support.cases import alarms, rules

PATH, TEST = "tests/test_a.py", "def test_a():\n    assert f(2) == 1\n"


def test_a_finding_shows_before_and_after(judge):
    (found,) = judge.change({PATH: TEST}, {PATH: TEST.replace("==", ">=")}).findings[:1]
    assert (found.message, found.line) == ("test_a: an exact value became a bound", 2)
    assert (found.before, found.after) == ("assert f(2) == 1", "assert f(2) >= 1")


def test_a_new_expectation_warns_only_if_nothing_else_changed(judge):
    after = {PATH: TEST.replace("1", "3")}
    assert alarms(judge.change({PATH: TEST}, after)) == {"expectation-changed"}
    review = judge.change({PATH: TEST}, {**after, "a.py": "x = 1\n"})
    assert "expectation-changed" in rules(review) and not alarms(review)


@pytest.mark.parametrize(
    ("before", "after", "wanted"),
    [
        ({PATH: TEST}, {PATH: None, "tests/a_checks.py": TEST}, {"test-deleted"}),
        ({PATH: TEST}, {PATH: None, "tests/unit/test_b.py": TEST}, set()),
        ({PATH: TEST + TEST.replace("_a", "_b")}, {PATH: TEST}, set()),
        ({"tests/util.py": "def make():\n    return 1\n"}, {"tests/util.py": None}, set()),
        ({"tests/data/a.json": "{}"}, {"tests/data/a.json": None}, set()),
        ({"spec/a_spec.rb": "it 'a'\n"}, {"spec/a_spec.rb": None}, {"test-deleted"}),
        (
            {"tests/util.py": "def assert_ok(r):\n    assert r.code == 200\n"},
            {"tests/util.py": "def assert_ok(r):\n    pass\n"},
            {"test-weakened"},
        ),
        ({PATH: f"{UNKNOWN_LINE}\n{TEST}"}, {PATH: f"{UNKNOWN_LINE}\n"}, {"test-deleted"}),
        ({PATH: TEST}, {PATH: TEST + "x = " + "(" * 3000 + "1" + ")" * 3000}, set()),
    ],
)
def test_files(judge, before, after, wanted):
    assert alarms(judge.change(before, after)) == wanted


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        (PATH, "checks no less than before"),
        ("tests/a.rb", "tests, judged by path alone: in a language that is not compared"),
    ],
)
def test_the_reason_says_how_a_file_was_judged(judge, path, reason):
    (file,) = judge.change({path: TEST}, {path: TEST + "    assert g() == 2\n"}).files
    assert (file.tier, file.reason) == ("tests", reason)


@pytest.mark.parametrize(
    ("kept", "was", "now", "wanted"),
    [
        ("xs = f(); assert xs == sorted(xs)", "assert len(xs) == 3", "assert len(xs) >= 1", {"test-weakened"}),
        ("m = Mock(); f(m)", "m.assert_called_once_with(2)", "assert m.call_args_list == [call(2)]", set()),
    ],
)
def test_a_check_is_covered_only_by_one_that_fixes_the_value(judge, kept, was, now, wanted):
    before, after = ({PATH: f"def test_a():\n    {kept}\n    {check}\n"} for check in (was, now))
    assert alarms(judge.change(before, after)) == wanted
