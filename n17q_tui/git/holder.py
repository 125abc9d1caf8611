"""Which checkout holds a branch, and the locks under which it is changed."""

import contextlib
import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from n17q_tui.git.repository import Repository, find_repository
from n17q_tui.model.change import text_of
from n17q_tui.model.errors import Refused

SCRATCH = "n17q-accept-"
"""Starts the name of each temporary folder of an accept."""
_OUR_LOCK = b"Held by n17q accept.\n"
_UNFINISHED = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}
# A branch in one of these is detached from its checkout, and moving it would break the operation.
_CLAIMS = {
    "rebase-merge/head-name": "rebase",
    "rebase-merge/update-refs": "rebase",
    "rebase-apply/head-name": "rebase",
    "BISECT_START": "bisect",
}


@contextlib.contextmanager
def sole_accept(repository: Repository) -> Iterator[None]:
    """Wait for any other accept in this repository, then clear away what a killed one left."""
    descriptor = os.open(repository.common_dir, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        for left in repository.common_dir.glob(f"{SCRATCH}*"):
            for folder in (Path(tempfile.gettempdir(), left.name), left):
                shutil.rmtree(folder, ignore_errors=True)
        for git_dir in _git_dirs(repository):
            if _read(git_dir / "index.lock") == _OUR_LOCK:
                (git_dir / "index.lock").unlink()
        yield
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def index_lock(checkout: Repository) -> Iterator[None]:
    """Git's own lock, so that nothing is staged or committed meanwhile."""
    lock = checkout.git_dir / "index.lock"
    try:
        with lock.open("xb") as file:
            file.write(_OUR_LOCK)
    except FileExistsError:
        raise Refused(f"Another git process is using the checkout. If none is running, remove {lock}.") from None
    try:
        yield
    finally:
        lock.unlink(missing_ok=True)


def holder_of(repository: Repository, branch: str) -> Repository | None:
    """The checkout that is on this branch. Refuses while git is in the middle of something with it."""
    name = branch.removeprefix("refs/heads/")
    for git_dir in _git_dirs(repository):
        for file, operation in _CLAIMS.items():
            if {branch, name} & set(text_of(_read(git_dir / file)).split()):
                raise Refused(f"A {operation} of {name} is in progress. Finish or abort it first.")
    checkout = _checkout_on(repository, branch)
    if checkout and (unfinished := _unfinished(checkout)):
        raise Refused(f"A {unfinished} is in progress in {checkout.root}. Finish or abort it first.")
    return checkout


def _checkout_on(repository: Repository, branch: str) -> Repository | None:
    if repository.has_checkout and repository.branch() == branch:
        return repository
    for record in repository.git("worktree", "list", "--porcelain", "-z").split("\0\0"):
        fields = dict(field.partition(" ")[::2] for field in record.split("\0"))
        if fields.get("branch") == branch and "prunable" not in fields:
            folder = Path(fields["worktree"])
            found = find_repository(folder) if folder.is_dir() else None
            if not (found and found.has_checkout and found.common_dir == repository.common_dir):
                raise Refused(f"The target is checked out in {folder}, which cannot be reached from here.")
            return found
    return None


def _unfinished(checkout: Repository) -> str | None:
    for folder, operation in (("rebase-apply", "`git am`"), ("sequencer", "cherry-pick or revert")):
        if (checkout.git_dir / folder).is_dir():
            return operation
    return next((operation for head, operation in _UNFINISHED.items() if checkout.commit(head)), None)


def _git_dirs(repository: Repository) -> list[Path]:
    return [repository.common_dir, *repository.common_dir.glob("worktrees/*/")]


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""
