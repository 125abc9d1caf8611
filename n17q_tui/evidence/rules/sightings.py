"""Marks in a file's text that the change brings in, as against those that it only moves."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice

from msgspec import Struct
from tree_sitter import Node

from n17q_tui.evidence.case import Change
from n17q_tui.model.change import UNKNOWN_LINE, Entry, FileChange, bytes_of, is_binary, text_of
from n17q_tui.syntax.grammars import language_of, parse

MAX_PARSED_BYTES = 500_000
MAX_PER_FILE = 5_000
_REACH = 200

Scan = Callable[[str, str], Iterable[tuple[str, int]]]
"""From a path and its text to each mark's name and offset."""


class Sighting(Struct, frozen=True):
    change: FileChange
    name: str
    line: int
    byte: int
    text: str


def brought_in(case: Change, wanted: Callable[[str], bool], scan: Scan) -> list[Sighting]:
    """Marks on new lines, as far as the change leaves more of their name than it found."""
    changes = (change for change in case.each() if wanted(change.path) and is_comparable(case, change))
    new = [seen for change in changes for seen in _sight(case, change, change.new, scan)]
    if not new:
        return []
    old = [
        seen for change in case.each() if wanted(change.paths[-1]) for seen in _sight(case, change, change.old, scan)
    ]
    surplus = Counter(seen.name for seen in new) - Counter(seen.name for seen in old)
    unchanged = Counter((seen.change.path, seen.name, seen.text) for seen in old)
    moved = Counter((seen.name, seen.text) for seen in old)
    growth = Counter((seen.change.path, seen.name) for seen in new)
    growth.subtract((seen.change.path, seen.name) for seen in old)
    candidates = []
    for seen in new:
        unchanged[seen.change.path, seen.name, seen.text] -= 1
        if unchanged[seen.change.path, seen.name, seen.text] < 0 and growth[seen.change.path, seen.name] > 0:
            candidates.append(seen)
    fresh = []
    for seen in sorted(candidates, key=lambda seen: (seen.name, seen.text) in moved):
        surplus[seen.name] -= 1
        if surplus[seen.name] >= 0:
            fresh.append(seen)
    return sorted(fresh, key=lambda seen: (seen.change.path, seen.byte))


def is_comparable(case: Change, change: FileChange) -> bool:
    """Not if lines that were never known have been written over, since what seems new may have stood there."""
    if case.complete:
        return True
    was, now = (text_of(case.contents.content(entry)).count(UNKNOWN_LINE) for entry in (change.old, change.new))
    return was <= now


def in_syntax(case: Change, sightings: Iterable[Sighting]) -> Iterator[tuple[Sighting, Node | None]]:
    """Each with the smallest node at its place, if its file has a grammar and is small enough to parse."""
    for change, group in groupby(sightings, key=lambda seen: seen.change):
        case.pace()
        data, language = case.contents.content(change.new), language_of(change.path)
        root = parse(language, data).root_node if language and len(data) <= MAX_PARSED_BYTES else None
        for seen in group:
            yield seen, root.descendant_for_byte_range(seen.byte, seen.byte + 1) if root else None


def is_comment(node: Node | None) -> bool:
    return node is not None and "comment" in node.type + (node.parent.type if node.parent else "")


def is_string(node: Node | None) -> bool:
    return node is not None and re.search("string|regex", node.type) is not None


def _sight(case: Change, change: FileChange, entry: Entry | None, scan: Scan) -> Iterator[Sighting]:
    data = case.contents.content(entry)
    if is_binary(data):
        return
    text = text_of(data)
    line, byte, last = 1, 0, 0
    for name, at in sorted(islice(scan(change.path, text), MAX_PER_FILE), key=lambda mark: mark[1]):
        line, byte, last = line + text.count("\n", last, at), byte + len(bytes_of(text[last:at])), at
        head, tail = text[max(0, at - _REACH) : at].rpartition("\n")[2], text[at : at + _REACH].partition("\n")[0]
        yield Sighting(change, name, line, byte, (head + tail).strip())
