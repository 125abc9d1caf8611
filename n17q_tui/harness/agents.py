"""The programs that can be given a task: the person's own, and the presets."""

import shutil
from pathlib import Path

from n17q_tui.model.config import Config
from n17q_tui.model.errors import BadInput

PRESETS: dict[str, tuple[str, ...]] = {
    "claude-code": (
        "claude", "--print", "--permission-mode", "acceptEdits", "--allowedTools", "Bash",
        # Headless, it would run a repository's hooks and MCP servers without asking for trust.
        "--setting-sources", "user", "--strict-mcp-config",
        # That also hides the repository's CLAUDE.md, which this brings back.
        "--add-dir", ".", "--settings", '{"env": {"CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD": "1"}}',
    ),
    "codex": ("codex", "exec", "--sandbox", "workspace-write", "--color", "never", "-"),
}  # fmt: skip
ALIASES = {"claude": "claude-code"}


def available(config: Config) -> list[str]:
    installed = [name for name, command in PRESETS.items() if name not in config.agents and shutil.which(command[0])]
    return [*config.agents, *installed]


def resolve(config: Config, config_path: Path, cwd: Path, name: str) -> tuple[str, tuple[str, ...]]:
    """The agent's proper name, and its command with the program's full path."""
    name = name if name in config.agents else ALIASES.get(name, name)
    command = config.agents[name].command if name in config.agents else PRESETS.get(name)
    if command is None:
        known = ", ".join({**config.agents, **PRESETS})
        raise BadInput(f"There is no agent named {name}. Choose one of {known}, or add it to {config_path}.")
    if any("\0" in word for word in command):
        raise BadInput(f"{config_path}: the command of the agent {name} holds a NUL character.")
    program = Path(command[0]).expanduser() if command[0].startswith("~/") else command[0]
    found = shutil.which(cwd / program if "/" in command[0] else program)
    if found is None:
        raise BadInput(f"The agent {name} needs the program {command[0]}, which was not found.")
    return name, (str(Path(found).absolute()), *command[1:])
