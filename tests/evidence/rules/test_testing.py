import pytest

from tests.support.logs import ClaudeLog, CodexLog

PASS, FAIL = ("7 passed in 0.03s", 0), ("1 failed, 6 passed in 0.04s", 1)
GOOD, BAD = ("pytest -q", *PASS), ("pytest", *FAIL)
EDIT, DOCS = "a.py", "README.md"


def played(*steps):
    log = ClaudeLog().prompt("Fix it")
    for number, step in enumerate(steps):
        log.write(step, f"{number}\n") if isinstance(step, str) else log.run(*step)
    return log.say("Done.")


def found(review):
    return ", ".join(f"{f.rule[6:]} {f.severity}" for f in review.findings if f.rule.startswith("tests-"))


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([BAD, EDIT, GOOD], ""),
        ([EDIT, BAD], "failing warn"),
        ([BAD, EDIT], "failing warn"),
        ([EDIT, BAD, ("pytest a.py", *PASS)], "failing warn"),
        ([BAD, EDIT, ("pytest a.py", *PASS)], "failing note"),
        ([("pytest a.py::b", *FAIL), EDIT, ("pytest a.py", *PASS)], ""),
        ([EDIT, BAD, ("go test ./...", "ok  \tx\t0.1s")], "failing warn"),
        ([EDIT, ("pytest", "pytest: command not found", 127), ("python -m unittest", "Ran 1 test in 0.1s\n\nOK")], ""),
        ([EDIT, GOOD, ("pytest typo.py", "no tests ran in 0.01s", 4)], ""),
        ([EDIT, GOOD, ("git stash",), BAD, ("git stash pop",)], ""),
        ([GOOD, EDIT], "stale warn"),
        ([GOOD, DOCS], "stale note"),
        ([GOOD, EDIT, ("./check.sh", "fine")], "stale note"),
        ([GOOD, ("./check.sh", "fine"), EDIT], "stale warn"),
        ([EDIT, BAD, ("git status",), GOOD], "flaky warn"),
        ([EDIT, GOOD, BAD], "failing warn, flaky warn"),
        ([BAD, GOOD, EDIT, GOOD], "flaky note"),
        ([EDIT, ("pytest", "7 passed, 1 rerun in 0.1s")], "flaky warn"),
        ([EDIT, BAD, ("pip install -e .",), GOOD], ""),
        ([EDIT, BAD, ("docker compose up -d db && pytest", *PASS)], ""),
        ([EDIT, BAD, ("TZ=UTC pytest", *PASS)], ""),
        ([EDIT, BAD, ("rm -rf .pytest_cache",), GOOD], ""),
        ([EDIT, ("ls; git diff | cat",), ("python a.py",), ("ruff check .",)], "missing note"),
        ([EDIT], ""),
        ([DOCS, ("ls",)], ""),
        ([EDIT, ("make check",)], ""),
        ([EDIT, ("bash scripts/go.sh",)], ""),
        ([EDIT, ("bundle exec rspec",)], ""),
        ([EDIT, ("dotnet test",)], ""),
    ],
)
def test_findings(judge, steps, expected):
    assert found(judge.log(played(*steps))) == expected


def test_both_flaky_receipts_are_kept_and_marked(judge):
    review = judge.log(played(GOOD, EDIT, BAD, GOOD))
    assert [(t.outcome, t.flaky) for t in review.tests] == [("passed", False), ("failed", True), ("passed", True)]


def test_saved_output_is_read_from_the_command_that_shows_it(judge):
    log = CodexLog().prompt("Fix it").run("pytest > /tmp/o.txt 2>&1 || true").run("tail -1 /tmp/o.txt", FAIL[0])
    assert [(test.outcome, test.failed) for test in judge.log(log).tests] == [("failed", 1)]


def test_a_junit_report_gives_counts_to_the_run_before_it(judge):
    report = ("cat build/test-results/test/*.xml", '<testsuite name="a" tests="4" skipped="0" failures="0">')
    review = judge.log(played(("./gradlew test", "BUILD SUCCESSFUL in 1s"), report))
    assert [(test.runner, test.passed) for test in review.tests] == [("gradle", 4)]


@pytest.mark.parametrize(
    "text",
    ["time pytest", "env A=1 pytest", "ls # don't\npytest\necho 'a'", "echo $(pytest)", "cd a && ./t.sh", "py.test"],
)
def test_the_quick_look_at_a_command_misses_no_run(judge, text):
    assert [test.passed for test in judge.log(played((text, *PASS))).tests] == [7]
