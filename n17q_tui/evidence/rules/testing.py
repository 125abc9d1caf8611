"""What the run's own test commands showed."""

from collections.abc import Iterator

from n17q_tui.evidence.case import Case
from n17q_tui.model.rules import Finding, finding
from n17q_tui.model.text import plural


def last_test_run(case: Case) -> Iterator[Finding]:
    if not case.receipts:
        return
    last = case.receipts[-1]
    if last.outcome in ("failed", "error"):
        detail = f": {plural(last.failed, 'test')}" if last.failed else ""
        yield finding("tests-failing", f"The last test run failed{detail}", event=last.event)
    elif last.stale:
        yield finding("tests-stale", f"Last test run: {plural(last.changes_since, 'change')} ago", event=last.event)
