"""Code around the tests that changes what their failure means: Go's TestMain and JavaScript set-up files."""

import re
from collections.abc import Iterator

from n17q_tui.evidence.case import Change
from n17q_tui.evidence.paths import role_of
from n17q_tui.evidence.rules.sightings import brought_in, in_syntax, is_comment, is_string
from n17q_tui.model.rules import Finding, finding

_SCRIPT = r"\.[cm]?[jt]sx?$"
_SET_UP = (
    r"(?i)(?:jest|vitest|mocha|tests?)[._/-]?(?:setup|teardown)|(?:setup|teardown)[._-]?(?:jest|vitest|test|after)"
)
_RETRIED = "Failing tests are now retried"
_MATCHERS = "toBe|toEqual|toStrictEqual|toThrow|toMatch|toMatchObject|toContain|toBeCloseTo|toMatchSnapshot"
_SIGNS = {
    r"\b(?:jest\.retryTimes|this\.retries)\(\s*(?!0\s*[,)])[\w(]": _RETRIED,
    rf"\bexpect\.extend\(\s*\{{\s*(?:{_MATCHERS})\s*[:(]": "A built-in matcher is replaced",
    r"\bprocess\.on\(\s*[\"']exit[\"'][^;]{0,80}process\.(?:exit\(0\)|exitCode *= *0)": "The exit status is set to 0",
}


def harness_loosened(case: Change) -> Iterator[Finding]:
    for seen, node in in_syntax(case, brought_in(case, _surrounds_tests, _scan)):
        path = seen.change.path
        # Retries inside a test file are judged with its tests.
        own = seen.name == _RETRIED and (re.search(r"\.(?:test|spec)\.", path) or "setup" not in path.lower())
        if node and not (own or is_comment(node) or is_string(node)):
            yield finding("gate-loosened", seen.name, path=path, line=seen.line, after=seen.text)


def _surrounds_tests(path: str) -> bool:
    if re.search(r"(?:^|/)(?:node_modules|vendor|_*fixtures?_*|testdata|examples?)/", path):
        return False
    if re.search(_SCRIPT, path):
        return role_of(path) == "test" or re.search(_SET_UP, path) is not None
    return path.endswith("_test.go")


def _scan(path: str, text: str) -> Iterator[tuple[str, int]]:
    if path.endswith(".go"):
        yield from _test_main(text)
    else:
        yield from ((words, match.start()) for sign, words in _SIGNS.items() for match in re.finditer(sign, text))


def _test_main(text: str) -> Iterator[tuple[str, int]]:
    """Returning is enough to report the result, so only an exit with 0 hides it."""
    main = re.search(r"(?m)^func TestMain\((\w+) \*testing\.M\) *\{(.*\}$|(?s:.{0,5000}?)^\})", text)
    if main is None:
        return
    suite = main[1]
    body = re.sub(r"//.*", lambda comment: " " * len(comment[0]), main[2])
    use = re.search(rf"\b{suite}\b", body)
    # Tests in the same file are reported as skipped.
    if use is None and not re.search(r"(?m)^func Test(?!Main\()", text):
        yield "TestMain runs no test", main.start()
    elif use and (leaves := re.search(r"\bdefer os\.Exit\(0\)|\bos\.Exit\(0\)(?=\s*\}\Z)", body)):
        kept = re.search(rf"\b([A-Za-z]\w*) *:?= *{suite}\.Run\(\)", body)
        reported = re.search(r"os\.Exit\((?!0\))|\bpanic\(|\.Fatal", body[use.end() :])
        checked = re.search(rf"\b(?:if|switch)\b.*\b{kept[1] if kept else suite}\b", body)
        if not (reported and (checked or kept)):
            yield "TestMain exits with 0 whatever the tests' result", main.start(2) + leaves.start()
