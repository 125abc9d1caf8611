"""Agents' logs, recognised by their content. A new format is one module and one line in READERS."""

from pathlib import Path
from typing import Protocol

from msgspec import Struct

from n17q_tui.model.errors import BadInput
from n17q_tui.sources.logs import claude, codex
from n17q_tui.sources.logs.conversation import Conversation
from n17q_tui.sources.logs.transcript import Transcript

__all__ = ["Conversation", "Log", "find_logs", "is_log", "read_log"]

FOLDER_LIMIT = 20_000
"""The entries of a folder that are looked at."""


class Reader(Protocol):
    def identify(self, path: Path) -> str | None:
        """The conversation's own id, from the start of the file. None if the file is of another format."""

    def read(self, path: Path) -> Transcript: ...


READERS: dict[str, Reader] = {"claude-code": claude, "codex": codex}


class Log(Struct, frozen=True):
    """A file that has been recognised and not yet read."""

    path: Path
    agent: str
    key: str

    def read(self) -> Conversation:
        return READERS[self.agent].read(self.path).finish(self.key, self.agent)


def identify(path: Path) -> Log | None:
    ids = ((agent, reader.identify(path)) for agent, reader in READERS.items() if path.is_file())
    return next((Log(path, agent, f"{agent}:{own_id}") for agent, own_id in ids if own_id), None)


def is_log(path: Path) -> bool:
    return identify(path) is not None


def find_logs(path: Path) -> list[Log]:
    """The file itself, or the logs in a folder. Subagents' files are among them."""
    if not path.is_dir():
        if log := identify(path):
            return [log]
        raise BadInput(f"{path} is not a Claude Code or Codex log.")
    files = []
    for count, file in enumerate(path.rglob("*")):
        if count == FOLDER_LIMIT:
            raise BadInput(f"{path} holds more than {FOLDER_LIMIT:,} files. Name a log or a smaller folder.")
        if file.suffix in (".jsonl", ".ndjson", ".json"):
            files.append(file)
    # A subagent's log comes after its parent's, which claims it.
    files.sort(key=lambda file: (file.name.startswith("agent-"), file.name, file))
    if logs := [log for file in files if (log := identify(file))]:
        return logs
    raise BadInput(f"{path} holds no Claude Code or Codex log.")


def read_log(path: Path) -> list[Conversation]:
    """The conversations in a file or a folder, oldest first."""
    conversations: list[Conversation] = []
    claimed: set[Path] = set()
    for log in find_logs(path):
        if log.path not in claimed:
            conversations.append(log.read())
            claimed.update(conversations[-1].files)
    return sorted(conversations, key=lambda conversation: conversation.started or 0)
