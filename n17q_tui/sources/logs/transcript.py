"""What a reader writes into as it goes through a log."""

import zlib
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from n17q_tui.model.change import OID, bytes_of
from n17q_tui.model.events import Event, Message, Notice, Plan, Prompt, kind_of
from n17q_tui.model.text import bounded, listed, plural
from n17q_tui.sources.logs.bulk import Bulk, Raw, Shelf
from n17q_tui.sources.logs.conversation import Conversation
from n17q_tui.sources.logs.records import Json, Records, moment
from n17q_tui.sources.logs.tools import ToolUse

_FIRST_PROMPT = "task"
_RECENT = 32
"""The latest calls, whose outputs stay in memory because the next records may add to them."""


@dataclass
class Transcript:
    cwd: str | None = None
    branch: str | None = None
    commit: str | None = None
    files: list[Path] = field(default_factory=list)
    entries: dict[str, Event | ToolUse] = field(default_factory=dict)
    unknown: Counter[str] = field(default_factory=Counter)
    """Records of kinds that the reader does not know."""
    delegations: list[ToolUse] = field(default_factory=list)
    """Calls that started a subagent."""
    gaps: list[str] = field(default_factory=list)
    # The record being read: its time and bytes, its folder, and the call that started its subagent.
    at: float | None = None
    raw: Raw = b""
    folder: str | None = None
    parent: str = ""
    _calls: dict[str, list[ToolUse]] = field(default_factory=dict)
    _recent: deque[ToolUse] = field(default_factory=deque)
    _shelf: Shelf = field(default_factory=Shelf)
    _bulk: dict[str, Bulk] = field(default_factory=dict)
    _repeats: dict[str, int] = field(default_factory=dict)
    _settings: dict[str, str] = field(default_factory=dict)
    _skipped: int = 0

    def read(self, path: Path) -> Iterator[Json]:
        self.files.append(path)
        records = Records(path)
        for record, self.raw in records:
            self.at = moment(record.get("timestamp"))
            yield record
        self._skipped += records.skipped

    def enter(self, folder: str) -> None:
        """The first folder is the project's; the agent may move on from it."""
        if folder and folder != self.folder:
            self.cwd, self.folder = self.cwd or folder, folder

    def add(self, event: Prompt | Message | Plan | Notice, record_id: str = "") -> str:
        """Returns its key. A record that the log repeats under one id is kept once."""
        key = f"{kind_of(event)}:{record_id}:{zlib.crc32(bytes_of(event.text)):08x}"
        key = key if record_id else self._unique(self.parent + key)
        if key not in self.entries:
            self.entries[key] = replace(event, key=key, at=self.at, parent=self.parent, basis="reported")
            self._bulk[key] = Bulk((self.raw,))
        return key

    def prompt(self, text: str, record_id: str = "") -> str:
        """A subagent's prompt is not the person's, so it starts no segment."""
        return self.say(text, "context", record_id) if self.parent else self.add(Prompt(text=text), record_id)

    def say(self, text: str, role: Literal["agent", "thinking", "context"], record_id: str = "") -> str:
        if not text.strip():
            return ""
        return self.add(Message(text=text if role == "agent" else bounded(text), role=role), record_id)

    def notice(self, topic: str, text: str = "", record_id: str = "") -> None:
        self.add(Notice(topic=topic, text=bounded(text)), record_id)

    def setting(self, topic: str, value: str) -> None:
        """Noticed when it is first seen, and whenever it changes."""
        if value and not self.parent and self._settings.get(topic) != value:
            self._settings[topic] = value
            self.notice(topic, value)

    def call(self, call_id: str, name: str, arguments: Json) -> ToolUse:
        same_id = self._calls.setdefault(call_id, [])
        # A resumed or forked log repeats calls. A redacted one gives different calls one id.
        repeated = same_id and (same_id[-1].name, same_id[-1].arguments) == (name, arguments)
        if repeated and call_id and "redacted" not in call_id.lower():
            return same_id[-1]
        key = self._unique(f"call:{call_id}")
        self.entries[key] = use = ToolUse(key, name, arguments, self.at, self.parent, self.folder, [self.raw])
        same_id.append(use)
        self._recent.append(use)
        if len(self._recent) > _RECENT:
            self._recent.popleft().shelve(self._shelf)
        return use

    def find(self, call_id: str) -> ToolUse | None:
        """The call that still waits for the result with this id."""
        return next((use for use in self._calls.get(call_id, ())[-64:] if not use.answered), None)

    def latest(self, call_id: str) -> ToolUse | None:
        return uses[-1] if (uses := self._calls.get(call_id)) else None

    def finish(self, key: str, agent: str) -> Conversation:
        events, bulk, edits = [], self._bulk, {}
        for entry in self.entries.values():
            if isinstance(entry, Event):
                events.append(entry)
                continue
            for event, its_bulk, edit in entry.events():
                events.append(event)
                bulk[event.key] = its_bulk
                if edit:
                    edits[event.key] = edit
        times = [event.at for event in events if event.at is not None]
        return Conversation(
            key=key, agent=agent, files=tuple(self.files), cwd=self.cwd, branch=self.branch,
            commit=self.commit if OID.fullmatch(self.commit or "") else None,
            started=min(times, default=None), ended=max(times, default=None),
            events=_prompt_first(_in_order(events) if len(self.files) > 1 else events, bulk),
            bulk=bulk, edits=edits, gaps=self._gaps(),
        ).rooted(self.cwd)  # fmt: skip

    def _unique(self, key: str) -> str:
        self._repeats[key] = count = self._repeats.get(key, 0) + 1
        return key if count == 1 else f"{key}#{count}"

    def _gaps(self) -> tuple[str, ...]:
        gaps = list(self.gaps)
        heard = {entry.parent for entry in self.entries.values()}
        if unheard := {use.key for use in self.delegations if use.outcome == "succeeded"} - heard:
            gaps.append(f"No log of {plural(len(unheard), 'subagent')} is beside this one, so that work is not listed.")
        if self._skipped:
            gaps.append(f"Skipped {plural(self._skipped, 'damaged line')} of the log.")
        if self.unknown:
            kinds = listed([kind[:40] or "untyped" for kind in sorted(self.unknown)])
            gaps.append(f"Skipped {plural(self.unknown.total(), 'record')} of an unknown kind: {kinds}.")
        return tuple(gaps)


def _in_order(events: list[Event]) -> list[Event]:
    """Subagents' steps are read last. They go among the rest by time, and never before their call."""
    places: dict[str, float] = {}
    clocks: dict[str, float] = {}
    for event in events:
        earliest = clocks.get(event.parent, places.get(event.parent, 0))
        places[event.key] = clocks[event.parent] = max(earliest, event.at or 0)
    return sorted(events, key=lambda event: places[event.key])


def _prompt_first(events: list[Event], bulk: dict[str, Bulk]) -> list[Event]:
    """Injected text and settings often come before the first prompt, and belong to its segment."""
    for at, event in enumerate(events):
        if type(event) is Prompt:
            bulk[_FIRST_PROMPT] = bulk.pop(event.key)
            return [replace(event, key=_FIRST_PROMPT), *events[:at], *events[at + 1 :]]
        if not _is_preamble(event):
            break
    return [Prompt(key=_FIRST_PROMPT, basis="reported"), *events]


def _is_preamble(event: Event) -> bool:
    return isinstance(event, Notice) or (isinstance(event, Message) and event.role == "context")
