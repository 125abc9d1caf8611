"""The record as it stood when an account was given."""

import dataclasses
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from msgspec import Struct

from n17q_tui.evidence.case import Case
from n17q_tui.evidence.receipts import receipts_of, unrecognised
from n17q_tui.model.events import Call, Checkpoint, Command, Event, Launch, Message, Origin, Tool, Version
from n17q_tui.model.review import Receipt
from n17q_tui.model.run import Run, Segment
from n17q_tui.model.text import plain_output, plural

_DELEGATES = re.compile(r"^(?:task|agent|spawn_agent|skill)$", re.IGNORECASE)
_RUNS_CHECKS = re.compile(r"test|lint|build|diagnostic|exec|terminal|shell|(?<![a-z])run", re.IGNORECASE)


Support = Literal["backed", "unsupported", "unknown"]
OUTCOMES = {"passed": "passed", "failed": "failed", "error": "ended in an error", "unknown": "result not recorded"}


class Ruling(Struct, frozen=True):
    support: Support
    record: str
    event: int | None = None


NOT_RECORDED = Ruling("unknown", "commands were not recorded")


@dataclass(frozen=True)
class Record:
    case: Case
    segment: Segment
    account: Message

    @cached_property
    def has_commands(self) -> bool:
        """A log is known to hold every command. A plain program may have run anything."""
        kinds = {type(event) for event in self.segment.events}
        logged = self.case.run.origin.source == "log" and Launch not in kinds
        return logged or any(issubclass(kind, Call) for kind in kinds)

    @cached_property
    def run(self) -> Run:
        whole = self.case.run
        events = [event for event in whole.events if self._had_happened(event)]
        return whole if len(events) == len(whole.events) else Run(whole.id, events)

    @cached_property
    def _then(self) -> Case:
        if self.run is self.case.run:
            return self.case
        case = dataclasses.replace(self.case, run=self.run)
        return dataclasses.replace(case, receipts=receipts_of(case))

    def receipts(self, purpose: str) -> list[Receipt]:
        return [receipt for receipt in self._then.receipts if receipt.purpose == purpose]

    def command(self, receipt: Receipt) -> str:
        event = self.run.event(receipt.event)
        return event.command if isinstance(event, Command) else ""

    def output(self, receipt: Receipt) -> str:
        event = self.run.event(receipt.event)
        return plain_output(event.output) if isinstance(event, Call) else ""

    @cached_property
    def _unread(self) -> list[Event]:
        parents = {event.parent for event in self.run.events}
        tools = [
            tool
            for tool in self.run.all(Tool)
            if tool.outcome != "failed"
            and (tool.key not in parents if _DELEGATES.match(tool.name) else _RUNS_CHECKS.search(tool.name))
        ]
        return sorted([*unrecognised(self._then), *tools], key=lambda event: event.id)

    def unless_unread(self, ruling: Ruling, after: Receipt | None = None) -> Ruling:
        """A step that cannot be read may have been the run that is missing."""
        if self._unread and self._unread[-1].id > (after.event if after else 0):
            return Ruling("unknown", "a step that n17q cannot read may have run it", self._unread[-1].id)
        return ruling

    def _had_happened(self, event: Event) -> bool:
        if isinstance(event, Checkpoint) and event.changed_at and self.account.at and self.account.basis == "reported":
            launched = any(type(other) is Launch for other in self.segment.events[:4])
            if not launched:
                return event.changed_at <= self.account.at
        if isinstance(event, Version):
            return event.cause in ("source", "agent") or event.id < self.account.id
        return isinstance(event, Origin) or event.id <= self.segment.events[-1].id


def is_current(receipt: Receipt) -> bool:
    return not receipt.stale or receipt.docs_only


def age(receipt: Receipt) -> str:
    if receipt.docs_only:
        return "only docs changed since"
    return f"{plural(receipt.changes_since, 'change')} ago" if receipt.stale else "on this tree"


def latest(receipts: Sequence[Receipt]) -> list[Receipt]:
    """The last run of each tool on each selection, oldest first."""
    last = {(receipt.runner, receipt.scope, receipt.targets): receipt for receipt in receipts}
    return sorted(last.values(), key=lambda receipt: receipt.event)
