"""The person's working tree as a tree in our object database."""

import contextlib
import re
import shutil
import tempfile
from pathlib import Path

from msgspec import Struct

from n17q_tui.git.command import GitError
from n17q_tui.git.objects import Objects, quoted_path
from n17q_tui.git.repository import Repository
from n17q_tui.model.change import text_of
from n17q_tui.model.errors import BadInput
from n17q_tui.model.text import listed

_COMPLAINT = re.compile(r"^(?:error: |warning: (?=could not open directory))(.*)", re.MULTILINE)
_SUBMODULE_ROW = re.compile(r":160000 160000 [^\0]*\0([^\0]*)\0")
_NAMED = 10


class Snapshot(Struct, frozen=True):
    tree: str
    left_out: tuple[str, ...] = ()


def snapshot(repository: Repository, objects: Objects) -> Snapshot:
    """What `git add -A` would stage. Nothing of the person's is written."""
    if not repository.has_checkout:
        raise BadInput(f"{repository.root} has no working tree.")
    # Otherwise git writes a shared index and LFS objects into their repository, and runs a hook.
    settings = ("core.splitIndex=false", "core.hooksPath=/dev/null", "core.safecrlf=false")
    options = [word for setting in (*settings, f"lfs.storage={objects.path / 'lfs'}") for word in ("-c", setting)]
    with tempfile.TemporaryDirectory() as scratch:
        index = Path(scratch, "index")
        # Its time is copied too: git relies on it to notice an edit made just after staging.
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(repository.git_dir / "index", index)
        env = {
            "GIT_INDEX_FILE": str(index),
            "GIT_OBJECT_DIRECTORY": str(objects.path / "objects"),
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": quoted_path(repository.objects_dir),
            "LC_ALL": "C",
        }
        added = repository.run(*options, "add", "-A", "--sparse", "--ignore-errors", env=env, check=False)
        complaints = text_of(added.stderr).strip()
        if added.returncode not in (0, 1):
            raise GitError(f"git: {complaints}")
        left_out = _left_out(complaints)
        if (repository.root / ".gitmodules").exists():
            # With everything staged, only work inside a submodule still differs.
            unstaged = ("diff-files", "-z", "--raw", "--ignore-submodules=none")
            if dirty := _SUBMODULE_ROW.findall(repository.git(*options, *unstaged, env=env)):
                left_out.append(f"Uncommitted work inside the submodule {listed(dirty)} is not part of the change.")
        return Snapshot(repository.git(*options, "write-tree", "--missing-ok", env=env), tuple(left_out))


def _left_out(complaints: str) -> list[str]:
    """One sentence for each thing. Git gives a cause, and then says again that it could not add it."""
    causes: list[str] = []
    for line in _COMPLAINT.findall(complaints):
        path = line.removeprefix("unable to index file ")
        if path == line or not causes or path.strip("'") not in causes[-1]:
            causes.append(line)
    sentences = [f"Git left something out of the working tree: {cause}." for cause in causes]
    return sentences if len(causes) <= _NAMED else [*sentences[:_NAMED], f"It left out {len(causes) - _NAMED:,} more."]
