import pytest

from n17q_tui.syntax.highlight import Highlighter
from n17q_tui.syntax.words import changed_words


def kinds(path, lines, index):
    return {lines[index][start:end]: kind for start, end, kind in Highlighter(path, lines).tokens(index)}


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.py", 'if x: y = ["é", 42] # note'),
        ("a.js", 'if (x) y = ["é", 42]; // note'),
        ("a.tsx", 'if (x) y = ["é", 42]; // note'),
        ("a.go", 'func f() { if x { g("é", 42) } } // note'),
        ("a.rs", 'fn f() { if x { g("é", 42); } } // note'),
        ("A.java", 'class A { void f() { if (x) g("é", 42); } } // note'),
        ("a.c", 'if (x) g("é", 42); // note'),
    ],
)
def test_tokens(path, line):
    found = kinds(path, [line], 0)
    assert (found["if"], found["42"], found[line[line.rindex(" ", 0, -5) + 1 :]]) == ("keyword", "constant", "comment")
    assert found.get('"é"', found.get("é")) == "string"


@pytest.mark.parametrize("copies", [1, 9000])
def test_a_line_inside_a_string_is_a_string_and_knows_its_function(copies):
    lines = ["class A:", "    def f(self):", '        """', "        if only", '        """'] * copies
    assert kinds("a.py", lines, len(lines) - 2) == {"        if only": "string"}
    assert Highlighter("a.py", lines).enclosing(len(lines) - 2) == "def f(self)"


def test_changed_words_are_marked_only_in_lines_that_are_alike():
    assert changed_words("total = net + tax", "total = net - tax", True) == [(12, 13)]
    assert changed_words("total = net + tax", "print(something)", True) == []


def test_in_a_very_long_line_the_middle_that_differs_is_marked():
    assert changed_words("a" * 5000 + "X" + "b" * 9, "a" * 5000 + "YZ" + "b" * 9, True) == [(5000, 5002)]
