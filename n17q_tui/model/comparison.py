"""Pairs of trees that a reviewer may want to compare."""

from bisect import bisect_left
from collections.abc import Collection

from msgspec import Struct

from n17q_tui.model.events import Approval, Comment, Event, Version
from n17q_tui.model.run import Run


class Comparison(Struct, frozen=True):
    label: str
    old: str
    new: str


def since_last_review(run: Run, read: Collection[str]) -> Comparison | None:
    """From the latest other version that was read, commented on or approved."""
    judged = {*read, *(c.version for c in run.all(Comment)), *(a.version for a in run.all(Approval))}
    for version in reversed(run.all(Version)):
        if version.key in judged and version.final_tree != run.version.final_tree:
            label = f"Since you last reviewed, at version {run.version_number(version.key)}"
            return Comparison(label, version.final_tree, run.version.final_tree)
    return None


def segment_ends(run: Run) -> list[tuple[str, str]]:
    """The tree at the start and after each segment, with a name."""
    ends = [("the start", start_of(run))]
    trees = {run.segment_number(waypoint.event): waypoint.tree for waypoint in run.waypoints}
    for segment in run.segments:
        ends.append((f"the end of segment {segment.number}", trees.get(segment.number, ends[-1][1])))
    return ends


def by_segment(run: Run) -> list[Comparison]:
    trees = [tree for _, tree in segment_ends(run)]
    return [Comparison(f"Segment {n}", trees[n - 1], trees[n]) for n in range(1, len(trees))]


def named_trees(run: Run) -> list[tuple[str, str]]:
    versions = [(f"version {n}", version.final_tree) for n, version in enumerate(run.all(Version), 1)]
    return [*segment_ends(run), *versions, *((f"checkpoint {w.id}", w.tree) for w in run.waypoints)]


def so_far(run: Run, event: Event) -> Comparison:
    """From the start to the last tree that is known at this step."""
    return Comparison(f"The change up to step {event.id}", start_of(run), _tree_before(run, event.id + 1))


def leading_to(run: Run, event: Event) -> Comparison:
    """What a checkpoint added to the one before it."""
    label = f"Checkpoint c{event.id}, from the one before"
    return Comparison(label, _tree_before(run, event.id), _tree_before(run, event.id + 1))


def _tree_before(run: Run, event_id: int) -> str:
    at = bisect_left(run.waypoints, event_id, key=lambda waypoint: waypoint.event.id)
    return run.waypoints[at - 1].tree if at else start_of(run)


def start_of(run: Run) -> str:
    """A partial start grows as its log shows more files, so the latest one is right for every step."""
    return (run.all(Version)[0] if run.version.complete else run.version).start_tree
