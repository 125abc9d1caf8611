"""Findings and comments, set among a diff's rows."""

from collections.abc import Sequence

from n17q_tui.model.review import Review
from n17q_tui.model.wording import MARKS
from n17q_tui.ui.diff.code import CodeRow
from n17q_tui.ui.links import ToEvent
from n17q_tui.ui.rows import Line, paragraph
from n17q_tui.ui.threads import thread_rows


def annotated(rows: list[Line], review: Review, path: str, width: int, indent: int, sides: Sequence[str]) -> list[Line]:
    """Each goes under its line, or at the top if that line is not shown. Only `sides` have this version's numbers."""
    top: list[Line] = []
    below: dict[int, list[Line]] = {}

    def place(side: str, line: int | None) -> list[Line]:
        index = row_of(rows, side, line, last=True) if line and side in sides else None
        return top if index is None else below.setdefault(index, [])

    for found in (found for found in review.findings if found.path == path):
        home = place(found.side, found.line)
        lead = [(" " * (0 if home is top else indent) + f"{MARKS[found.severity]} ", found.severity)]
        link = ToEvent("trace", found.event) if found.event else None
        home += paragraph(found.message, width, found.severity, lead, link)
        for label, code in (("was ", found.before), ("now ", found.after)):
            home += paragraph(code, width, "dim", [(" " * len(lead[0][0]) + label, "dim")]) if code else []
    for thread in review.threads:
        if (anchor := thread.anchor) and anchor.path == path:
            home = place(anchor.side, None if thread.outdated else anchor.end_line or anchor.line)
            home += thread_rows(thread, review.run, width, 0 if home is top else indent)
    for index in sorted(below, reverse=True):
        rows[index + 1 : index + 1] = below[index]
    return [*top, *rows] if top else rows


def row_of(rows: Sequence[Line], side: str, line: int, last: bool = False) -> int | None:
    """The row that shows a line; with `last`, the final one if the line is wrapped."""
    index = next((n for n, row in enumerate(rows) if isinstance(row, CodeRow) and row.holds(side, line)), None)
    while (
        last and index is not None and any(isinstance(r, CodeRow) and r.continued for r in rows[index + 1 : index + 2])
    ):
        index += 1
    return index
