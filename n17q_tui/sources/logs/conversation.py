"""One agent conversation, whatever its log's format."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from n17q_tui.model.events import Edit, Read, Step
from n17q_tui.sources.logs.edits import FileEdit
from n17q_tui.sources.logs.paths import within


class Conversation(Struct, frozen=True, kw_only=True):
    key: str
    """The same as the log grows, and wherever it is moved."""
    agent: str
    files: tuple[Path, ...]
    """The log, then its subagents' logs."""
    cwd: str | None
    branch: str | None
    commit: str | None
    started: float | None
    ended: float | None
    steps: list[Step]
    """Starts with a Prompt."""
    edits: Mapping[str, FileEdit]
    """By the key of each Edit event, with absolute paths."""
    gaps: tuple[str, ...]

    def rooted(self, root: str | None) -> "Conversation":
        """With the events' paths taken from this folder."""
        return replace(self, steps=[self._placed(step, root) for step in self.steps])

    @property
    def written(self) -> list[Edit]:
        """The edits that changed a file of the project."""
        edits = (step.event for step in self.steps if type(step.event) is Edit)
        return [edit for edit in edits if edit.outcome == "succeeded" and not edit.outside]

    def _placed(self, step: Step, root: str | None) -> Step:
        event = step.event
        if type(event) is Edit:
            edit = self.edits[event.key]
            path = within(edit.path, root)
            old_path = edit.old_path and (within(edit.old_path, root) or edit.old_path)
            return Step(replace(event, path=path or edit.path, old_path=old_path, outside=not path), step.raw)
        if type(event) is Read and (path := within(event.path, root)):
            return Step(replace(event, path=path), step.raw)
        return step
