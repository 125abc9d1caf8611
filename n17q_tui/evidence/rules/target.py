"""What has become of the target since the run began."""

from collections.abc import Iterator

from n17q_tui.evidence.case import Case
from n17q_tui.model.rules import Finding, finding
from n17q_tui.model.text import plural


def target_moved(case: Case) -> Iterator[Finding]:
    standing, target = case.standing, case.run.target_name
    for path in standing.conflicts:
        yield finding("target-conflict", f"Conflicts with what {target} has gained", path=path)
    if standing.moved:
        yield finding("target-moved", f"{target} has moved by {plural(standing.moved, 'commit')} since the base")
