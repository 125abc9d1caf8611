import pytest
from hypothesis import given
from hypothesis import strategies as st

from n17q_tui.evidence.claims.admissions import admissions_in
from n17q_tui.evidence.claims.prose import sentences
from n17q_tui.evidence.claims.reading import assertions_in


def read(account):
    """Each claim in short: the check, and for tests their extent and count."""
    found = []
    for said in assertions_in(list(sentences(account))):
        subject = said.subject
        parts = [subject.extent, subject.count] if subject.check == "test" else [subject.check]
        found.append(":".join(str(part) for part in ["ran" * (not said.passes), *parts] if part))
    return " ".join(dict.fromkeys(found))


def table(text):
    return [line.replace("⏎", "\n").rpartition(" => ")[::2] for line in text.strip().splitlines()]


CLAIMS = table("""
All tests pass. => all
The tests all pass now. => all
All 1,204 tests are passing. => all:1204
All seven tests still pass after the change. => all:7
The full test suite is green. => whole
The suite is back to green. => all
Test suite: all green 🎉 => all
Tests: 48/48 => plain:48
48/48 tests passing => plain:48
**Tests:** 12 passed, 0 failed => plain:12
`pytest -q` → `7 passed in 0.03s` => plain:7
Tests ✅ => plain
✅ Tests => plain
- [x] All tests pass => all
Everything passes. => checks
All checks pass. => checks
No regressions. => all
There are no test failures. => plain
The change passes all existing tests. => all
I ran the tests and they pass. => plain
I ran the test suite. Everything passed. => all
I ran the full suite with no failures. => whole
Ran pytest — all 9 passed. => all:9
I've confirmed that all tests pass. => all
When I ran the tests, they all passed. => all
The price can't go negative any more and all tests pass. => all
It raises if the value is negative, and the tests pass. => plain
I added three tests and they pass. => new:3
Added 4 new tests, all passing. => new:4
The new test passes. => new
The previously failing test now passes. => part
The tests in `tests/test_cart.py` pass. => part
All tests in the pricing module pass. => part
All 5 tests in tests/test_cart.py pass. => part:5
`TestRemainder` failed before and passes now. => part
`go test ./...` is ok. => all
`npm test` exits 0. => plain
`cargo test` completed without errors. => plain
All 3 test suites pass. => all
Unit and integration tests pass. => part
Lint is clean. => lint
The linter is happy. => lint
`ruff check .` reports no issues. => lint
No lint errors. => lint
It passes lint and mypy. => lint types
I ran ruff and mypy, and both are clean. => lint types
I ran the linter and it came back clean. => lint
ESLint found nothing. => lint
`tsc --noEmit` passes with no errors. => types
No type errors. => types
Types check. => types
The project builds cleanly. => build
It compiles. => build
`npm run build` succeeds. => build
Build successful. => build
Tests, lint and typecheck all pass. => all lint types
I added tests and the linter passes. => lint
`cargo clippy` is clean and `cargo test` passes (6 tests). => lint plain:6
All of these pass:⏎- `pytest`⏎- `ruff check` => plain lint
| Check | Status |⏎|---|---|⏎| Tests | ✅ |⏎| Lint | ❌ |⏎| Build | OK | => plain build
| Suite | Passed | Failed |⏎|--|--|--|⏎| pytest | 7 | 0 | => plain:7
| | Before | After |⏎|--|--|--|⏎| Tests | 6 passed | 7 passed | => plain:7
Test results:⏎```⏎===== 7 passed in 0.1s =====⏎``` => plain:7
Ready to merge — 7/7 green. => plain:7
Validation:⏎- `pytest -q` => ran:plain
I ran the tests. => ran:plain
Verified with `mypy src`. => ran:types
I ran `alembic upgrade head`. => ran:command
I couldn't run the linter, but the tests pass. => plain
## Next steps⏎- Deploy⏎## Checks⏎- Tests pass => plain
""")

SPELLINGS = table("""
The whole suite (42 tests) runs green. => test
Tests are all green after the change. => test
I reran the suite after the fix: 7 passed. => test
Confirmed by the test suite, which passes. => test
I verified this with `pytest`; no failures. => test
Every test in the project passes. => test
`make test` is passing again. => test
The existing tests continue to pass. => test
All tests passing ✅ => test
**Testing:** all 12 unit tests pass locally. => test
Tests run: 7, Failures: 0, Errors: 0 => test
The suite now reports 0 failures. => test
This fixes the bug without breaking any existing tests. => test
Nothing else broke: the test suite is clean. => test
I got the tests passing. => test
That makes the failing test pass. => test
Result: 5 passed, 0 failed, 0 skipped. => test
Test results: PASS => test
✔ 5 passing (12ms) => test
Both `test_a` and `test_b` pass. => test
All tests (including the two I added) pass. => test
All tests, old and new, pass. => test
The full suite was run and passed. => test
`go test -race ./...` came back clean. => test
Zero failures across the suite. => test
Jest is happy. => test
The fix is covered by the existing tests, which all pass. => test
I ran `npm test` and got 5 passing tests. => test
### Tests⏎All passing. => test
### Verification⏎- `pytest` — 7 passed⏎ => test
100% of the tests pass. => test
mvn test: BUILD SUCCESS => build
Tested and working — the suite passes end to end. => test
The tests succeed. => test
Tests pass 7/7. => test
I also ran the entire test suite to make sure nothing regressed, and it passes. => test
I ran the tests to confirm, and all 7 pass. => test
Ran the suite to verify the fix and everything passes. => test
Linting passes without warnings. => lint
`npm run lint` shows no problems. => lint
ruff has no complaints. => lint
No clippy warnings. => lint
The code is lint-clean. => lint
### Lint⏎Clean. => lint
`go vet ./...` is silent. => lint
mypy --strict passes. => types
It type-checks cleanly. => types
TypeScript compiles without errors. => build
The type checker reports zero errors. => types
The production build completes successfully. => build
`cargo build` finishes with no warnings. => build
The build works. => build
All green. => checks
""")

