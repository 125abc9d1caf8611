"""Findings that follow from a file's path, mode or deletion."""

from collections.abc import Iterator

from n17q_tui.evidence.case import Change
from n17q_tui.evidence.order import leaves_the_tests, mode_change
from n17q_tui.evidence.paths import role_of
from n17q_tui.model.change import FileChange
from n17q_tui.model.rules import Finding, finding

_AUTHORITY = {
    "workflow": ("workflow-changed", "CI workflow"),
    "permission": ("permission-changed", "Permission file"),
    "instruction": ("instruction-changed", "Agent instructions"),
}


def authority_changed(case: Change) -> Iterator[Finding]:
    for change in case.changes:
        for role in sorted({role_of(path) for path in change.paths} & _AUTHORITY.keys()):
            rule, noun = _AUTHORITY[role]
            verb = "changed" if change.status == "modified" else change.status
            yield finding(rule, f"{noun} {verb}", path=change.path, line=_first_line(case, change))
        if mode := mode_change(change):
            yield finding("mode-changed", mode.capitalize(), path=change.path)


def test_files_deleted(case: Change) -> Iterator[Finding]:
    for change in filter(leaves_the_tests, case.changes):
        if case.contents.content(change.old).strip():
            message = f"{change.old_path} moved out of the tests" if change.new else "Test file deleted"
            yield finding("test-deleted", message, path=change.path)


def _first_line(case: Change, change: FileChange) -> int | None:
    hunks = case.contents.hunks(change, context=0) if change.new else []
    return next((hunk.new_start for hunk in hunks if hunk.side("+")), None)
