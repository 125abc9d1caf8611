"""Findings that follow from a file's path, mode or deletion."""

from collections.abc import Iterator

from n17q_tui.evidence.case import Change, Placement
from n17q_tui.evidence.gates.documents import Unreadable, text_at
from n17q_tui.evidence.gates.places import pointed
from n17q_tui.evidence.gates.widening import Widening, permission_widenings, workflow_widenings
from n17q_tui.evidence.order import mode_change
from n17q_tui.evidence.paths import role_of
from n17q_tui.model.change import FileChange
from n17q_tui.model.rules import Finding, finding

_AUTHORITY = {
    "workflow": ("workflow-changed", "CI workflow"),
    "permission": ("permission-changed", "Permission file"),
    "instruction": ("instruction-changed", "Agent instructions"),
}
_NAMED = 3


def authority_changed(case: Change) -> Iterator[Finding | Placement]:
    for change in case.changes:
        for role in sorted({role_of(path) for path in change.paths} & _AUTHORITY.keys()):
            case.pace()
            rule, noun = _AUTHORITY[role]
            message = f"{noun} {'changed' if change.status == 'modified' else change.status}"
            widenings = _widenings(case, change, role)
            if widenings:
                more = f"; and {len(widenings) - _NAMED} more" if len(widenings) > _NAMED else ""
                message += f": {'; '.join(widening.words[:70] for widening in widenings[:_NAMED])}{more}"
            hunks = case.contents.hunks(change, context=0) if change.new else []
            found = pointed(rule, message, change.path, hunks, *(widening.clue for widening in widenings[:_NAMED]))
            yield found
            if widenings:
                yield Placement(change.path, "authority", found.message)
        if mode := mode_change(change):
            yield finding("mode-changed", mode.capitalize(), path=change.path)


def _widenings(case: Change, change: FileChange, role: str) -> list[Widening]:
    if role == "instruction" or (role == "workflow" and not change.new):
        return []
    try:
        old, new = (
            text_at(case.contents, entry) if role_of(path) == role else ""
            for entry, path in ((change.old, change.paths[-1]), (change.new, change.path))
        )
        path = next(path for path in change.paths if role_of(path) == role)
        return (workflow_widenings if role == "workflow" else permission_widenings)(path, old, new)
    except Unreadable:
        return []
