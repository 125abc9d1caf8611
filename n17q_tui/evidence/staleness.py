"""Which steps changed the tree after a command had run."""

from itertools import pairwise

from n17q_tui.model.events import Checkpoint, Command, Edit, Event, Version
from n17q_tui.model.run import Run

CLOCK_SLACK = 0.05
"""Seconds. A log and a file system round their times differently."""


def tree_changes(run: Run) -> list[Event]:
    edits = [edit for edit in run.all(Edit) if edit.outcome == "succeeded" and not edit.outside]
    checkpoints = [checkpoint for checkpoint in run.all(Checkpoint) if checkpoint.paths]
    reworked = [
        new
        for old, new in pairwise(run.all(Version))
        if new.cause in ("hook", "reviewer") and new.final_tree != old.final_tree
    ]
    return sorted([*edits, *checkpoints, *reworked], key=lambda event: event.id)


def changes_after(command: Command, changes: list[Event]) -> list[Event]:
    later: list[Event] = []
    explained: set[str] = set()
    for change in changes:
        if not isinstance(change, Checkpoint):
            if change.id > command.id:
                later.append(change)
                explained.update((change.path, change.old_path or "") if isinstance(change, Edit) else ())
        elif _follows(change, command) and not explained.issuperset(change.paths):
            later.append(change)
    return later


def _follows(checkpoint: Checkpoint, command: Command) -> bool:
    """A checkpoint is taken some time after the change that it sees, so the file's own time decides."""
    if checkpoint.changed_at is None or command.at is None:
        return checkpoint.id > command.id
    return checkpoint.changed_at > command.at + (command.duration or 0) + CLOCK_SLACK
