"""The person's uncommitted edits must still be there, and still be theirs, when the agent is done."""

import re
from collections.abc import Iterator
from functools import cache, partial

from n17q_tui.evidence.case import Case
from n17q_tui.evidence.rules.bounds import allowed_by_reviewer
from n17q_tui.evidence.survival import fate_of, holds
from n17q_tui.model.change import FileChange
from n17q_tui.model.events import Checkpoint, Command, Edit, Exit
from n17q_tui.model.rules import Finding, finding
from n17q_tui.model.run import Run

_DISCARDS = re.compile(r"\bgit\b[^\n;&|]{0,200}?\b(?:checkout|restore|reset|stash|clean)\b")
_COMMITS = re.compile(r"\bgit\b[^\n;&|]{0,200}?\bcommit\b")


def overlay_lost(case: Case) -> Iterator[Finding]:
    changed = {change.paths[-1]: change for change in case.changes}
    changed |= {change.path: change for change in case.changes}

    @cache
    def homes() -> dict[str, set[str]]:
        """The files that gained each line."""
        found: dict[str, set[str]] = {}
        for change in case.each():
            for _, line in (line for hunk in case.contents.hunks(change, 0) for line in hunk.side("+")):
                found.setdefault(line.strip(), set()).add(change.path)
        return found

    def moved(path: str, line: str) -> bool:
        return any(home != path for home in homes().get(line, ()))

    for yours in _guarded(case):
        if not (theirs := changed.get(yours.path)):
            continue
        fate = fate_of(case.contents, yours, theirs.new, partial(moved, theirs.path))
        if fate != "kept" or theirs.path == yours.old_path:
            message = f"{_described(yours)} {'was reformatted' if fate == 'reformatted' else 'is gone'}"
            yield finding("overlay-lost", message, path=theirs.path, event=_step_that_lost(case.run, yours.path))


def overlay_absorbed(case: Case) -> Iterator[Finding]:
    """Each segment has a new workspace, so only the last one's commits count."""
    run, end = case.run, case.run.last(Exit)
    if not (end and end.head_tree and run.segment_number(end) == len(run.segments)):
        return
    renamed = {change.old_path: change.path for change in case.changes}
    commits = [
        event.id for event in run.segments[-1].events if isinstance(event, Command) and _COMMITS.search(event.command)
    ]
    for yours in _guarded(case):
        paths = (yours.path, renamed.get(yours.path, yours.path))
        if any(holds(case.contents, yours, case.contents.entry(end.head_tree, path)) for path in paths):
            message = f"{_described(yours)} went into the agent's commit"
            yield finding("overlay-absorbed", message, path=yours.path, event=next(iter(commits), end.id))


def _guarded(case: Case) -> Iterator[FileChange]:
    for yours in case.overlay:
        case.pace()
        if not allowed_by_reviewer(case.run, yours.path):
            yield yours


def _described(yours: FileChange) -> str:
    what = "edit to" if yours.old and yours.new else "file" if yours.new else "deletion of"
    return f"Your uncommitted {what} {yours.path}"


def _step_that_lost(run: Run, path: str) -> int | None:
    edits = [edit.id for edit in run.all(Edit) if edit.path == path and edit.outcome == "succeeded"]
    discards = [
        command.id
        for command in run.all(Command)
        if _DISCARDS.search(command.command) or (path in command.command and re.search(r"\brm\b", command.command))
    ]
    seen = next((checkpoint.id for checkpoint in run.all(Checkpoint) if path in checkpoint.paths), None)
    return next(iter(discards or edits), seen)
