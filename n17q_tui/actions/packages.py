"""Taking a run to another store: as a review package, or straight from a store's folder."""

import contextlib
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from n17q_tui.actions.desk import Desk
from n17q_tui.git.command import GitError
from n17q_tui.git.objects import MissingObject, Objects
from n17q_tui.model.errors import BadInput
from n17q_tui.model.events import Call, Comment, CommentUpdate, Event, Step, Version, trees_of
from n17q_tui.store.database import Store
from n17q_tui.store.folder import DATABASE, StoreFolder
from n17q_tui.store.package import Package, fault_in, read_package, write_package


def export_package(desk: Desk, run_id: str, path: Path) -> None:
    steps = desk.store.steps(run_id)
    trees = "".join(f"{tree}\n" for tree in sorted({tree for step in steps for tree in trees_of(step.event)}))
    pack = desk.objects.run("pack-objects", "-q", "--revs", "--stdout", "--missing=allow-any", stdin=trees.encode())
    try:
        # Written beside its place and then moved, so a failure leaves an earlier export whole.
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            write_package(Package(run_id, steps, pack.stdout), Path(scratch, "package"))
            Path(scratch, "package").replace(path)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from None


def import_package(desk: Desk, path: Path) -> str:
    package = read_package(path)
    try:
        desk.objects.run("index-pack", "--stdin", stdin=package.pack, borrow=False)
    except GitError as error:
        raise BadInput(f"{path} is a damaged review package: {error}") from None
    _merge(desk, desk.objects, package.run_id, package.steps, path)
    return package.run_id


def import_store(desk: Desk, path: Path) -> list[str]:
    """Every run of another store, oldest first. That store is only read."""
    theirs = StoreFolder(path.resolve())
    if theirs == desk.folder:
        return desk.store.ids()[::-1]
    objects = Objects(desk.store.folder.objects, borrowed=theirs.objects / "objects")
    with tempfile.TemporaryDirectory() as scratch:
        # Opening a database migrates it, so a copy is opened.
        for part in (DATABASE, f"{DATABASE}-wal"):
            with contextlib.suppress(FileNotFoundError):
                shutil.copyfile(theirs.path / part, Path(scratch, part))
        try:
            with contextlib.closing(Store(StoreFolder(Path(scratch)), objects.hold)) as store:
                ids = store.ids()[::-1]
                for run_id in ids:
                    _merge(desk, objects, run_id, store.steps(run_id), path)
        except BadInput as error:
            raise BadInput(str(error).replace(scratch, str(path))) from None
    return ids


def _merge(desk: Desk, objects: Objects, run_id: str, steps: Sequence[Step], path: Path) -> None:
    if fault := fault_in(run_id, [step.event for step in steps]):
        raise BadInput(f"{path} is damaged: {fault}.")
    trees = {tree for step in steps for tree in trees_of(step.event)}
    if missing := sorted(tree for tree in trees if not objects.has(tree)):
        raise BadInput(f"{path} is damaged: it lacks tree {missing[0]}.")
    version = next(step.event for step in reversed(steps) if isinstance(step.event, Version))
    try:
        objects.counts(version.start_tree, version.final_tree)
    except (GitError, MissingObject):
        raise BadInput(f"{path} is damaged: it lacks some of the changed files.") from None
    foreign = [Step(replace(step.event, imported=True), step.raw) for step in steps]
    with desk.store.writing():
        objects.hold(run_id, trees)
        if not desk.store.length(run_id):
            desk.store.create(run_id, f"imported:{run_id}", foreign)
            return
        ours = desk.store.run(run_id)
        if not ours.origin.imported:
            # A copy of one of our own runs can only add to its discussion.
            foreign = [step for step in foreign if isinstance(step.event, Comment | CommentUpdate)]
        known = {event.key: event for event in ours.events}
        desk.store.append(run_id, [step for step in foreign if _is_news(step.event, known.get(step.event.key))])


def _is_news(theirs: Event, ours: Event | None) -> bool:
    """Nothing is overwritten, except that a later copy may tell how an unfinished call ended."""
    waiting = isinstance(ours, Call) and ours.imported and ours.outcome == "unknown"
    return ours is None or (waiting and isinstance(theirs, Call) and theirs.outcome != "unknown")
