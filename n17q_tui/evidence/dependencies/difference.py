"""What changed between two listings, package by package."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from n17q_tui.evidence.dependencies.listing import Listing, Package, Source


class Difference(Struct, frozen=True):
    name: str
    kind: Literal["added", "removed", "changed"]
    words: str
    concern: str = ""
    """Set if other code may now be installed under this name than its version suggests."""


def differences(old: Listing, new: Listing) -> list[Difference]:
    before, after = by_name(old), by_name(new)
    trusted = {package.source for package in old.packages if package.source}
    names = sorted((before.keys() | after.keys()) - (old.members & new.members))
    found = (_difference(name, before.get(name, []), after.get(name, []), trusted) for name in names)
    return [difference for difference in found if difference]


def by_name(listing: Listing) -> dict[str, list[Package]]:
    named: dict[str, list[Package]] = {}
    for package in listing.packages:
        named.setdefault(package.name, []).append(package)
    return named


def summary(changed: Sequence[Difference]) -> str:
    """A few packages by name, and more by number."""
    if len(words := "; ".join(difference.words for difference in changed)) <= 80:
        return words
    kinds = Counter(difference.kind for difference in changed)
    return "packages: " + ", ".join(f"{count:,} {kind}" for kind, count in sorted(kinds.items()))


def _difference(name: str, old: list[Package], new: list[Package], trusted: set[Source]) -> Difference | None:
    if old == new:
        return None
    was, now = _described(old), _described(new)
    if not new:
        return Difference(name, "removed", f"removed {name} {was}".strip())
    concern = _new_source(name, old, new, trusted) or _other_hash(old, new)
    if not old:
        return Difference(name, "added", f"added {name} {now}".strip(), concern)
    if was != now:
        return Difference(name, "changed", f"{name} {was or 'any version'} → {now or 'any version'}", concern)
    return Difference(name, "changed", concern, concern) if concern else None


def _described(packages: Iterable[Package]) -> str:
    def words(package: Package) -> str:
        version = re.sub(r"\b([0-9a-f]{10})[0-9a-f]{30}\b", r"\1", package.version)
        parts = (version, f"from {package.source}" if package.source else "", package.group and f"({package.group})")
        return " ".join(filter(None, parts))

    return ", ".join(sorted(set(map(words, packages))))


def _new_source(name: str, old: list[Package], new: list[Package], trusted: set[Source]) -> str:
    had = {package.source for package in old}
    kinds = {source.kind if source else None for source in had}
    for source in sorted({package.source for package in new} - had, key=str):
        if source is None:
            # Going back to a release is the usual end of a fork, but a private name may be taken in public.
            if "registry" in kinds:
                return f"{name} now comes from the public registry"
        elif source.kind == "path":
            if old and "path" not in kinds:
                return f"{name} now comes from {source}"
        elif old:
            return f"{name} now comes from {source}"
        elif source not in trusted and source.kind != "package":
            return f"{name} comes from {source}"
    return ""


def _other_hash(old: list[Package], new: list[Package]) -> str:
    """More files for a version are usual. Another hash for the same file is not."""
    known: dict[tuple[str, Source | None, str], set[str]] = {}
    for package in old:
        for label, digest in package.hashes:
            known.setdefault((package.version, package.source, label), set()).add(digest)
    for package in new:
        if package.source and package.source.kind in ("path", "git"):
            continue
        for label in {label for label, _ in package.hashes}:
            before = known.get((package.version, package.source, label))
            if before and not any((label, digest) in package.hashes for digest in before):
                return f"{package.name} {package.version.removeprefix('==')} has another hash"
    return ""
