"""Which words differ between a line and the line that replaced it."""

import re
from bisect import bisect_left
from difflib import SequenceMatcher
from itertools import accumulate

_WORD = re.compile(r"\w+|\s+|.", re.DOTALL)
_MOST_WORDS = 300
_ALIKE = 0.45


def changed_words(old: str, new: str, in_new: bool) -> list[tuple[int, int]]:
    """Character ranges in one of the two lines. None at all if the lines have little in common."""
    text = new if in_new else old
    if max(len(old), len(new)) > _MOST_WORDS * 4:
        start = _shared(old, new)
        return [(start, len(text) - _shared(old[start:][::-1], new[start:][::-1]))]
    before, after = _WORD.findall(old), _WORD.findall(new)
    edits = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    same = sum(len("".join(before[a:b]).strip()) for tag, a, b, _, _ in edits if tag == "equal")
    if same < _ALIKE * (len(old.strip()) + len(new.strip())) / 2:
        return []
    offsets = [0, *accumulate(map(len, after if in_new else before))]
    spans = ((c, d) if in_new else (a, b) for tag, a, b, c, d in edits if tag != "equal")
    return [(offsets[start], offsets[end]) for start, end in spans if start < end]


def _shared(old: str, new: str) -> int:
    """How many characters they start with in common, found by halving, since a line can run to megabytes."""
    return bisect_left(range(min(len(old), len(new))), True, key=lambda n: old[: n + 1] != new[: n + 1])
