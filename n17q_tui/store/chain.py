"""Steps become rows: numbered, redacted and chained, a batch at a time."""

import secrets
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from n17q_tui.model.events import Event, Step, kind_of, trees_of
from n17q_tui.model.text import storable
from n17q_tui.store import sealing
from n17q_tui.store.folding import folded

BATCH_STEPS, BATCH_BYTES = 400, 1 << 19
"""A batch ends at this many steps, or once their raw records are this long."""

Row = tuple[str, int, int, str, str, bytes, bytes, bytes]
"""The columns of the `event` table, in order."""


@dataclass
class Chain:
    """The end of a run's trace, as rows are added to it."""

    run_id: str
    length: int
    last_id: int
    digest: bytes
    trees: set[str] = field(default_factory=set)
    """Those that the added events name."""
    _added: dict[str, tuple[int, int]] = field(default_factory=dict)
    """By key, an added event's id and the hash of its body."""

    def add(self, steps: Iterable[Step], stored: Mapping[str, tuple[int, bytes]]) -> list[tuple[Event, Row]]:
        """`stored` gives, by key, the id and body that an event had before anything was added."""
        added = []
        for step in steps:
            key = storable(step.event.key) or secrets.token_hex(8)
            event_id, old_body = stored.get(key) or (self.last_id + 1, b"")
            event_id, old_hash = self._added.get(key) or (event_id, hash(old_body))
            # What n17q itself does happens now. A log that gives no time leaves it unknown.
            at = step.event.at if step.event.key else step.event.at or time.time()
            event, body = sealing.sealed(replace(step.event, id=event_id, key=key, at=at))
            if hash(body) == old_hash:
                continue
            raw = sealing.raw_of(folded(step.raw, body))
            self.length, self.last_id = self.length + 1, max(self.last_id, event_id)
            self.digest, self._added[key] = sealing.chained(self.digest, body, raw), (event_id, hash(body))
            self.trees |= trees_of(event)
            added.append((event, (self.run_id, self.length, event_id, key, kind_of(event), body, self.digest, raw)))
        return added


def batches(steps: Iterable[Step | Event]) -> Iterator[list[Step]]:
    batch, size = [], 0
    for given in steps:
        batch.append(step := given if isinstance(given, Step) else Step(given))
        size += len(step.raw)
        if len(batch) == BATCH_STEPS or size > BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
