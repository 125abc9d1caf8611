"""Folders that sit at the top of the source tree and ship inside the wheel."""

from pathlib import Path


def shipped(name: str) -> Path:
    package = Path(__file__).parents[1]
    return package / name if (package / name).is_dir() else package.parent / name
