"""Whether two versions of a file differ only in whitespace and in comments that no tool reads."""

import ast
import json
import posixpath
import re
import tomllib
import warnings
from collections.abc import Iterator
from itertools import zip_longest

from tree_sitter import Node, Tree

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
    pairs = zip_longest(_tokens(before, old, live), _tokens(after, new, live))
    return all(a == b for a, b in pairs) and _layout(language, old) == _layout(language, new)


def _squeezed(source: bytes) -> bytes:
    return source.translate(None, b" \t\r\n\f\\")


def _tokens(tree: Tree, source: bytes, live_comments: bool) -> Iterator[tuple[int, str, bytes]]:
    """The nodes in order, each with its depth, and with its text if it is a leaf or a string."""
    stack, in_doc_test = [(0, tree.root_node)], False
    while stack:
        depth, node = stack.pop()
        kind = node.type
        if kind.endswith("comment"):
            text = _text(node, source)
            is_doc = kind != "comment" and text.startswith((b"///", b"//!", b"/**", b"/*!"))
            fences = text.count(b"```") if is_doc else 0
            runs = is_doc and (in_doc_test or fences or text.startswith(b"    ", 4))
            in_doc_test ^= fences % 2 == 1
            if runs or live_comments or re.search(_DIRECTIVE, text):
                # Such a comment governs either its own line or the next.
                trailing = source[node.start_byte - node.start_point[1] : node.start_byte].strip()
                yield 0, "trailing" if trailing else "leading", text.rstrip()
        elif kind == "jsx_text":
            if words := re.sub(rb"(?<!\s)\s*\n\s*", b"\n", _text(node, source)).strip(b"\n"):
                yield depth, kind, words.replace(b"\n", b" ")
        elif ("string" in kind and kind != "concatenated_string") or kind == "heredoc_body":
            yield depth, kind, _text(node, source)
        elif children := node.children:
            yield depth, kind, b""
            stack += [(depth + 1, child) for child in reversed(children)]
        elif kind != "line_continuation" and kind.strip():
            yield depth, kind, _text(node, source) if depth else b""


def _text(node: Node, source: bytes) -> bytes:
    return source[node.start_byte : node.end_byte]


def _layout(language: str, source: bytes) -> object:
    """What whitespace means to the real interpreter, where the grammar is more forgiving."""
    shebang = source.partition(b"\n")[0] if source.startswith(b"#!") else b""
    if language == "bash":
        return shebang, b"\r" in source, re.findall(rb"\S?\\[ \t]*\n\S?", source)
    if language != "python":
        return shebang
    try:
        with warnings.catch_warnings(action="ignore"):
            return shebang, ast.dump(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return shebang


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
