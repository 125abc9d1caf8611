"""The inbox."""

import contextlib

from n17q_tui.actions.desk import Desk
from n17q_tui.actions.reviewing import review
from n17q_tui.model.errors import BadInput
from n17q_tui.model.review import Review, Summary
from n17q_tui.model.text import storable


def list_runs(desk: Desk) -> list[Summary]:
    """Newest first, each up to date."""
    rows, outdated = kept_rows(desk)
    rows |= {run_id: summarise(desk, run_id) for run_id in outdated}
    return [row for row in rows.values() if row]


def kept_rows(desk: Desk) -> tuple[dict[str, Summary | None], list[str]]:
    """Each run's row as it was last worked out, newest first, and the ids of those to work out again."""
    if not desk.folder.database.exists():
        return {}, []
    rows = desk.store.summaries()
    basis = {target: _basis(desk, target) for target in {row.target for row in rows.values() if row}}

    def holds(row: Summary) -> bool:
        closed = row.state in ("accepted", "rejected")
        return closed or (row.state != "running" and row.judged_on == basis[row.target])

    return rows, [run_id for run_id, row in rows.items() if not (row and holds(row))]


def summarise(desk: Desk, run_id: str) -> Summary:
    length = desk.store.length(run_id)
    try:
        return remember(desk, review(desk, run_id), length)
    except BadInput as error:
        # One run that cannot be read must not hide the others.
        return Summary(id=run_id, title=f"Cannot be read. {error}")


def remember(desk: Desk, seen: Review, length: int) -> Summary:
    """Keep a review's row. `length` is the run's length in the store before the review was made."""
    run = seen.run
    target = run.origin.target if run.version.complete else None
    row = Summary(
        id=run.id,
        title=run.title,
        agent=run.agent,
        source=run.origin.source,
        state=seen.state,
        verdict=seen.verdict,
        segments=len(run.segments),
        files=len(seen.files),
        comments=len(seen.open_threads),
        updated=max((event.at for event in run.events[-50:] if event.at), default=None),
        target=target,
        judged_on=_basis(desk, target),
    )
    # The row is only a cache, so a store that cannot be written still lists.
    with contextlib.suppress(BadInput):
        desk.store.keep_summary(row, length)
    return row


def _basis(desk: Desk, target: str | None) -> str:
    commit = desk.repository.commit(target) if desk.repository and target else None
    return storable(f"{desk.place} {commit} {desk.config.policy.digest[:16]}")
