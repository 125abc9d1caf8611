"""Decisions on a run. They are recorded, and touch no file."""

from collections.abc import Sequence

from n17q_tui.actions.desk import Desk
from n17q_tui.actions.reviewing import review
from n17q_tui.model.errors import BadInput, Refused
from n17q_tui.model.events import Approval, Rejection, Scope
from n17q_tui.model.review import Review


def approve_obstacle(review: Review) -> str | None:
    standing = review.standing
    if obstacle := _unchangeable(review):
        return obstacle
    if not review.analysed:
        return "The run is still being analysed."
    if standing.problem:
        return f"The run cannot be approved: {standing.problem}."
    if standing.entangled:
        return (
            f"The change cannot be parted from your own edits to {', '.join(standing.entangled)}. "
            f"`n17q approve {review.run.id} --include-overlay` makes them part of it."
        )
    if review.blocks:
        return "The run is blocked:" + "".join(f"\n  {found.rule}: {found.message}" for found in review.blocks)
    if standing.landing_tree is None:
        return f"The change conflicts with {review.target} in {', '.join(standing.conflicts)}."
    return None


def reject_obstacle(review: Review) -> str | None:
    return "The run is already rejected." if review.state == "rejected" else _unchangeable(review)


def approve(desk: Desk, run_id: str, *, acknowledge: bool = False, seen: Review | None = None) -> Review:
    """Binds the stored version, whatever its source has gained since."""
    with desk.store.writing():
        now = review(desk, run_id)
        _refuse(approve_obstacle(now))
        if seen and (changed := [name for name, value in _terms(now).items() if _terms(seen)[name] != value]):
            raise Refused(f"The {' and '.join(changed)} changed while you were reading. Look again before approving.")
        if now.state == "approved":
            return now
        if now.warnings and not acknowledge:
            listed = "".join(f"\n  {found.rule}: {found.message}" for found in now.warnings)
            raise Refused(f"These warnings need acknowledging first (--acknowledge):{listed}")
        assert now.standing.landing_tree
        approval = Approval(
            by=desk.person,
            version=now.run.version.key,
            target_commit=now.standing.target_commit,
            landing_tree=now.standing.landing_tree,
            policy=now.policy.digest,
            acknowledged=tuple(found.name for found in now.warnings),
        )
        desk.store.append(run_id, [approval])
    return review(desk, run_id)


def reject(desk: Desk, run_id: str, reason: str) -> Review:
    if not reason.strip():
        raise BadInput("A rejection needs a reason.")
    with desk.store.writing():
        _refuse(reject_obstacle(review(desk, run_id)))
        desk.store.append(run_id, [Rejection(by=desk.person, reason=reason)])
    return review(desk, run_id)


def widen_scope(desk: Desk, run_id: str, globs: Sequence[str], reason: str) -> Review:
    if not (globs and all(globs) and reason.strip()):
        raise BadInput("A wider scope needs at least one path and a reason.")
    with desk.store.writing():
        _refuse(_unchangeable(review(desk, run_id)))
        desk.store.append(run_id, [Scope(globs=tuple(globs), reason=reason, by=desk.person)])
    return review(desk, run_id)


def include_overlay(desk: Desk, run_id: str) -> Review:
    """A new version, in which the person's edits to the entangled files are part of the change."""
    with desk.store.writing():
        now = review(desk, run_id)
        _refuse(_unchangeable(now))
        version, paths = now.run.version, set(now.standing.entangled)
        if not paths:
            raise Refused("The change is not entangled with any edit of yours.")
        paths |= {change.old_path for change in now.overlay if change.old_path and change.path in paths}
        originals = {path: desk.objects.entry(version.base_tree, path) for path in paths}
        overlay = desk.objects.edit_tree(version.start_tree, originals)
        included = version.successor(
            "reviewer",
            overlay_tree=None if overlay == version.base_tree else overlay,
            note=f"Included the uncommitted edits to {', '.join(sorted(paths))}.",
            by=desk.person,
        )
        desk.store.append(run_id, [included])
    return review(desk, run_id)


def _unchangeable(review: Review) -> str | None:
    return {"running": "The agent is still working.", "accepted": "The run is already accepted."}.get(review.state)


def _terms(review: Review) -> dict[str, object]:
    return {
        "version": review.run.version.key,
        "target": review.standing.target_commit,
        "policy": review.policy.digest,
        "warnings": {found.name for found in review.warnings},
    }


def _refuse(obstacle: str | None) -> None:
    if obstacle:
        raise Refused(obstacle)
