"""The person's uncommitted edits must still be there when the agent is done."""

import re
from collections import Counter
from collections.abc import Iterator

from n17q_tui.evidence.case import Case
from n17q_tui.evidence.rules.bounds import allowed_by_reviewer
from n17q_tui.model.change import Contents, Entry, FileChange, is_binary, lines_of
from n17q_tui.model.events import Checkpoint, Command, Edit
from n17q_tui.model.rules import Finding, finding
from n17q_tui.model.run import Run

_DISCARDS = re.compile(r"\bgit\b.*\b(?:checkout|restore|reset|stash|clean)\b|\brm\b")


def overlay_lost(case: Case) -> Iterator[Finding]:
    changed = {change.paths[-1]: change for change in case.changes}
    changed |= {change.path: change for change in case.changes}
    for yours in case.overlay:
        theirs = changed.get(yours.path)
        if theirs and not allowed_by_reviewer(case.run, yours.path) and _lost(case.contents, yours, theirs.new):
            what = "edit to" if yours.old and yours.new else "file" if yours.new else "deletion of"
            message = f"Your uncommitted {what} {yours.path} is gone"
            yield finding("overlay-lost", message, path=yours.path, event=_step_that_lost(case.run, yours.path))


def _lost(contents: Contents, yours: FileChange, final: Entry | None) -> bool:
    if final == yours.new:
        return False
    if final is None or yours.new is None or final == yours.old:
        return True
    if yours.old and yours.old.mode == final.mode != yours.new.mode:
        return True
    texts = [contents.content(entry) for entry in (yours.old, yours.new, final)]
    if any(map(is_binary, texts)):
        return final.oid != yours.new.oid
    base, mine, now = (Counter(line for line in lines_of(text) if line.strip()) for text in texts)
    gone, back = (mine - base) & (mine - now), (base - mine) & (now - mine)
    return bool(gone or back)


def _step_that_lost(run: Run, path: str) -> int | None:
    edits = [edit.id for edit in run.all(Edit) if edit.path == path and edit.outcome == "succeeded"]
    discards = [command.id for command in run.all(Command) if _DISCARDS.search(command.command)]
    seen = next((checkpoint.id for checkpoint in run.all(Checkpoint) if path in checkpoint.paths), None)
    return next(iter(edits or discards), seen)
