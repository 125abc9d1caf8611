"""The tree-sitter grammars that ship as wheels. Each is loaded on first use."""

import importlib
import posixpath
from functools import cache

from tree_sitter import Language, Parser, Tree

_SUFFIXES = {
    "python": ".py .pyi",
    "javascript": ".js .jsx .mjs .cjs",
    "typescript": ".ts .mts .cts",
    "tsx": ".tsx",
    "go": ".go",
    "rust": ".rs",
    "java": ".java",
    "bash": ".sh .bash",
}
_BY_SUFFIX = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def language_of(path: str) -> str | None:
    return _BY_SUFFIX.get(posixpath.splitext(path)[1])


def parse(language: str, source: bytes) -> Tree:
    return Parser(grammar(language)).parse(source)


@cache
def grammar(language: str) -> Language:
    if language in ("typescript", "tsx"):
        return Language(getattr(importlib.import_module("tree_sitter_typescript"), f"language_{language}")())
    return Language(importlib.import_module(f"tree_sitter_{language}").language())
