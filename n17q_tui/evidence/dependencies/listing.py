"""What a manifest or a lockfile asks for, whatever its format."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

_USUAL_REGISTRY = r"""(?x) (?:https://(?:pypi\.org | pypi\.python\.org | files\.pythonhosted\.org
    | registry\.npmjs\.org | registry\.yarnpkg\.com | index\.crates\.io | github\.com/rust-lang/crates\.io-index)
    (?:/|\Z) | (?i:pypi|crates-io)\Z)"""


class Source(Struct, frozen=True, order=True):
    """Where a package comes from, if not from its usual registry."""

    kind: Literal["git", "URL", "path", "registry", "package"]
    place: str

    def __str__(self) -> str:
        # A URL may hold a login, which is no part of the place.
        return f"{self.kind} {re.sub('://[^/]*@', '://', self.place)}"


class Package(Struct, frozen=True):
    name: str
    version: str = ""
    """A range in a manifest, and a revision for git."""
    source: Source | None = None
    group: str = ""
    """Empty for what the product itself needs."""
    hashes: frozenset[tuple[str, str]] = frozenset()
    """Each with what it is of: a file's name, or only an algorithm."""
    locked: bool = True
    """Whether a lockfile must hold it."""


class Listing(Struct, frozen=True):
    packages: Sequence[Package] = ()
    members: frozenset[str] = frozenset()
    """The project's own packages, by name or folder."""


def registry(place: str | None) -> Source | None:
    return None if not place or re.match(_USUAL_REGISTRY, place) else Source("registry", place.rstrip("/"))


def indexes(urls: Iterable[str | None]) -> list[Package]:
    """Settings that name another registry, listed as packages so that they are compared like any source."""
    return [Package("package index", source=source, locked=False) for url in urls if (source := registry(url))]


def git(url: str) -> tuple[str, Source]:
    """A repository's revision, and its address in one spelling."""
    url, _, revision = url.partition("#")
    url, _, query = url.partition("?")
    url = re.sub(r"\A(?:git\+)?(?:\w+://)?(?:[^/@]+@)?", "", re.sub(r"\A(github|gitlab):", r"\1.com/", url))
    url, _, pinned = url.partition("@")
    return pinned or revision or query, Source("git", url.replace(":", "/", 1).rstrip("/").removesuffix(".git"))


def hashes(texts: Sequence[str]) -> frozenset[tuple[str, str]]:
    """From such as sha256:… and sha512-…."""
    return frozenset((re.split("[-:]", text)[0], text) for text in texts)
