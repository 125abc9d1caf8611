"""Text from repositories, logs and people, made safe to keep and to show."""

import re

OUTPUT_LIMIT = 32_000
"""The characters of one output that are kept."""

# Controls, zero-width and bidi marks, separators, tag characters and undecodable bytes.
UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)
_COLOURS = re.compile(r"\x1b\[[0-9;]*[mKG]")


def name_of(character: str) -> str:
    """A visible stand-in for a character that a terminal would obey or hide."""
    code = ord(character)
    if 0xDC80 <= code <= 0xDCFF:
        return f"‹0x{code - 0xDC00:02X}›"
    return {"\r": "‹CR›", "\n": "‹LF›", "\x1b": "‹ESC›", "\0": "‹NUL›"}.get(character, f"‹U+{code:04X}›")


def printable(text: str) -> str:
    """Keeps tabs and newlines."""
    return UNPRINTABLE.sub(lambda found: name_of(found[0]), text)


def one_line(text: str) -> str:
    return printable(text).replace("\n", name_of("\n")).replace("\t", " ")


def first_line(text: str, limit: int = 200) -> str:
    line = text.lstrip()[: limit + 1].partition("\n")[0].rstrip()
    return line if len(line) <= limit else line[: limit - 1] + "…"


def plain_output(output: str) -> str:
    """A program's output without its colour codes and CRLF line ends."""
    return _COLOURS.sub("", output).replace("\r\n", "\n")


def storable(text: str) -> str:
    """Spells out lone surrogates, which JSON and SQLite cannot hold."""
    return text.encode("utf-8", "backslashreplace").decode()


def bounded(text: str, limit: int = OUTPUT_LIMIT) -> str:
    """Keeps both ends, since a command says what it ran first and how it went last."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n[n17q left out {len(text) - limit:,} characters]\n{text[-limit // 2 :]}"


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def listed(names: list[str] | tuple[str, ...], most: int = 3) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
