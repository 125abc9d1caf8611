"""Syntax colours for the lines on screen, worked out a few at a time."""

from collections.abc import Iterator, Sequence
from functools import cache

from tree_sitter import Node, Tree

from n17q_tui.syntax.grammars import language_of, parse

Token = tuple[int, int, str]
"""Start and end within a line, in characters, and a kind of token."""

LONG_LINE = 2000
"""Characters. A longer line gets no colours."""
_BLOCK = 32
# A longer text is parsed in windows, which is quick but can misjudge a string that spans them.
_WHOLE_WITH_GRAMMAR, _WHOLE_WITH_LEXER, _LOOK_BACK = 150_000, 20_000, 150
_CONSTANTS = {"true", "false", "none", "null", "nil", "undefined", "boolean_literal", "null_literal", "self", "this"}
_DEFINITIONS = {
    "function_definition", "function_declaration", "function_item", "method_definition", "method_declaration",
    "constructor_declaration", "class_definition", "class_declaration", "interface_declaration", "impl_item",
    "struct_item", "enum_item", "trait_item", "type_declaration", "arrow_function", "function_expression",
}  # fmt: skip


class Highlighter:
    def __init__(self, path: str, lines: Sequence[str]) -> None:
        self._path, self._lines, self._language = path, lines, language_of(path)
        limit = _WHOLE_WITH_GRAMMAR if self._language else _WHOLE_WITH_LEXER
        self._whole = len(lines) < limit and sum(map(len, lines)) < limit
        self._tokens: dict[int, list[Token]] = {}
        self._trees: dict[range, Tree] = {}

    def tokens(self, index: int) -> list[Token]:
        if index not in self._tokens and 0 <= index < len(self._lines):
            self._colour(index)
        return self._tokens.get(index, [])

    def enclosing(self, index: int) -> str | None:
        """The first line of the function or class around a line. None if there is no grammar to tell."""
        if self._language is None or not 0 <= index < len(self._lines):
            return None
        window, line = self._window(index), self._lines[index]
        point = (index - window.start, len(line) - len(line.lstrip()))
        node = self._tree(window).root_node.descendant_for_point_range(point, point)
        while node is not None and node.type not in _DEFINITIONS:
            node = node.parent
        if node is None:
            return ""
        named = node.child_by_field_name("name") or node
        return self._lines[window.start + named.start_point[0]][:200].strip().rstrip("{:( ")

    def _colour(self, index: int) -> None:
        window = self._window(index)
        block = self._block(index) if self._language or not self._whole else window
        self._tokens |= {n: [] for n in block}
        if self._language is None:
            from n17q_tui.syntax.lexers import lexed

            for n, tokens in zip(window, lexed(self._path, self._text(window)), strict=False):
                if n in block:
                    self._tokens[n] = tokens
            return
        first, last = block.start - window.start, block.stop - 1 - window.start
        for node, kind in _coloured(self._tree(window).root_node, first, last):
            (top, start), (bottom, end) = node.start_point, node.end_point
            for row in range(max(top, first), min(bottom, last) + 1):
                line = self._lines[window.start + row]
                span = (_column(line, start) if row == top else 0, _column(line, end) if row == bottom else len(line))
                self._tokens[window.start + row].append((*span, kind))

    def _block(self, index: int) -> range:
        start = index - index % _BLOCK
        return range(start, min(start + _BLOCK, len(self._lines)))

    def _window(self, index: int) -> range:
        if self._whole:
            return range(len(self._lines))
        block = self._block(index)
        above = range(block.start, max(-1, block.start - _LOOK_BACK), -1)
        start = next((n for n in above if self._lines[n][:1].isalpha()), block.start)
        return range(start, min(block.stop + _BLOCK, len(self._lines)))

    def _text(self, window: range) -> str:
        return "\n".join(line if len(line) <= LONG_LINE else "" for line in self._lines[window.start : window.stop])

    def _tree(self, window: range) -> Tree:
        if window not in self._trees:
            assert self._language
            self._trees[window] = parse(self._language, (self._text(window) + "\n").encode(errors="replace"))
        return self._trees[window]


def _coloured(root: Node, first: int, last: int) -> Iterator[tuple[Node, str]]:
    """Tokens are told by their node types, which grammars name alike. Compiling a query would delay the first frame."""
    stack = [root]
    while stack:
        node = stack.pop()
        if kind := _kind(node.type, node.is_named):
            yield node, kind
        elif node.child_count:
            if node.type in _DEFINITIONS and (name := node.child_by_field_name("name")):
                yield name, "definition"
            children = node.children
            if node.start_point[0] < first or node.end_point[0] > last:
                children = [c for c in children if c.end_point[0] >= first and c.start_point[0] <= last]
            stack += children


@cache
def _kind(node_type: str, named: bool) -> str:
    if not named:
        return "keyword" if node_type.replace(" ", "").isalpha() and node_type.islower() else ""
    if node_type.endswith("comment"):
        return "comment"
    if node_type.endswith(("string", "string_literal", "char_literal", "character_literal", "rune_literal", "regex")):
        return "string"
    if node_type in _CONSTANTS or node_type.endswith(
        ("integer", "float", "number", "int_literal", "integer_literal", "float_literal", "point_literal")
    ):
        return "constant"
    if node_type in ("type_identifier", "primitive_type", "predefined_type", "decorator", "marker_annotation"):
        return "type"
    return ""


def _column(line: str, byte: int) -> int:
    return byte if line.isascii() else len(line.encode(errors="replace")[:byte].decode(errors="ignore"))
