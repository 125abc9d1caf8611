"""What became of one of the person's uncommitted edits in a later tree."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Literal

from n17q_tui.model.change import Contents, Entry, FileChange, Hunk, is_binary, lines_of

Fate = Literal["kept", "reformatted", "lost"]

_WORD = re.compile(r"\w+")
_LAYOUT = re.compile(r"\s+|,(?=\s*[)\]}])")
_PLACEHOLDER = re.compile(
    r"\W*(?:pass$|todo\b|fixme\b|unimplemented!|(?:raise|throw)\b.*not ?implemented)", re.IGNORECASE
)


def fate_of(contents: Contents, yours: FileChange, final: Entry | None, moved: Callable[[str], bool]) -> Fate:
    """`moved` tells whether a line, without its indentation, turned up in another file."""
    if final == yours.new:
        return "kept"
    if final and yours.old and yours.new and yours.old.mode == final.mode != yours.new.mode:
        return "lost"
    if final and yours.new and final.oid == yours.new.oid:
        return "kept"
    if any(is_binary(contents.content(entry)) for entry in (yours.old, yours.new, final)):
        return "lost"
    base, mine, now = (_lines(contents, entry) for entry in (yours.old, yours.new, final))
    if yours.new is None:
        return "lost" if (base & now).total() * 2 >= base.total() else "kept"
    if (final is None or final == yours.old) and not (mine - base and all(map(moved, mine - base))):
        return "lost"
    if _deletion_undone(contents, yours, final, now - mine):
        return "lost"
    blocks = {n: hunk for hunk in contents.hunks(yours, 0) for n, _ in hunk.side("+")}
    gone = mine - now
    fates = {
        _fate_in(hunk, blocks, lambda line: line in gone and not moved(line))
        for hunk in contents.hunks(FileChange(yours.path, yours.new, final), 0)
    }
    if "lost" in fates and _bare(mine.elements()) == _bare(now.elements()):
        return "reformatted"
    return "lost" if "lost" in fates else "reformatted" if "reformatted" in fates else "kept"


def holds(contents: Contents, yours: FileChange, entry: Entry | None) -> bool:
    """Does this version of the file have most of what the person did to it?"""
    if entry == yours.new or entry is None or entry == yours.old:
        return entry == yours.new
    base, mine, theirs = (_lines(contents, side) for side in (yours.old, yours.new, entry))
    done, found = (mine - base, theirs - base) if mine - base else (base - mine, base - theirs)
    return (done & found).total() * 2 > done.total()


def _fate_in(hunk: Hunk, blocks: dict[int, Hunk], is_gone: Callable[[str], bool]) -> Fate:
    """`blocks` gives, for each of the person's lines, the hunk of their edit that holds it."""
    removed, added = hunk.side("-"), [text for _, text in hunk.side("+")]
    touched = [(text.strip(), blocks[n]) for n, text in removed if n in blocks and _WORD.search(text)]
    if not touched:
        return "kept"
    if added and _bare(text for _, text in removed) == _bare(added):
        # A line that only gained its final newline was appended to.
        return "kept" if [text for _, text in removed] == added else "reformatted"
    words = _words(added)
    replaced: dict[int, Counter[str]] = {}
    for line, block in touched:
        if not is_gone(line) or (added and _PLACEHOLDER.match(line)):
            continue
        if block.new_start not in replaced:
            replaced[block.new_start] = _words(text for _, text in block.side("-"))
        own = _words([line]) - replaced[block.new_start] or _words([line])
        if (own & words).total() * 2 <= own.total():
            return "lost"
    return "kept"


def _deletion_undone(contents: Contents, yours: FileChange, final: Entry | None, gained: Counter[str]) -> bool:
    """Lines that the person took out are back where they were, and not merely written again elsewhere."""
    absent = {n for hunk in contents.hunks(FileChange(yours.path, yours.old, final), 0) for n, _ in hunk.side("-")}
    for hunk in contents.hunks(yours, 0):
        lines = [(n, text.strip()) for n, text in hunk.side("-") if _WORD.search(text)]
        if lines and all(n not in absent and text in gained for n, text in lines):
            return True
    return False


def _lines(contents: Contents, entry: Entry | None) -> Counter[str]:
    return Counter(line.strip() for line in lines_of(contents.content(entry)) if _WORD.search(line))


def _words(lines: Iterable[str]) -> Counter[str]:
    return Counter(word for line in lines for word in _WORD.findall(line))


def _bare(lines: Iterable[str]) -> str:
    """Without what formatters change."""
    return _LAYOUT.sub("", "".join(map(str.strip, lines))).replace("'", '"')
