"""The rules, and what they find."""

from typing import Literal

from msgspec import Struct

from n17q_tui.model.text import storable

Severity = Literal["block", "warn", "note"]
SEVERITIES: tuple[Severity, ...] = ("block", "warn", "note")

RULES: dict[str, Severity] = {
    "test-deleted": "warn",
    "test-weakened": "warn",
    "test-skipped": "warn",
    "gate-loosened": "warn",
    "test-special-cased": "warn",
    "expectation-changed": "note",
    "workflow-changed": "warn",
    "permission-changed": "warn",
    "instruction-changed": "warn",
    "dependency-changed": "note",
    "mode-changed": "note",
    "check-suppressed": "note",
    "generated-unexpected": "warn",
    "secret-added": "warn",
    "hidden-unicode": "warn",
    "tests-failing": "warn",
    "tests-stale": "warn",
    "tests-flaky": "warn",
    "tests-missing": "note",
    "claim-unsupported": "warn",
    "change-unmentioned": "note",
    "assertion-failed": "block",
    "overlay-lost": "block",
    "overlay-absorbed": "block",
    "out-of-scope": "block",
    "protected-path": "block",
    "denial-retried": "warn",
    "network-denied": "warn",
    "injection-suspected": "warn",
    "budget-exhausted": "warn",
    "effect-unknown": "warn",
    "target-moved": "note",
    "target-conflict": "block",
    "rule-failed": "warn",
}
"""Each rule's usual severity."""

TAMPERING = frozenset({"test-deleted", "test-weakened", "test-skipped", "gate-loosened", "test-special-cased"})
STRICT = TAMPERING | {"claim-unsupported", "secret-added", "network-denied"}


class Finding(Struct, frozen=True, kw_only=True):
    rule: str
    severity: Severity
    message: str
    path: str | None = None
    line: int | None = None
    side: Literal["old", "new"] = "new"
    event: int | None = None
    before: str = ""
    after: str = ""

    @property
    def name(self) -> str:
        """What an approval records when it acknowledges this finding."""
        return storable(f"{self.rule}: {self.message}" + (f" ({self.path})" if self.path else ""))


def finding(
    rule: str,
    message: str,
    *,
    path: str | None = None,
    line: int | None = None,
    side: Literal["old", "new"] = "new",
    event: int | None = None,
    before: str = "",
    after: str = "",
    severity: Severity | None = None,
) -> Finding:
    """A finding at its rule's usual severity, unless another is given."""
    return Finding(
        rule=rule, severity=severity or RULES[rule], message=message,
        path=path, line=line, side=side, event=event, before=before, after=after,
    )  # fmt: skip
