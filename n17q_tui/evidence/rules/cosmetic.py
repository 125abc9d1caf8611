"""Files whose syntax tree did not change."""

from collections.abc import Iterator

from n17q_tui.evidence.case import Change, Placement
from n17q_tui.evidence.order import is_fixture
from n17q_tui.evidence.paths import role_of
from n17q_tui.model.change import EXECUTABLE, REGULAR, UNKNOWN_LINE, FileChange
from n17q_tui.syntax.sameness import comparable, may_be_same, same_syntax

FILE_LIMIT = 300_000
CHANGE_LIMIT = 2_000_000
"""The bytes that are parsed, of one file and of all. A file past either keeps its tier."""


def cosmetic_files(change: Change) -> Iterator[Placement]:
    left = CHANGE_LIMIT
    for file in change.each():
        if not (language := comparable(file.path)) or not _only_edited(file) or not _may_sink(file.path, language):
            continue
        old, new = change.contents.content(file.old), change.contents.content(file.new)
        if max(len(old), len(new)) > min(FILE_LIMIT, left) or not may_be_same(language, old, new):
            continue
        left -= len(new)
        if UNKNOWN_LINE.encode() not in old + new and same_syntax(language, old, new):
            yield Placement(file.path, "cosmetic", "only whitespace or comments changed")


def _only_edited(file: FileChange) -> bool:
    if not file.old or not file.new or file.old_path:
        return False
    return file.old.mode == file.new.mode and file.new.mode in (REGULAR, EXECUTABLE)


def _may_sink(path: str, language: str) -> bool:
    """A test may compare its data byte for byte."""
    if role_of(path) == "test":
        return language not in ("json", "toml", "yaml") and not is_fixture(path)
    return role_of(path) == "source" and not is_fixture(path)
