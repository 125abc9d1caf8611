"""Which step wrote a hunk, and whether tests have run since."""

import re
from collections.abc import Iterable, Sequence

from msgspec import Struct

from n17q_tui.evidence.staleness import changes_after
from n17q_tui.model.change import UNKNOWN_LINE, Contents, FileChange, Hunk, lines_of
from n17q_tui.model.events import Checkpoint, Command, Edit
from n17q_tui.model.review import Review
from n17q_tui.model.run import Run
from n17q_tui.model.secrets import redacted_text

_MOST_CHECKPOINTS = 200
_GENERATES = re.compile(r"\b(?:gen|generate|codegen|protoc|sqlc|mockgen)\b(?!/)")


class Authorship(Struct, frozen=True):
    step: Edit | Checkpoint | None
    logged: bool
    """Logged edits account for every line of the hunk."""
    tested: bool | None = None
    """None if the run records no commands, or a later one may have been a test."""


def authorship(review: Review, contents: Contents, change: FileChange, hunk: Hunk) -> Authorship:
    run, lines = review.run, _telling(hunk.lines)
    edits = [edit for edit in run.all(Edit) if edit.path in change.paths and edit.outcome == "succeeded"]
    step: Edit | Checkpoint | None = None
    left = set(lines)
    for edit in reversed(edits):
        if written := left if edit.action == "delete" and not change.new else _written(edit.patch, left):
            step, left = step or edit, left - written
    logged = step is not None and not left
    if not logged:
        step = _first_seen(run.all(Checkpoint), contents, change, left) if step is None else step
    if step is None or not run.all(Command):
        return Authorship(step, logged)

    def followed_by(events: Iterable[int]) -> bool:
        commands = map(run.event, events)
        return any(not changes_after(command, [step]) for command in commands if isinstance(command, Command))

    if followed_by(receipt.event for receipt in reversed(review.tests)):
        return Authorship(step, logged, True)
    return Authorship(step, logged, None if followed_by(reversed(review.unread)) else False)


def generator_of(run: Run, path: str) -> Command | None:
    """The last command before the file was last seen to change, or else the last that looks like a generator."""
    seen = next((point for point in reversed(run.all(Checkpoint)) if path in point.paths), None)
    commands = [command for command in reversed(run.all(Command)) if command.outcome != "failed"]
    if seen and seen.changed_at and (before := [c for c in commands if c.at and c.at <= seen.changed_at]):
        return before[0]
    return next((c for c in commands if _GENERATES.search(c.command)), None)


def _telling(lines: Sequence[str]) -> frozenset[str]:
    """The changed lines, less those such as a lone bracket that any edit might have written."""
    changed = {line.rstrip() for line in lines if line[:1] in ("+", "-") and not line.startswith(UNKNOWN_LINE, 1)}
    return frozenset({line for line in changed if any(map(str.isalnum, line))} or changed)


def _written(patch: str, lines: set[str]) -> set[str]:
    """Those of the lines that a patch holds. One with no recorded place may hold only a part of a line."""
    changed = _telling(patch.split("\n"))
    if "[redacted " in patch:
        return {line for line in lines if line in changed or redacted_text(line) in changed}
    if not patch.startswith("@@ -0,") or patch.startswith("@@ -0,0 +1"):
        return lines & changed
    return {line for line in lines if any(part[0] == line[0] and part[1:] in line for part in changed)}


def _first_seen(
    checkpoints: Sequence[Checkpoint], contents: Contents, change: FileChange, lines: set[str]
) -> Checkpoint | None:
    """The checkpoint from which on the file has held the hunk's new lines, or lacked its old ones."""
    added, removed = ({line[1:] for line in lines if line[0] == sign} for sign in "+-")
    first, holding = None, change.new
    for checkpoint in reversed(checkpoints[-_MOST_CHECKPOINTS:]):
        entry = contents.entry(checkpoint.tree, change.path)
        if entry != holding:
            present = {line.rstrip() for line in lines_of(contents.content(entry))}
            if entry == change.old or not (added <= present if added else not removed <= present):
                break
        first, holding = checkpoint, entry
    return first
