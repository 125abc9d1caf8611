"""The files of a checkout as they lie on disk, whatever git ignores."""

import contextlib
import os
import shutil
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path, PurePosixPath


def files_among(root: Path, paths: Collection[str]) -> set[str]:
    """Those that are files or symlinks, spelt just so even where case is ignored, and not beyond a symlink."""

    @cache
    def listing(folder: str) -> dict[str, bool]:
        parent, _, name = folder.rpartition("/")
        if folder and not listing(parent).get(name):
            return {}
        return {entry.name: entry.is_dir(follow_symlinks=False) for entry in os.scandir(root / folder)}

    return {path for path in paths if listing(path.rpartition("/")[0]).get(path.rpartition("/")[2]) is False}


def in_the_way(root: Path, added: Collection[str], removed: Collection[str]) -> set[str]:
    """Files where a new file needs a folder, or inside a folder that it replaces. Git overwrites ignored ones."""
    found = files_among(root, _folders_of(added))
    for path in added:
        if not found.intersection(_folders_of([path])) and (root / path).is_dir():
            found |= files_among(root, [str(inner.relative_to(root)) for inner in (root / path).rglob("*")])
    return found.difference(removed)


@contextlib.contextmanager
def restored_on_failure(root: Path, paths: Collection[str], spare: Path) -> Iterator[None]:
    """Byte for byte, since a filter that failed once cannot be relied on to write the old files."""
    saved = {path: spare / f"saved-{number}" for number, path in enumerate(files_among(root, paths))}
    for path, copy in saved.items():
        shutil.copy2(root / path, copy, follow_symlinks=False)
    new_folders = [folder for folder in _folders_of(paths) if not (root / folder).is_dir()]
    try:
        yield
    except BaseException:
        for path in files_among(root, paths):
            # A file that cannot be removed was not replaced either.
            with contextlib.suppress(OSError):
                (root / path).unlink()
        for folder in sorted(new_folders, reverse=True):
            with contextlib.suppress(OSError):
                (root / folder).rmdir()
        for path in saved.keys() - files_among(root, paths):
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(saved[path], root / path, follow_symlinks=False)
        raise


def _folders_of(paths: Collection[str]) -> set[str]:
    return {str(parent) for path in paths for parent in PurePosixPath(path).parents[:-1]}
