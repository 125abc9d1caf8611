"""The order of consequence. Size plays no part in it."""

from collections.abc import Iterable

from n17q_tui.evidence.case import Placement
from n17q_tui.evidence.paths import Role, role_of
from n17q_tui.model.change import EXECUTABLE, SUBMODULE, SYMLINK, FileChange
from n17q_tui.model.policy import Policy, matches
from n17q_tui.model.review import TIERS, RankedFile, Tier
from n17q_tui.model.rules import TAMPERING, Finding

_PLACES: dict[Role, tuple[Tier, str]] = {
    "workflow": ("authority", "CI workflow"),
    "permission": ("authority", "sets permissions or ownership"),
    "instruction": ("authority", "instructions for agents"),
    "secret": ("authority", "usually holds secrets"),
    "test-config": ("verification", "test configuration"),
    "manifest": ("dependencies", "package manifest"),
    "lockfile": ("dependencies", "lockfile"),
    "source": ("source", "product code"),
    "test": ("tests", "tests"),
    "docs": ("docs", "prose"),
}


_RAISES: dict[str, Tier] = {
    **dict.fromkeys([*(TAMPERING - {"test-special-cased"}), "expectation-changed"], "verification"),
    "secret-added": "authority",
}


def rank_by_path(changes: Iterable[FileChange], policy: Policy) -> list[RankedFile]:
    """Quick, since it reads no content."""
    return ordered(RankedFile(change, *_place(change, policy)) for change in changes)


def placed(
    files: Iterable[RankedFile], placements: Iterable[Placement], findings: Iterable[Finding]
) -> list[RankedFile]:
    """With what the rules saw in their content. Nothing is folded away from a tier above `dependencies`."""
    said: dict[str, list[Placement]] = {}
    raised = (Placement(f.path, _RAISES[f.rule], f.message) for f in findings if f.path and f.rule in _RAISES)
    for placement in (*placements, *raised):
        said.setdefault(placement.path, []).append(placement)

    def settled(file: RankedFile) -> RankedFile:
        if not (words := said.get(file.change.path)):
            return file
        first = min(words, key=lambda word: TIERS.index(word.tier))
        lowers = TIERS.index(first.tier) > TIERS.index(file.tier)
        if lowers and file.tier in ("authority", "verification"):
            return file
        return RankedFile(file.change, first.tier, first.reason)

    return ordered(map(settled, files))


def ordered(files: Iterable[RankedFile]) -> list[RankedFile]:
    return sorted(files, key=lambda file: (TIERS.index(file.tier), file.change.path))


def mode_change(change: FileChange) -> str | None:
    """Words for a file that is, or was, more than plain content."""
    old, new = (entry.mode if entry else None for entry in (change.old, change.new))
    for mode, noun in ((SUBMODULE, "submodule"), (SYMLINK, "symlink")):
        if new == mode:
            return f"{noun} added" if old is None else f"{noun} changed" if old == mode else f"became a {noun}"
        if old == mode:
            return f"{noun} removed" if new is None else f"no longer a {noun}"
    if new == EXECUTABLE and old != new:
        return "made executable" if old else "new executable file"
    return "no longer executable" if old == EXECUTABLE and new not in (old, None) else None


def leaves_the_tests(change: FileChange) -> bool:
    """A test file that was deleted, or renamed to something that is no test."""
    return role_of(change.paths[-1]) == "test" and (not change.new or role_of(change.path) != "test")


def _place(change: FileChange, policy: Policy) -> tuple[Tier, str]:
    tier, reason = _PLACES[role_of(change.path)]
    if change.old_path and TIERS.index((was := _PLACES[role_of(change.old_path)])[0]) < TIERS.index("source"):
        tier, reason = min((tier, reason), was, key=lambda place: TIERS.index(place[0]))
    if tier == "authority":
        return tier, reason
    if any(matches(path, policy.sensitive) for path in change.paths):
        return "authority", "sensitive, by policy"
    if mode := mode_change(change):
        return "authority", mode
    if leaves_the_tests(change):
        return "verification", "moved out of the tests" if change.new else "test file deleted"
    if tier in ("source", "docs") and matches(change.path, policy.generated):
        return "generated", "generated, by policy"
    return tier, reason