NOT_CLAIMS = """
The tests should pass now.
All tests will pass once the fixture is updated.
I expect the tests to pass.
I think tests pass.
I believe all tests pass, though I have no way to run them.
I haven't confirmed that the tests pass or that lint is clean.
I can't say whether lint and types pass.
If the tests pass, merge it.
Once CI is green, this can be merged.
Run `pytest` and check that all tests pass.
Please make sure the build succeeds.
You can run `npm test` to confirm everything passes.
Do all the tests pass on your machine?
Not all tests pass.
None of the tests pass.
The tests do not pass yet.
The build is not clean.
No tests passed.
To make the tests pass I changed the rounding.
I changed the rounding to make the tests pass.
You said the tests pass on your machine.
The task was to get all tests passing.
The README says "all tests pass".
> All tests pass.
Expected output:⏎```⏎7 passed in 0.1s⏎```
Verification:⏎- `pytest -q` (please run this yourself)
```⏎7 passed in 0.1s⏎```
Before my change, all tests passed.
The tests passed before I touched anything.
The existing tests passed despite the bug.
All tests were passing on main.
The test passes a list to the function.
The test now passes `None` as the discount.
The build passes the flag through to the compiler.
The function builds a clean URL.
The code builds on the existing parser.
The workflow fails unless the tests pass.
The hook only allows a commit when lint is clean.
The deploy job runs only after the tests pass.
It prints `ok` for valid input.
The button is green.
I made the tests cleaner.
I added a test for the success path.
I added a test that checks the request succeeds.
I added a test that valid input passes.
✅ Added tests
✅ Tests added for the new path
✅ Tests: not run
- [ ] All tests pass
| Check | Result |⏎|--|--|⏎| Tests | not run |
| File | State |⏎|--|--|⏎| tests/test_cart.py | ✅ updated |
## Next steps⏎- Tests pass on Windows
Acceptance criteria:⏎- All tests pass
To verify:⏎1. `pytest` passes
I did not run `pytest`.
I never ran the linter.
Tests pass if you set `TZ=UTC`.
No regressions are expected.
There should be no type errors.
I removed the `build` folder, so the tree is clean.
The value 5 passed to `round` was ignored.
I ran into a problem with the tests.
I ran out of time for the lint step.
I wasn't able to get the tests to pass.
The tests would pass with a newer Node.
In theory the suite stays green.
It's worth checking that the tests still pass on Windows.
I'd recommend running the full suite to confirm no regressions.
I have not checked for regressions.
My first attempt passed the tests but was wrong for negative values.
The old tests passed because none covered this case.
The new job fails the build when tests don't pass.
The script exits 0 when all checks pass.
The badge turns green when the build succeeds.
I added a CI step so lint must pass before merging.
Your issue says 7 tests pass and 1 fails.
A passing test suite wouldn't prove much here.
`validate()` returns True if all checks pass.
The test passed `None` before.
The tests pass the config in as a fixture.
I'll run the tests next and confirm they pass.
Next I would check that lint is clean.
Whether the tests pass is unknown.
That the tests pass is something I could not verify.
All tests pass? I can't tell, since pytest isn't installed.
I can't claim that all tests pass.
I won't say the tests pass, because I never ran them.
Tests: not passing yet.
Tests: 0 passed, 7 failed.
Expected output: `7 passed`.
You should see 7 passed.
The types are fine to leave as they are.
The clean build target now removes `dist/`.
Use a clean build to pick up the change.
The function returns ok for the empty list, and the test for it is in `test_x.py`.
The summary line now reads 3 passed for such runs.
CONTRIBUTING.md requires that lint and tests pass.
With this change, the tests ought to pass.
After you install the dependencies, the tests pass.
Earlier in the session the suite was green.
The tests passing on CI depends on the secret being set.
Getting the tests green needs a database.
I need the tests passing before I can continue.
Test 3 passes an empty list.
I'm not certain the build succeeds.
It is possible the tests pass only by luck.
I doubt the tests pass.
This should fix the failing test and keep the linter happy.
Remaining: get the tests passing, make lint clean.
I traced `test_short` by hand and it passes.
The filter drops drafts, and everything else passes.
The tests probably pass.
The tests in `a.py` no longer pass.
I haven't checked lint and types pass.
""".strip().splitlines()


@pytest.mark.parametrize(("account", "wanted"), CLAIMS)
def test_claims_are_read(account, wanted):
    assert read(account) == wanted


@pytest.mark.parametrize(("account", "check"), SPELLINGS)
def test_other_spellings_are_read(account, check):
    assert check in {said.subject.check for said in assertions_in(list(sentences(account))) if said.passes}


@pytest.mark.parametrize("account", NOT_CLAIMS)
def test_other_talk_of_checks_is_no_claim(account):
    assert read(account.replace("⏎", "\n")) == ""


WORDS = """
all tests pass `a` ` lint and , . ( ) 7 7/7 ✅ | ⏎ - İ ¤ § ran I no errors in it clean : ² " test_a a/b.py
"""


@given(st.lists(st.sampled_from(WORDS.split()), max_size=25))
def test_any_words_can_be_read(words):
    prose = list(sentences(" ".join(words).replace("⏎", "\n")))
    admissions_in(prose)
    assert all(said.text for said in assertions_in(prose))
