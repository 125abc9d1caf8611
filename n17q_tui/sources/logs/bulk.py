"""Most of a log is its raw records and its tools' outputs. They wait on disk until an event is stored."""

import os
import tempfile
import weakref
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from msgspec import Struct

from n17q_tui.model.errors import BadInput

_IN_MEMORY = 1 << 18
"""The bytes of output that a shelf gathers before it writes them."""


class Line(Struct, frozen=True, gc=False):
    """Where a record is in its log."""

    path: Path
    start: int
    size: int
    checksum: int


Raw = Line | bytes
"""Bytes, for a record that was rescued from a damaged line."""


class LineReader:
    """Reads records again. Only one file is open at a time, since a log may have hundreds of subagents."""

    def __init__(self) -> None:
        self._path: Path | None = None
        self._file = -1

    def close(self) -> None:
        if self._path:
            os.close(self._file)
            self._path = None

    def read(self, raw: Raw) -> bytes:
        if isinstance(raw, bytes):
            return raw
        if raw.path is not self._path:
            self.close()
            self._file, self._path = os.open(raw.path, os.O_RDONLY), raw.path
        data = os.pread(self._file, raw.size, raw.start)
        if zlib.crc32(data) != raw.checksum:
            raise BadInput(f"{raw.path} was rewritten while it was being read. Open it again.")
        return data


class Shelf:
    """Holds texts in a private file that has no name, and so goes with the process."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._filed = 0
        self._newest = bytearray()

    def put(self, text: str) -> "Shelved":
        if len(self._newest) > _IN_MEMORY:
            self._file_newest()
        start, data = self._filed + len(self._newest), text.encode("utf-8", "surrogatepass")
        self._newest += data
        return Shelved(self, start, len(data))

    def take(self, start: int, size: int) -> str:
        if self._file and start < self._filed:
            return os.pread(self._file.fileno(), size, start).decode("utf-8", "surrogatepass")
        return self._newest[start - self._filed : start - self._filed + size].decode("utf-8", "surrogatepass")

    def _file_newest(self) -> None:
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as its texts
                weakref.finalize(self, self._file.close)
            self._filed += self._file.write(self._newest)
            self._file.flush()
        except OSError as error:
            raise BadInput(f"A large log needs room in the temporary folder: {error.strerror}.") from None
        self._newest.clear()


class Shelved(Struct, frozen=True, gc=False):
    shelf: Shelf
    start: int
    size: int

    def __str__(self) -> str:
        return self.shelf.take(self.start, self.size)


class Bulk(Struct, frozen=True):
    """What an event goes without until it is stored."""

    raw: Sequence[Raw] = ()
    output: str | Shelved = ""
