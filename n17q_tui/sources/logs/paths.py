"""Paths as logs give them: absolute or relative, from any system."""

import posixpath
import re
from functools import lru_cache
from urllib.parse import unquote

_WINDOWS = re.compile(r"[A-Za-z]:[\\/]|\\\\")
# Git also refuses the names that Windows and macOS would take for `.git`.
_REFUSED = re.compile(r"(?:^|[/\\])(?:\.{0,2}|(?:\.git|git~1)[. ]*(?::[^/]*)?)(?:[/\\]|\Z)|\0", re.IGNORECASE)
_IGNORED_BY_MACOS = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_DEEPEST = 200


def from_url(path: str) -> str:
    return re.sub("^/(?=[A-Za-z]:)", "", unquote(path[7:])) if path.startswith("file://") else path


@lru_cache(maxsize=1024)
def absolute(path: str, cwd: str | None) -> str:
    """With forward slashes. It stays relative only if the folder is not known."""
    if _WINDOWS.match(cwd or "") or _WINDOWS.match(path):
        path, cwd = (part.removeprefix("\\\\?\\").replace("\\", "/") for part in (path, cwd or ""))
        path = re.sub("^/([A-Za-z])/", r"\1:/", path)
    return posixpath.normpath(path if _WINDOWS.match(path) else posixpath.join(cwd or "", path))


@lru_cache(maxsize=1024)
def within(path: str, root: str | None) -> str | None:
    """An `absolute` path from the root, or None if it is outside."""
    if not path.startswith(("/", "../")) and not _WINDOWS.match(path):
        return path
    if not root:
        return None
    prefix = absolute(root, None).rstrip("/") + "/"
    if _WINDOWS.match(prefix):
        return path[len(prefix) :] if path[: len(prefix)].lower() == prefix.lower() else None
    # On macOS, /tmp and /var are links into /private.
    path, prefix = (re.sub("^/private(?=/(?:tmp|var)/)", "", part) for part in (path, prefix))
    return path[len(prefix) :] if path.startswith(prefix) else None


def fits_tree(path: str) -> bool:
    return path.count("/") < _DEEPEST and not _REFUSED.search(_IGNORED_BY_MACOS.sub("", path))
