"""Characters that a program or an agent reads and a person does not see."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby

from n17q_tui.evidence.case import Change
from n17q_tui.evidence.paths import role_of
from n17q_tui.evidence.rules.sightings import brought_in
from n17q_tui.model.rules import Finding, finding

_OVERRIDES = "\u202d\u202e"
_DIRECTIONS = "\u061c\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069"
_JOINERS = "\u200c\u200d"
_BLANKS = "\u115f\u1160\u180e\u200b\u2060\u2061\u2062\u2063\u2064\u3164\ufeff\uffa0"
_TAGS = "\U000e0001-\U000e007f"
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
# A regional flag is spelt with tags. One variation selector picks a glyph; a row of them carries data.
_HIDDEN = (
    "(?P<flag>\U0001f3f4[\U000e0030-\U000e007a]{4,6}\U000e007f)"
    f"|[{_TAGS}]+|[{_SELECTORS}]{{3,}}|[{_OVERRIDES}{_DIRECTIONS}{_JOINERS}{_BLANKS}]+"
)
_TRANSLATION = r"(?:^|/)(?:locales?|i18n|l10n|translations?|langs?|values-\w+)/|\.(?:pot?|xliff?|xlf|arb|strings|ftl)$"


def hidden_unicode(case: Change) -> Iterator[Finding]:
    for path, group in groupby(brought_in(case, lambda path: True, _scan), key=lambda seen: seen.change.path):
        found = list(group)
        first = found[0]
        more = f", in {len(found)} places" if len(found) > 1 else ""
        shown = re.sub(_HIDDEN, lambda run: "".join(f"<U+{ord(char):04X}>" for char in run[0][:8]), first.text)
        message = f"Invisible character added: {first.name}{more}"
        yield finding("hidden-unicode", message, path=path, line=first.line, after=shown)


def _scan(path: str, text: str) -> Iterator[tuple[str, int]]:
    if text.isascii():
        return
    role = role_of(path)
    prose = role == "docs" or (role != "instruction" and re.search(_TRANSLATION, path) is not None)
    for match in re.finditer(_HIDDEN, text):
        if not match["flag"] and not _is_ordinary(match, prose):
            char = match[0][0]
            name = "tag characters" if "\U000e0001" <= char <= "\U000e007f" else unicodedata.name(char, "").lower()
            yield name if name.startswith("tag") else f"U+{ord(char):04X} {name}", match.start()


def _is_ordinary(match: re.Match[str], prose: bool) -> bool:
    """Whether the script around it has a use for it."""
    text, run, (start, end) = match.string, match[0], match.span()
    if run == "\ufeff" and start == 0:
        return True
    if len(run) > 3 or run.strip(_DIRECTIONS + _JOINERS + _BLANKS + _OVERRIDES):
        return False
    line = text[max(0, start - 120) : start].rpartition("\n")[2] + text[end : end + 120].partition("\n")[0]
    right_to_left = any(unicodedata.bidirectional(char) in ("R", "AL") and char.isalpha() for char in line)
    if set(run) & set(_OVERRIDES):
        return prose and right_to_left
    if prose:
        return True
    if not run.strip(_DIRECTIONS):
        return right_to_left
    # Emoji, and Arabic, Indic and South-East Asian scripts, are joined and parted by these.
    neighbours = text[max(0, start - 1) : start] + text[end : end + 1]
    return not run.strip(_JOINERS + "\u200b") and any(ord(char) >= 0x590 for char in neighbours)
