"""Which files of the project a shell command changes, as far as its words tell."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from n17q_tui.evidence.exits import SKIPPED, Fates, fates_of
from n17q_tui.evidence.invocations import invocation_of
from n17q_tui.evidence.writers import ANYWHERE, written_by
from n17q_tui.model.events import Command
from n17q_tui.syntax.shell import Simple, simple_commands

LITTER = re.compile(
    r"(?:^|/)(?:__pycache__|\.\w*_?cache|node_modules|\.?venv|\.tox|\.nox|\.git|\.gradle|\.next|\.turbo|htmlcov"
    r"|\.nyc_output|\.hypothesis|[^/]*\.egg-info|\.coverage(?:\.[^/]*)?|\.DS_Store)(?:/|$)|\.(?:py[co]|log|tsbuildinfo)$"
)
"""Caches and logs, whose changes are no change to the work."""
_BY_PRODUCTS = re.compile(
    r"^(?:build|dist|target|out|coverage|te?mp|scratch)(?:/|$)|/(?:build|dist|target|coverage)$|^logs?$"
    r"|\.(?:out|err|tmp|bak|backup|orig|rej|patch|diff|pid|prof|exe|o|class|tgz|gz|zip|whl)$|^(?:nul|\$null)$"
    r"|^[^/]*(?:out|output|results?|report|log|junit|coverage|errors?)\.(?:txt|xml|json|html)$",
    re.IGNORECASE,
)
_THROWAWAY = re.compile(r"[._]?(?:test_)?(?:repro\w*|debug|scratch|te?mp)(?:[-_.][^/]*)?")
_TEMPORARY = re.compile(r"/(?:private/)?(?:tmp|var|dev|proc|etc|usr|opt)(?:/|$)|.*/appdata/local/temp/", re.IGNORECASE)
_CHECKERS = frozenset({"pytest", "unittest", "jest", "vitest", "mocha", "go", "cargo", "mypy", "tsc", "eslint", "ruff"})
_ALL_OR_NOTHING = ("git apply", "git checkout", "git switch", "git restore", "git mv", "git rm", "cp", "mv")
_ELSEWHERE = "~"


class Write(Struct, frozen=True):
    at: int
    """Its program's place on the command line."""
    paths: tuple[str, ...]
    """Files, folders or globs from the project's root, or ANYWHERE."""
    stash: str = ""
    """`push` or `pop`, which undo each other."""


def writes_of(command: Command, root: str | None) -> Iterator[Write]:
    simples = simple_commands(command.command)
    fates: list[Fates] = []
    checking = False
    for at, (simple, folder) in enumerate(zip(simples, folders_of(simples, command.cwd), strict=True)):
        call = invocation_of(simple.argv)
        checking = checking if at and simples[at - 1].joint == "|" else bool(call.tasks) or call.program in _CHECKERS
        named = written_by(simple, call, command.output) + [r.target for r in simple.redirects if r.writes]
        # What a check printed is a log, whatever its name.
        named = [name for name in named if not (checking and name.endswith((".txt", ".json", ".xml")))]
        placed = (_in_project(name, folder, root) for name in named)
        paths = [
            path for path in placed if path is not None and not LITTER.search(path) and not _BY_PRODUCTS.search(path)
        ]
        if call.program == "rm":
            paths = [path for path in paths if not _THROWAWAY.fullmatch(path)]
        if not paths:
            continue
        fates = fates or fates_of(simples, command.outcome, command.output)
        refused = "ok" not in fates[at] and any(call.after(words) is not None for words in _ALL_OR_NOTHING)
        if fates[at] != SKIPPED and not refused:
            stash = call.after("git stash")
            verb = "" if stash is None else "pop" if stash[:1] in (("pop",), ("apply",)) else "push"
            yield Write(at, tuple(paths), verb)


def folders_of(simples: Sequence[Simple], start: str | None) -> list[str]:
    """Where each program ran."""
    folder = previous = first = _joined(".", start or ".")
    folders = []
    for simple in simples:
        folders.append(folder)
        if simple.program in ("cd", "pushd", "popd", "set-location"):
            to = simple.argv[-1] if simple.argv[1:] else "-" if simple.program == "popd" else _ELSEWHERE
            moved = previous if to == "-" else first if "--show-toplevel" in to else _joined(folder, to)
            folder, previous = moved, folder
    return folders


def root_of(commands: Sequence[Command]) -> str | None:
    """The project's folder: the first command's, or one above it in which another ran."""
    folders = [_joined(".", cwd) for cwd in dict.fromkeys(command.cwd for command in commands) if cwd]
    above = [folder for folder in folders if folder.count("/") > 1 and folders[0].startswith(f"{folder}/")]
    return min(above or folders[:1], key=len, default=None)


def _joined(folder: str, path: str) -> str:
    """Windows, Git Bash and WSL spell a drive differently. A variable at the start may name any place."""
    path = re.sub(r"^(?:\$PWD|\$\{PWD\}|\$\(pwd\))", ".", path.replace("\\", "/"))
    path = re.sub(r"^(?:([A-Za-z]):|/mnt/([a-z])(?=/))", lambda drive: f"/{(drive[1] or drive[2]).lower()}", path)
    return _ELSEWHERE if path.startswith(("~", "$", "`", "%")) else posixpath.normpath(posixpath.join(folder, path))


def _in_project(name: str, folder: str, root: str | None) -> str | None:
    path = _joined(folder, name or ".")
    if path.startswith((_ELSEWHERE, "../")) or path == "..":
        return None
    if not path.startswith("/"):
        return ANYWHERE if path == "." else path
    if root is None:
        return None if _TEMPORARY.match(path) else path
    return path[len(root) + 1 :] if f"{path}/".startswith(f"{root}/") else None
