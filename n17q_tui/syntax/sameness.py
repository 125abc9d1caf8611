"""Whether two versions of a file differ only in whitespace and in comments that no tool reads."""

import ast
import json
import posixpath
import re
import tomllib
import warnings
from collections.abc import Iterator

from tree_sitter import Node

from n17q_tui.syntax.grammars import language_of, parse

_DATA = {".json": "json", ".toml": "toml", ".yaml": "yaml", ".yml": "yaml"}
_HASHED = ("python", "bash", "toml", "yaml")

_DIRECTIVE = rb"""(?x)
    \A\#! | coding[:=] | \A//(?:go:|line\ |export\ |extern\ ) | \+build\b | \A///\s*<(?:reference|amd) | \\u+000[aAdD]
    | (?i:\bno(?:qa|sec|lint|sonar|semgrep|inspection|pmd)\b | \bpragma\b | @generated | do\ not\ edit | cloud-config)
    | \A\W*(?:type|fmt|isort|ruff|flake8|pylint|pyright|mypy|ty|pytype|cython|distutils|yapf|lint|revive|tslint):
    | \A\W*(?:CHECKSTYLE|spotless|coverage|gitleaks|renovate|checkov|tfsec|trivy|zizmor):
    | \A\W*(?:eslint|oxlint|jshint|shellcheck|yamllint|pyre-|deno-|SBATCH|\+[a-z][\w-]*[:=]) | \A/\*\s*globals?\s
    | (?:biome|prettier|dprint)-ignore | \b(?:istanbul|[cv]8)\ ignore | node:coverage | (?:LCOV|GRCOV)_EXCL
    | @(?:ts-|jsx|flow\b|jest-|vitest-|vite-|type\b|typedef\b|satisfies\b|deprecated\b|formatter:) | \$Flow
    | webpack[A-Z]\w+: | __(?:PURE|NO_SIDE_EFFECTS)__ | source(?:Mapping)?URL=
"""
# Where these occur, ordinary comments are code: cgo, Go's examples and Python's inline script metadata.
_LIVE_COMMENTS = {"go": rb'import\s+"C"|//\s*(?i:(?:unordered )?output:)', "python": rb"(?m)^# /// \w"}


def comparable(path: str) -> str | None:
    """The file's language, if its versions can be compared."""
    return language_of(path) or _DATA.get(posixpath.splitext(path)[1])


def may_be_same(language: str, old: bytes, new: bytes) -> bool:
    """Rules out a plain change of code, without parsing."""
    comment = rb"#[^\n]*" if language in _HASHED else rb"(?s)/(?:/[^\n]*|\*.*?(?:\*/|\Z))"
    if _squeezed(old) == _squeezed(new):
        return True
    return _squeezed(re.sub(comment, b"", old)) == _squeezed(re.sub(comment, b"", new))


def same_syntax(language: str, old: bytes, new: bytes) -> bool:
    """False if either cannot be parsed."""
    if language in _DATA.values():
        value = _data(language, old)
        return value is not None and value == _data(language, new) and _directives(old) == _directives(new)
    before, after = parse(language, old), parse(language, new)
    if before.root_node.has_error or after.root_node.has_error:
        return False
    live = language in _LIVE_COMMENTS and any(re.search(_LIVE_COMMENTS[language], text) for text in (old, new))
    pairs = [(before.root_node, after.root_node)]
    while pairs:
        was, now = pairs.pop()
        old_parts, new_parts = list(_parts(was, old, live)), list(_parts(now, new, live))
        if len(old_parts) != len(new_parts):
            return False
        for (old_kind, old_text, old_node), (new_kind, new_text, new_node) in zip(old_parts, new_parts, strict=True):
            if old_kind != new_kind:
                return False
            # Only what differs is opened, so one new comment costs little in a long file.
            if old_text != new_text:
                if old_node is None or new_node is None:
                    return False
                pairs.append((old_node, new_node))
    return _layout(language, old) == _layout(language, new)


def _squeezed(source: bytes) -> bytes:
    return source.translate(None, b" \t\r\n\f\\")


def _parts(parent: Node, source: bytes, live_comments: bool) -> Iterator[tuple[str, bytes, Node | None]]:
    """The children that count: each one's kind and text, and its node if it may be laid out in other ways."""
    in_doc_test = False
    for node in parent.children:
        kind, text = node.type, source[node.start_byte : node.end_byte]
        if kind.endswith("comment"):
            is_doc = kind != "comment" and text.startswith((b"///", b"//!", b"/**", b"/*!"))
            fences = text.count(b"```") if is_doc else 0
            runs = is_doc and (in_doc_test or fences or text.startswith(b"    ", 4))
            in_doc_test ^= fences % 2 == 1
            if runs or live_comments or re.search(_DIRECTIVE, text):
                # Such a comment governs either its own line or the next.
                trailing = source[node.start_byte - node.start_point[1] : node.start_byte].strip()
                yield "trailing comment" if trailing else "comment", text.rstrip(), None
        elif kind == "jsx_text":
            if words := re.sub(rb"(?<!\s)\s*\n\s*", b"\n", text).strip(b"\n"):
                yield kind, words.replace(b"\n", b" "), None
        elif kind != "line_continuation" and kind.strip():
            literal = ("string" in kind and kind != "concatenated_string") or kind == "heredoc_redirect"
            yield kind, text, node if node.child_count and not literal else None


def _layout(language: str, source: bytes) -> object:
    """What whitespace means to the real interpreter, where the grammar is more forgiving."""
    shebang = source.partition(b"\n")[0] if source.startswith(b"#!") else b""
    if language == "bash":
        return shebang, b"\r" in source, re.findall(rb"\S?\\[ \t]*\n\S?", source)
    if language != "python":
        return shebang
    try:
        with warnings.catch_warnings(action="ignore"):
            return shebang, _outline(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return shebang


def _outline(node: ast.AST) -> list[object]:
    """How Python itself nests the statements."""
    blocks = (getattr(node, name, ()) for name in ("body", "handlers", "cases", "orelse", "finalbody"))
    return [[_outline(statement) for statement in block] for block in blocks]


def _directives(source: bytes) -> list[bytes]:
    return [comment for comment in re.findall(rb"#[^\r\n]*", source) if re.search(_DIRECTIVE, comment)]


def _data(language: str, source: bytes) -> str | None:
    """The parsed value, with its keys in their order, which some readers go by."""
    import yaml

    try:
        if language == "json":
            return repr(json.loads(source, object_pairs_hook=tuple))
        if language == "toml":
            return repr(tomllib.loads(source.decode()))
        # Events, so that no alias is expanded and no tag is built.
        events = yaml.parse(source, Loader=yaml.CBaseLoader)
        return repr([(event, getattr(event, "style", None)) for event in events])
    except (ValueError, RecursionError, yaml.YAMLError):
        return None
