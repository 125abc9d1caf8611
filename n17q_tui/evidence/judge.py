"""Applies every rule."""

from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from n17q_tui.evidence.case import Case, Change, Placement
from n17q_tui.evidence.dependencies.rule import dependencies_changed
from n17q_tui.evidence.generated.rule import generated_files
from n17q_tui.evidence.rules import (
    accounts,
    answers,
    bounds,
    cosmetic,
    denials,
    files,
    gates,
    injection,
    overlay,
    recognition,
    secrets,
    snapshots,
    suppressions,
    target,
    testing,
    unicode,
)
from n17q_tui.evidence.tampering.rule import tests_compared
from n17q_tui.model.rules import SEVERITIES, Finding

CHANGE_CHECKS: tuple[Callable[[Change], Iterable[Finding | Placement]], ...] = (
    files.authority_changed,
    gates.gates_loosened,
    recognition.tests_recognised,
    answers.answers_hard_coded,
    unicode.hidden_unicode,
    suppressions.checks_suppressed,
    tests_compared,
    dependencies_changed,
    generated_files,
    secrets.secrets_added,
    cosmetic.cosmetic_files,
    snapshots.snapshots_rewritten,
)
RUN_CHECKS: tuple[Callable[[Case], Iterable[Finding]], ...] = (
    overlay.overlay_lost,
    overlay.overlay_absorbed,
    bounds.out_of_bounds,
    bounds.out_of_time,
    denials.denial_retried,
    injection.injection_suspected,
    target.target_moved,
    testing.last_test_run,
    accounts.unsupported_claims,
    accounts.unmentioned_changes,
)


class Study(Struct, frozen=True):
    """What the change alone shows."""

    findings: Sequence[Finding]
    placements: Sequence[Placement]


def study(change: Change) -> Study:
    results = [result for check in CHANGE_CHECKS for result in check(change)]
    findings = [secrets.without_secrets(r) for r in results if isinstance(r, Finding)]
    return Study(findings, [r for r in results if isinstance(r, Placement)])


def findings_of(case: Case, studied: Study) -> list[Finding]:
    """The gravest first, then in the order of their files."""
    every = [*studied.findings, *(found for check in RUN_CHECKS for found in check(case))]
    raised = [replace(found, severity=case.policy.severity(found.rule, found.severity)) for found in every]
    order: dict[str | None, int] = {file.change.path: n for n, file in enumerate(case.files)}
    return sorted(raised, key=lambda found: (SEVERITIES.index(found.severity), order.get(found.path, len(order))))
