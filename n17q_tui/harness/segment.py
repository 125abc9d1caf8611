"""Recording what an agent does in its workspace, up to its end."""

import contextlib
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from n17q_tui.git.objects import Objects
from n17q_tui.git.workspace import Workspace
from n17q_tui.model.change import text_of
from n17q_tui.model.errors import BadInput
from n17q_tui.model.events import Checkpoint, Event, Exit, Launch, Message, Prompt, Step
from n17q_tui.model.text import bounded
from n17q_tui.sources.logs import is_log, read_log
from n17q_tui.store.folder import StoreFolder

if TYPE_CHECKING:
    from n17q_tui.store.database import Store

PLACEHOLDER = "start"
"""The key of a new run's version, which its first segment fills in."""


def segment_folder(folder: StoreFolder, run_id: str) -> Path:
    return folder.part("workspaces") / run_id.encode().hex()


class Recorder:
    def __init__(self, store: "Store", objects: Objects, run_id: str, launch: Launch) -> None:
        self.store, self.objects, self.run_id, self.launch = store, objects, run_id, launch
        self.folder = segment_folder(store.folder, run_id)
        self.workspace = Workspace(self.folder, objects)
        last = store.run(run_id).last(Checkpoint)
        self.tree = last.tree if last and last.id > launch.id else launch.tree
        self._log_size = 0

    def observe(self) -> None:
        tree = self.workspace.snapshot() if self.workspace.root.is_dir() else self.tree
        self._join_log()
        if tree != self.tree:
            paths = tuple(path for change in self.objects.changes(self.tree, tree) for path in change.paths)
            changed_at = max(map(self._written, paths), default=None)
            self.store.append(self.run_id, [Checkpoint(tree=tree, paths=paths, changed_at=changed_at)])
            self.tree = tree

    def finish(self, end: Exit) -> None:
        self.observe()
        with self.store.writing():
            run = self.store.run(self.run_id)
            events: list[Event] = []
            if not self._log_size and (account := self._printed("stdout")):
                events.append(Message(text=account, basis="reported"))
            events.append(replace(end, output=end.output or self._printed("stderr")))
            if run.version.key == PLACEHOLDER and not run.all(Exit):
                events.append(replace(run.version, final_tree=self.tree))
            elif self.tree != run.version.final_tree:
                events.append(run.version.successor("agent", final_tree=self.tree))
            self.store.append(self.run_id, events)
        shutil.rmtree(self.folder, ignore_errors=True)

    def _join_log(self) -> None:
        log = self.folder / "log.jsonl"
        # A log that is half written is read again once it has grown.
        with contextlib.suppress(OSError, BadInput):
            if (size := log.stat().st_size) != self._log_size and is_log(log):
                steps = (step for conversation in read_log(log) for step in conversation.steps)
                self.store.append(self.run_id, [self._own(s) for s in steps if not isinstance(s.event, Prompt)])
                self._log_size = size

    def _own(self, step: Step) -> Step:
        event, prefix = step.event, f"{self.launch.id}:"
        return Step(replace(event, key=prefix + event.key, parent=event.parent and prefix + event.parent), step.raw)

    def _written(self, path: str) -> float:
        """A deleted file has no time of its own, so its nearest folder's stands in."""
        file = self.workspace.root / path
        for candidate in (file, *file.parents):
            with contextlib.suppress(OSError):
                return candidate.lstat().st_mtime
        return 0

    def _printed(self, stream: str) -> str:
        path = self.folder / stream
        return bounded(text_of(path.read_bytes())).strip() if path.is_file() else ""
