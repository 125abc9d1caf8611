"""Which reader a file needs, and which lockfiles belong to a manifest."""

import codecs
import operator
import posixpath
from collections.abc import Callable

import msgspec
from msgspec import Struct

from n17q_tui.evidence.dependencies import cargo, golang, npm, python, ranges
from n17q_tui.evidence.dependencies.listing import Listing, Package
from n17q_tui.model.change import UNKNOWN_LINE

SIZE_LIMIT = 5_000_000
"""The bytes of a file that is read by package."""


class Format(Struct, frozen=True):
    read: Callable[[str], Listing]
    locks: tuple[str, ...] = ()
    allows: Callable[[str, str], bool] = operator.eq


_PYTHON_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml")
_NPM_LOCKS = ("package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml")
FORMATS = {
    "pyproject.toml": Format(python.pyproject, _PYTHON_LOCKS, ranges.python_allows),
    **dict.fromkeys(_PYTHON_LOCKS, Format(python.toml_lock)),
    "setup.cfg": Format(python.setup_cfg),
    "Pipfile": Format(python.pipfile, ("Pipfile.lock",), ranges.python_allows),
    "Pipfile.lock": Format(python.pipfile_lock),
    "package.json": Format(npm.package_json, _NPM_LOCKS, ranges.npm_allows),
    ".npmrc": Format(npm.npmrc),
    "package-lock.json": Format(npm.package_lock),
    "npm-shrinkwrap.json": Format(npm.package_lock),
    "yarn.lock": Format(npm.yarn_lock),
    "pnpm-lock.yaml": Format(npm.pnpm_lock),
    "go.mod": Format(golang.go_mod, ("go.sum",)),
    "go.sum": Format(golang.go_sum),
    "Cargo.toml": Format(cargo.cargo_toml, ("Cargo.lock",), ranges.cargo_allows),
    "Cargo.lock": Format(cargo.cargo_lock),
}


def format_of(path: str) -> Format | None:
    """For a path that is known to be a manifest or a lockfile."""
    name = posixpath.basename(path)
    if name.endswith((".txt", ".in")) or name == "requirements.lock":
        return Format(python.requirements)
    return FORMATS.get(name)


def listing_of(path: str, data: bytes) -> Listing | None:
    """None if the file is of another format, too large, only partly known, or not what its name says."""
    if not (known := format_of(path)) or len(data) > SIZE_LIMIT or UNKNOWN_LINE.encode() in data:
        return None
    try:
        # PowerShell writes `pip freeze > requirements.txt` as UTF-16, and pip reads that.
        text = data.decode("utf-16" if data.startswith(codecs.BOM_UTF16_LE) else "utf-8-sig", "replace")
        listing = known.read(text.replace("\r\n", "\n")) if text.strip() else Listing()
        # The readers trust the document's shape, so a wrong type either raises in them or is caught here.
        msgspec.convert(msgspec.to_builtins(listing.packages), list[Package])
    except (ValueError, TypeError, AttributeError, LookupError, RecursionError, msgspec.ValidationError):
        return None
    return listing
