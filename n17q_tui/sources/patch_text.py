"""What a patch's text says of each file. unidiff reads the hunks; it cannot be trusted with names."""

import codecs
import re

from msgspec import Struct
from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchSet

from n17q_tui.model.change import REGULAR, Hunk, bytes_of, text_of
from n17q_tui.model.errors import BadInput
from n17q_tui.sources.logs.edits import FileEdit

_GIT_FILE = re.compile(r"^(?=diff --git )", re.MULTILINE)
_PLAIN_FILE = re.compile(r"^(?=--- .*\n\+\+\+ .*\n@@ -\d)", re.MULTILINE)
_FIELD = re.compile(
    r"^(---|\+\+\+|(?:rename|copy) (?:from|to)|(?:old|new|new file|deleted file) mode|index) (.*?)[ \r]*$", re.MULTILINE
)
_TRAILER = re.compile(r"^-- \n\d+\.\d+.*\n|^From [0-9a-f]{40} Mon Sep 17", re.MULTILINE)
_BINARY = re.compile(r"^(?:GIT binary patch|Binary files .* differ)", re.MULTILINE)
_PREFIX = re.compile(r"[abciow12]/")
_MODES = {"100644": REGULAR, "100755": 0o100755, "120000": 0o120000}


class PatchedFile(Struct, frozen=True):
    edit: FileEdit
    old_mode: int
    new_mode: int
    binary: bool


def patched_files(text: str, label: str) -> list[PatchedFile]:
    sections = _GIT_FILE.split(text)[1:] or _PLAIN_FILE.split(text)[1:]
    return [_file(_TRAILER.split(section)[0], label) for section in sections]


def _file(section: str, label: str) -> PatchedFile:
    head, mark, body = section.partition("\n@@ -")
    fields = dict(_FIELD.findall(head))
    old, new = _names(head, fields)
    created = "new file mode" in fields or "copy from" in fields or old is None
    deleted = "deleted file mode" in fields or new is None
    if not (path := new or old):
        raise BadInput(f"{label} is a damaged patch: one of its files has no name.")
    edit = FileEdit(
        path=path,
        action="delete" if deleted else "create" if created else "update",
        old_path=old if "rename from" in fields else None,
        hunks=_hunks(mark[1:] + body, f"{label} is a damaged patch, at {path}"),
    )
    same = fields.get("new file mode") or fields.get("deleted file mode") or fields.get("index", "")[-6:]
    old_mode, new_mode = (_MODES.get(fields.get(f"{side} mode", same), REGULAR) for side in ("old", "new"))
    return PatchedFile(edit, old_mode, new_mode, bool(_BINARY.search(head)))


def _hunks(body: str, damaged: str) -> list[Hunk]:
    try:
        files = PatchSet("--- a/file\n+++ b/file\n" + body) if body else []
        return [
            Hunk(
                hunk.source_start + (not hunk.source_length),
                hunk.target_start + (not hunk.target_length),
                "",
                [line.line_type + line.value.removesuffix("\n") for line in hunk if line.line_type],
            )
            for file in files[:1]
            for hunk in file
        ]
    except (UnidiffParseError, ValueError) as error:
        raise BadInput(f"{damaged}: {str(error).strip()[:100].lower()}.") from None


def _names(head: str, fields: dict[str, str]) -> tuple[str | None, str | None]:
    if moved := fields.get("rename to") or fields.get("copy to"):
        return _unquoted(fields.get("rename from") or fields.get("copy from") or moved), _unquoted(moved)
    both = head.partition("\n")[0].removeprefix("diff --git ").rstrip(" \r")
    # With no rename, the two names are equally long, whatever spaces they hold.
    halves = both[: len(both) // 2], both[len(both) // 2 + 1 :]
    given = (fields.get(sign, half).partition("\t")[0] for sign, half in zip(("---", "+++"), halves, strict=True))
    old, new = (None if name == "/dev/null" else _unquoted(name) for name in given)
    if head.startswith("diff --git "):
        prefixed = halves[0] != halves[1]
    elif old and new:
        prefixed = old != new and "/" in old and old.partition("/")[2] == new.partition("/")[2]
    else:
        prefixed = bool(_PREFIX.match(old or new or ""))
    old, new = (name and (name.partition("/")[2] or name if prefixed else name) for name in (old, new))
    return old and old.removeprefix("./").lstrip("/"), new and new.removeprefix("./").lstrip("/")


def _unquoted(name: str) -> str:
    if not re.fullmatch(r'"(?:[^"\\]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})*"', name):
        return name
    return text_of(codecs.decode(bytes_of(name[1:-1]), "unicode_escape").encode("latin-1"))
