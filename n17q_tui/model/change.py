"""Changed files and their hunks."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, Protocol

from msgspec import Struct

OID = re.compile("[0-9a-f]{40}")
EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
REGULAR, EXECUTABLE, SYMLINK, SUBMODULE = 0o100644, 0o100755, 0o120000, 0o160000

UNKNOWN_LINE = "\ue000"
"""In a partial tree, a line that starts with this stands for one that the source does not show."""
UNKNOWN_SPAN = "\ue000\ue000"
"""Stands for an unknown number of such lines, so the line numbers after it are not real."""

_HUNK_HEAD = re.compile(r"(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?(.*)")


class Entry(Struct, frozen=True):
    """What a tree holds at a path."""

    oid: str
    mode: int = REGULAR


class FileChange(Struct, frozen=True):
    path: str
    """Bytes that are not UTF-8 are kept as surrogate escapes."""
    old: Entry | None
    new: Entry | None
    old_path: str | None = None
    """Set only for a rename."""

    @property
    def status(self) -> Literal["added", "deleted", "renamed", "modified"]:
        if not self.old:
            return "added"
        if not self.new:
            return "deleted"
        return "renamed" if self.old_path else "modified"

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.path, self.old_path) if self.old_path else (self.path,)


class Count(Struct, frozen=True):
    """Lines added and removed; None in a binary file."""

    added: int | None
    removed: int | None


class Hunk(Struct, frozen=True):
    old_start: int
    """The number of the first old line at or after the hunk's place, even if it has none."""
    new_start: int
    heading: str
    lines: Sequence[str]
    """Each starts with a space, +, - or a backslash (no final newline), and has no line feed."""

    def numbered(self) -> Iterator[tuple[str, int, int, str]]:
        """Each line's sign, old number, new number and text."""
        old, new = self.old_start, self.new_start
        for line in self.lines:
            sign = line[:1] or " "
            yield sign, old, new, line[1:]
            old += sign in " -"
            new += sign in " +"

    def side(self, sign: Literal["+", "-"]) -> list[tuple[int, str]]:
        """The added or the removed lines, with their numbers."""
        return [(new if sign == "+" else old, text) for s, old, new, text in self.numbered() if s == sign]


class Contents(Protocol):
    """Read-only access to trees, for code that does no I/O of its own."""

    def content(self, entry: Entry | None) -> bytes: ...
    def entry(self, tree: str, path: str) -> Entry | None: ...
    def paths(self, tree: str) -> list[str]: ...
    def changes(self, old_tree: str, new_tree: str) -> list[FileChange]: ...
    def hunks(self, change: FileChange, context: int = 3, ignore_space: bool = False) -> list[Hunk]: ...


def parse_hunks(patch: str) -> list[Hunk]:
    """Read the hunks of one file from a patch that n17q or git wrote."""
    hunks = []
    for part in f"\n{patch}".removesuffix("\n").split("\n@@ -")[1:]:
        first, *lines = part.split("\n")
        if lines and (head := _HUNK_HEAD.match(first)):
            hunks.append(Hunk(int(head[1]) + (head[2] == "0"), int(head[3]) + (head[4] == "0"), head[5], lines))
    return hunks


def is_binary(data: bytes) -> bool:
    """Git's own test."""
    return b"\0" in data[:8000]


def text_of(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def bytes_of(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def lines_of(data: bytes) -> list[str]:
    """Split as git does: on line feeds alone."""
    return text_of(data).removesuffix("\n").split("\n") if data else []
