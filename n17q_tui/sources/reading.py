"""What every source gives."""

from collections.abc import Iterable

from msgspec import Struct

from n17q_tui.model.events import Event, Origin, Step, Version


class Reading(Struct, frozen=True, kw_only=True):
    """A source as it stands now."""

    key: str
    """The same each time this source is read, so that it finds its run."""
    origin: Origin
    version: Version
    steps: Iterable[Step | Event] = ()
    """Starts with a Prompt. A log's steps are made as they are stored, so they can be gone through only once."""
    history: bool = False
    """True for a log: its steps have keys, are all its history, and are merged on every reading.

    Otherwise the steps are one segment, which is added only if the trees differ from the last
    reading, and which starts a new run once the last was accepted or rejected.
    """
