"""A raw record repeats its event's output, often twice. The store keeps only the copy in the body."""

import msgspec

from n17q_tui.store.sealing import RAW_LIMIT

MARK = b"\xff"
"""Stands for the body's `output`, quotes included. UTF-8 never has this byte."""
_SHORTEST = 100
"""A shorter output saves little, and may be a value whose surroundings show it to be a secret."""


class _Body(msgspec.Struct):
    output: msgspec.Raw = msgspec.Raw()


_decode = msgspec.json.Decoder(_Body).decode


def folded(raw: bytes, body: bytes) -> bytes:
    """An output that was cut or redacted matches nothing, so such a record stays whole."""
    raw = raw.replace(MARK, "\ufffd".encode())
    if not _SHORTEST < len(raw) <= RAW_LIMIT or len(output := _decode(body).output) < _SHORTEST:
        return raw
    # Searching for the whole of a long output takes several times as long as for its start.
    whole, parts, done, at = bytes(output), [], 0, 0
    while (at := raw.find(whole[:_SHORTEST], at)) >= 0:
        if raw.startswith(whole, at):
            parts.append(raw[done:at])
            at = done = at + len(whole)
        else:
            at += _SHORTEST
    return MARK.join([*parts, raw[done:]])


def unfolded(raw: bytes, body: bytes) -> bytes:
    return raw.replace(MARK, _decode(body).output) if MARK in raw else raw
