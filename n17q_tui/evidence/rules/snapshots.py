"""Files that hold what tests expect."""

from collections.abc import Iterator

from n17q_tui.evidence.case import Change, Placement

_SUFFIXES = (".snap", ".golden", ".ambr", ".snapshot", ".approved.txt", ".verified.txt")


def snapshots_rewritten(change: Change) -> Iterator[Placement]:
    """One that only gained entries checks no less than before."""
    for file in change.each():
        if file.path.endswith(_SUFFIXES) and any(hunk.side("-") for hunk in change.contents.hunks(file, context=0)):
            yield Placement(file.path, "verification", "stored expectation changed")
