"""Applies every rule to a case."""

from collections.abc import Callable, Iterable

import msgspec

from n17q_tui.evidence.case import Case
from n17q_tui.evidence.rules import bounds, files, overlay, target, testing
from n17q_tui.model.rules import SEVERITIES, Finding

CHECKS: tuple[Callable[[Case], Iterable[Finding]], ...] = (
    overlay.overlay_lost,
    bounds.out_of_bounds,
    target.target_moved,
    files.authority_changed,
    files.test_files_deleted,
    testing.last_test_run,
)


def findings_of(case: Case) -> list[Finding]:
    """The gravest first."""
    raised = (
        msgspec.structs.replace(found, severity=case.policy.severity(found.rule, found.severity))
        for check in CHECKS
        for found in check(case)
    )
    return sorted(raised, key=lambda found: SEVERITIES.index(found.severity))
