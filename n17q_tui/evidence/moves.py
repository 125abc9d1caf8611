"""Blocks of lines that were moved, within a file or between files, and perhaps indented anew."""

from collections.abc import Callable, Iterator, Sequence

from n17q_tui.model.change import UNKNOWN_LINE, Contents, FileChange

Moves = dict[tuple[str, str, int], str]
"""By path, sign and line number: a note on a block's first line, and an empty string on the others."""

_LINES, _LETTERS = 3, 30


def moved_blocks(changes: Sequence[FileChange], contents: Contents, pace: Callable[[], None]) -> Moves:
    windows: dict[str, dict[int, tuple[str, int, int]]] = {"+": {}, "-": {}}
    for change in changes:
        pace()
        for hunk in contents.hunks(change, context=0):
            # A block that stays in its hunk was only indented anew.
            removed, added = dict(_windows(hunk.side("-"))), dict(_windows(hunk.side("+")))
            for sign, ours, theirs in (("-", removed, added), ("+", added, removed)):
                windows[sign] |= {key: (change.path, *span) for key, span in ours.items() if key not in theirs}
    moves: Moves = {}
    for sign, other, word in (("+", "-", "from"), ("-", "+", "to")):
        shared = sorted((span, windows[other][key]) for key, span in windows[sign].items() if key in windows[other])
        for (path, first, last), (far_path, far_line, _) in shared:
            far = f"line {far_line}" if far_path == path else f"{far_path}:{far_line}"
            for line in range(first, last + 1):
                moves.setdefault((path, sign, line), f"moved {word} {far}" if line == first else "")
    return moves


def _windows(lines: list[tuple[int, str]]) -> Iterator[tuple[int, tuple[int, int]]]:
    filled = [(number, text) for number, line in lines if (text := line.strip()) and text[0] != UNKNOWN_LINE]
    for at in range(len(filled) - _LINES + 1):
        joined = "\n".join(text for _, text in filled[at : at + _LINES])
        if len(joined) >= _LETTERS:
            yield hash(joined), (filled[at][0], filled[at + _LINES - 1][0])
