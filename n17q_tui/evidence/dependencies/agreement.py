"""Whether a manifest and its lockfile still say the same."""

import posixpath
from collections.abc import Callable, Collection, Iterator

from n17q_tui.evidence.dependencies.difference import by_name
from n17q_tui.evidence.dependencies.formats import FORMATS
from n17q_tui.evidence.dependencies.listing import Listing

Reader = Callable[[str], Listing | None]
"""Gives the listing at a path of the final tree."""


def disagreement(
    path: str, names: Collection[str], read: Reader, changed_paths: Collection[str]
) -> tuple[str, list[str]] | None:
    """The lockfile's name, and how it differs over these packages. Older drift is not this change's doing."""
    known, manifest = FORMATS.get(posixpath.basename(path)), read(path)
    if not known or not manifest:
        return None
    faults = {}
    for lock_path, lock in _locks(path, manifest, known.locks, read).items():
        lock_name = posixpath.basename(lock_path)
        faults[lock_name] = list(_faults(manifest, lock, names, known.allows))
        # The other lockfiles record which packages are direct, so they change even if one is still needed.
        if lock_path not in changed_paths and lock_name not in ("go.sum", "yarn.lock", "pylock.toml"):
            dropped = (by_name(lock).keys() & names) - by_name(manifest).keys()
            faults[lock_name] += [f"{name} is still locked" for name in sorted(dropped)]
    # Where two tools have left a lockfile each, one is often abandoned.
    return min(faults.items()) if faults and all(faults.values()) else None


def manifest_of(lock_path: str) -> str | None:
    folder, name = posixpath.split(lock_path)
    return next((posixpath.join(folder, manifest) for manifest in FORMATS if name in FORMATS[manifest].locks), None)


def _locks(path: str, manifest: Listing, names: tuple[str, ...], read: Reader) -> dict[str, Listing]:
    """Those beside the manifest, or else those of a workspace above it that has it as a member."""
    parts = path.split("/")[:-1]
    for depth in range(len(parts), -1, -1):
        own = {"/".join(parts[depth:]), *manifest.members} - {""}
        paths = ("/".join([*parts[:depth], name]) for name in names)
        if locks := {at: lock for at in paths if (lock := read(at)) and (depth == len(parts) or own & lock.members)}:
            return locks
    return {}


def _faults(
    manifest: Listing, lock: Listing, names: Collection[str], allows: Callable[[str, str], bool]
) -> Iterator[str]:
    locked = by_name(lock)
    overridden = {package.name for package in manifest.packages if package.group == "override"}
    exempt = overridden | lock.members | manifest.members
    for name, wanted in by_name(manifest).items():
        wanted = [p for p in wanted if p.locked and not (p.source and p.source.kind in ("path", "package"))]
        if name not in names or name in exempt or not wanted:
            continue
        if name not in locked:
            # workspace: and catalog: name no version, and a catalog may hold an alias.
            if ":" not in wanted[0].version:
                yield f"{name} is not locked"
            continue
        for package in wanted:
            if package.source and package.source.kind != "registry":
                if not any(held.source for held in locked[name]):
                    yield f"{name} is locked to the registry"
                    break
            elif not any(allows(package.version, held.version) for held in locked[name]):
                yield f"{name} is locked at {locked[name][-1].version}, outside {package.version}"
                break
