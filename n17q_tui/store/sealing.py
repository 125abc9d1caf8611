"""What happens to an event on its way into the store."""

import hashlib

import msgspec

from n17q_tui.model.text import storable

RAW_LIMIT = 1_000_000
"""The bytes of one event's raw record that are kept."""

_encode = msgspec.json.Encoder().encode


def body_of(record: msgspec.Struct) -> bytes:
    try:
        return _encode(record)
    except UnicodeEncodeError:
        return _encode(_storable(msgspec.to_builtins(record)))


def raw_of(raw: bytes) -> bytes:
    if len(raw) <= RAW_LIMIT:
        return raw
    return raw[:RAW_LIMIT] + f"\n[n17q left out {len(raw) - RAW_LIMIT:,} bytes]".encode()


def chained(previous: bytes, body: bytes, raw: bytes) -> bytes:
    digest = hashlib.sha256(previous)
    digest.update(body)
    digest.update(raw)
    return digest.digest()


def _storable(value: object) -> object:
    if isinstance(value, dict):
        return {name: _storable(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_storable(inner) for inner in value]
    return storable(value) if isinstance(value, str) else value
