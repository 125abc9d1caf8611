"""Where the task allowed the agent to go, and for how long."""

from collections.abc import Iterator

from n17q_tui.evidence.case import Case
from n17q_tui.model.events import Exit, Scope
from n17q_tui.model.policy import matches
from n17q_tui.model.rules import Finding, finding
from n17q_tui.model.run import Run
from n17q_tui.model.text import listed


def allowed_by_reviewer(run: Run, path: str) -> bool:
    """A recorded revision of the task opens even overlay and protected paths."""
    return any(matches(path, scope.globs) for scope in run.all(Scope) if scope.reason)


def out_of_bounds(case: Case) -> Iterator[Finding]:
    task = [glob for scope in case.run.all(Scope) if not scope.reason for glob in scope.globs]
    for change in case.changes:
        paths = [path for path in change.paths if not allowed_by_reviewer(case.run, path)]
        if any(matches(path, case.policy.protected) for path in paths):
            yield finding("protected-path", "A protected path was changed", path=change.path)
        if task and not all(matches(path, task) for path in paths):
            yield finding("out-of-scope", f"Outside the task's scope, {listed(task)}", path=change.path)


def out_of_time(case: Case) -> Iterator[Finding]:
    run, end = case.run, case.run.last(Exit)
    if end and end.outcome == "timed-out" and run.segment_number(end) == len(run.segments):
        yield finding("budget-exhausted", "The agent was stopped when its time ran out", event=end.id)
