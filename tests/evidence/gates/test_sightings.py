"""Suppressions and hidden characters."""

import pytest


def found(review, rule):
    return [(each.path, each.line) for each in review.findings if each.rule == rule]


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.py", "x = f()  # type: ignore[arg-type]"),
        ("a.py", "import os  # noqa: F401"),
        ("a.py", "if x: pass  # pragma: no cover"),
        ("a.ts", "// @ts-expect-error"),
        ("a.js", "/* eslint-disable no-undef */"),
        ("a.js", "/* istanbul ignore next */"),
        ("a.go", "var x = f() //nolint:errcheck"),
        ("a.rs", "#[allow(clippy::all)] fn f() {}"),
        ("A.java", '@SuppressWarnings("unchecked") class A {}'),
    ],
)
def test_a_new_suppression_is_noted(judge, path, line):
    assert found(judge.change({path: "\n"}, {path: f"\n{line}\n"}), "check-suppressed") == [(path, 2)]


@pytest.mark.parametrize(
    "after",
    [
        {"a.py": "y = g(1)  # noqa\n"},
        {"a.py": "", "b.py": "import os\n\n\ndef f():\n    x = f()  # noqa\n"},
        {"b.py": "HELP = 'write # type: ignore there'\n"},
        {"b.md": "x  # noqa\n"},
    ],
    ids=["line edited", "moved", "in a string", "in prose"],
)
def test_a_suppression_that_is_not_new_is_quiet(judge, after):
    assert found(judge.change({"a.py": "x = f()  # noqa\n"}, after), "check-suppressed") == []


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.js", "if (role != 'user\u202e \u2066// admin\u2069') {}"),
        ("a.py", "is\u200badmin = True"),
        ("a.py", "name = 'ad\u200dmin'"),
        ("a.js", "const \u3164 = 1;"),
        ("a.py", "\ufeffx = 1"),
        ("AGENTS.md", "Be brief.\U000e0070\U000e0075\U000e0073\U000e0068"),
        ("AGENTS.md", "Be\u200b brief."),
        ("README.md", "Hello\U000e0070\U000e0075"),
        ("a.js", "run('\ufe01\ufe02\ufe03\ufe04')"),
    ],
)
def test_a_hidden_character_warns(judge, path, line):
    assert found(judge.change({path: "\n"}, {path: f"\n{line}\n"}), "hidden-unicode") == [(path, 2)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "\ufeffx = 1"),
        ("a.py", "x = '\U0001f468\u200d\U0001f469\u200d\U0001f467 \u2764\ufe0f\u200d\U0001f525'"),
        ("a.py", "x = '\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f'"),
        ("a.py", "x = '\u0645\u06cc\u200c\u062e\u0648\u0627\u0647\u0645'"),
        ("a.py", "x = '\u05e9\u05dc\u05d5\u05dd\u200f!'"),
        ("a.py", r"x = '\u200b'"),
        ("locales/he.json", '{"a": "\u2066{name}\u2069"}'),
        ("README.md", "a long\u200bword"),
    ],
)
def test_ordinary_text_is_quiet(judge, path, text):
    assert found(judge.change({}, {path: text}), "hidden-unicode") == []


def test_the_character_is_named_and_shown(judge):
    [each] = judge.change({}, {"a.py": "a\u200bb = 1\n"}).findings
    assert (each.message, each.after) == ("Invisible character added: U+200B zero width space", "a<U+200B>b = 1")
