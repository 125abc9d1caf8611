"""What was denied, what the agent did next, and the policy that the run is judged by."""

from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from n17q_tui.model.events import Call, Denial, Event, Launch, Message, Prompt, Scope
from n17q_tui.model.review import Review
from n17q_tui.model.text import first_line
from n17q_tui.ui.links import ToEvent
from n17q_tui.ui.rows import Line, Row, field, heading
from n17q_tui.ui.steps import detail_of, step_row
from n17q_tui.ui.tabs.tab import Browser

_NEXT_STEPS = 5


class Policy(Browser):
    def list_rows(self, width: int) -> Sequence[Line]:
        if not self.review.traced:
            return []
        run = self.review.run
        denials = [
            Row(
                [(f"{d.id} ", "dim"), ("⊘ ", "warn"), (first_line(d.action), "")], link=ToEvent("trace", d.id), key=d.id
            )
            for d in run.all(Denial)
        ]
        none = [] if denials else [Row([("No denial is recorded.", "dim")], stop=False)]
        return [*denials, *none, Row([("The policy in force", "")], key=run.origin.id)]

    def detail_rows(self, event: Event, width: int) -> Sequence[Line]:
        if not isinstance(event, Denial):
            return list(_in_force(self.review, width))
        run = self.review.run
        later = (
            step
            for step in run.events[event.id :]
            if isinstance(step, Call | Denial | Prompt) or (isinstance(step, Message) and step.role == "agent")
        )
        rows = [replace(step_row(step, run), link=ToEvent("trace", step.id)) for step in islice(later, _NEXT_STEPS)]
        nothing = [Row([("Nothing more is recorded.", "dim")])]
        return [*detail_of(event, self.review, width), *heading("What came next"), *(rows or nothing)]

    def empty(self) -> str:
        return "No denial is recorded."

    def hints(self) -> list[str]:
        return ["follow", "next_pane", "scope", "back"]


def _in_force(review: Review, width: int) -> Iterator[Row]:
    policy, run = review.policy, review.run
    launched = bool(run.all(Launch))
    scope = [glob for scope in run.all(Scope) if not scope.reason for glob in scope.globs]
    facts = {
        "Sandbox": "not sandboxed: the agent ran with your rights and your network" if launched else "not recorded",
        "Scope": ", ".join(scope) or "any path",
        "Protected": ", ".join(policy.protected) or "no path",
        "Sensitive": ", ".join(policy.sensitive),
        "Generated": ", ".join(policy.generated),
        "Profile": policy.profile,
        "Raised": ", ".join(f"{rule} to {severity}" for rule, severity in policy.rules.items()),
    }
    for label, text in facts.items():
        yield from field(label, text, width) if text else ()
    for revision in (scope for scope in run.all(Scope) if scope.reason):
        yield from field("Allowed", f"{', '.join(revision.globs)}, by {revision.by}: {revision.reason}", width)
