"""JSON Lines as agents really leave them, and fields that may hold anything."""

import json
import math
import re
import zlib
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from n17q_tui.model.errors import BadInput
from n17q_tui.sources.logs.bulk import Line, Raw

Json = dict[str, Any]

FILE_LIMIT = 2 * 1024**3
LINE_LIMIT = 128 * 1024**2
"""Bytes."""
HEAD_LINES = 200
"""A log must show what it is within this many lines."""

_decode = msgspec.json.Decoder().decode
_lenient = json.JSONDecoder(strict=False).raw_decode
_RECORD_START = re.compile(r'(?<![:,\[])\{"(?:parentUuid|timestamp|type|ordinal|record_type)"')
_NOT_SPACE = re.compile(r"\S")
_SURROGATE = re.compile("[\ud800-\udfff]")
_RESCUES = 20


class Records:
    """Each record of a file, with the way back to its bytes."""

    def __init__(self, path: Path) -> None:
        self.path, self.skipped = path, 0

    def __iter__(self) -> Iterator[tuple[Json, Raw]]:
        if self.path.stat().st_size > FILE_LIMIT:
            raise BadInput(f"{self.path} is larger than {FILE_LIMIT >> 30} GiB, the limit for a log.")
        start = 0
        for line in self._lines():
            if len(line) > LINE_LIMIT:
                raise BadInput(f"{self.path} has a line of more than {LINE_LIMIT >> 20} MiB, the limit.")
            for record, data in self._parse(line):
                yield record, Line(self.path, start, len(line), zlib.crc32(line)) if data is line else data
            start += len(line)

    def head(self, besides: Collection[str] = ()) -> Iterator[Json]:
        """The first records, not counting those of the types `besides`."""
        left = HEAD_LINES
        for line in self._lines():
            if not left or len(line) > LINE_LIMIT:
                return
            # A patch of a log quotes its records, and is no log.
            is_record = line.lstrip(b"\xef\xbb\xbf\0 ").startswith(b"{") and not line.startswith(b" ")
            records = [record for record, _ in self._parse(line)] if is_record else []
            left -= not records or string(records[0].get("type")) not in besides
            yield from records

    def _lines(self) -> Iterator[bytes]:
        with self.path.open("rb", buffering=1 << 18) as file:
            if file.read(4) in (b"\xff\xfe{\0", b"\xfe\xff\0{"):
                raise BadInput(f"{self.path} is UTF-16 text. Save it as UTF-8.")
            file.seek(0)
            while line := file.readline(LINE_LIMIT + 1):
                yield line

    def _parse(self, line: bytes) -> list[tuple[Json, bytes]]:
        try:
            if type(record := _decode(line)) is dict:
                return [(record, line)]
        except (ValueError, RecursionError):
            pass
        return list(self._rescue(line.decode("utf-8-sig", "replace").replace("\0", "").strip()))

    def _rescue(self, line: str) -> Iterator[tuple[Json, bytes]]:
        """The whole records in a damaged line."""
        at = failures = 0
        while at < len(line):
            try:
                record, end = _lenient(line, at)
                if type(record) is not dict:
                    raise ValueError
                yield _without_surrogates(record), line[at:end].encode() + b"\n"
                at = following.start() if (following := _NOT_SPACE.search(line, end)) else len(line)
            except (ValueError, RecursionError):
                failures += 1
                following = _RECORD_START.search(line, at + 1)
                at = following.start() if following and failures < _RESCUES else len(line)
        self.skipped += bool(failures)


def _without_surrogates(value: Any) -> Any:
    return json.loads(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))


def embedded(value: object) -> Json:
    """An object, given as itself or as JSON in a string."""
    if isinstance(value, str) and value.lstrip()[:1] == "{":
        try:
            value = _decode(value)
        except (ValueError, RecursionError):
            try:
                value = _without_surrogates(_lenient(str(value).strip())[0])
            except (ValueError, RecursionError):
                return {}
    return mapping(value)


def mapping(value: object) -> Json:
    return value if type(value) is dict else {}


def mappings(value: object) -> list[Json]:
    return [item for item in value if type(item) is dict] if type(value) is list else []


def string(value: object) -> str:
    return value if type(value) is str else ""


def optional(value: object) -> str | None:
    return value if type(value) is str else None


def strings(value: object) -> list[str]:
    return [item for item in value if type(item) is str] if type(value) is list else []


def integer(value: object) -> int | None:
    return value if type(value) is int and abs(value) < 2**53 else None


def number(value: object) -> float | None:
    return value if type(value) is float and math.isfinite(value) else integer(value)


def prose(content: object) -> str:
    """The text of a string, or of a list of blocks."""
    if type(content) is str:
        return content
    blocks = mappings(content)
    texts = (string(b.get("text")) or ("[image]" if "image" in string(b.get("type")) else "") for b in blocks)
    return "\n".join(filter(None, texts))


def moment(value: object) -> float | None:
    """An ISO time, in seconds since the epoch."""
    try:
        when = datetime.fromisoformat(string(value))
    except ValueError:
        return None
    return (when if when.tzinfo else when.replace(tzinfo=UTC)).timestamp()
