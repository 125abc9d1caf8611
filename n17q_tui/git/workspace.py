"""An agent's own repository. Once the agent has started, it is read only through a git folder of ours."""

import contextlib
import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from n17q_tui.git.command import NO_USER_CONFIG, printed, run_git
from n17q_tui.git.objects import Objects
from n17q_tui.git.repository import Repository

# Files hold exactly the bytes of their blobs, so that line endings and LFS pointers come back unchanged.
_VERBATIM = "* -text -eol -filter -ident -working-tree-encoding\n"


@dataclass(frozen=True)
class Workspace:
    folder: Path
    objects: Objects

    @property
    def root(self) -> Path:
        return self.folder / "work"

    def create(self, branch: str, base_tree: str, base_commit: str | None, tree: str, home: Repository | None) -> None:
        """HEAD is the base, and whatever else the tree holds is uncommitted."""
        self.root.mkdir(parents=True)
        self._theirs("init", "-q", "--template=", "-b", branch)
        self._theirs("init", "-q", "--template=", "--bare", self.folder / "ours.git")
        for git_dir in (self.root / ".git", self.folder / "ours.git"):
            (git_dir / "info").mkdir()
            (git_dir / "info/attributes").write_text(_VERBATIM)
            (git_dir / "info/exclude").write_bytes(_excludes(home) if home else b"")
        self._theirs("config", "user.name", "n17q")
        self._theirs("config", "user.email", "n17q@localhost")
        if home and base_commit and home.commit(base_commit):
            self._theirs("fetch", "-q", "--depth=50", "--no-write-fetch-head", home.common_dir.as_uri(), base_commit)
        else:
            pack = self.objects.run("pack-objects", "-q", "--revs", "--stdout", stdin=f"{base_tree}\n".encode())
            self._theirs("index-pack", "--stdin", stdin=pack.stdout)
            base_commit = self._theirs("commit-tree", "-m", "Base", base_tree)
        self._theirs("update-ref", "HEAD", base_commit)
        self._theirs("read-tree", "HEAD")
        self._ours("read-tree", "-u", "--reset", tree)

    def snapshot(self) -> str:
        # One unreadable file or empty nested repository must not cost the rest of the work.
        self._ours("add", "-A", "--ignore-errors", check=False)
        return self._ours("write-tree")

    def _theirs(self, *args: str | Path, stdin: bytes = b"") -> str:
        return printed(run_git(args, cwd=self.root, env=NO_USER_CONFIG, stdin=stdin))

    def _ours(self, *args: str, check: bool = True) -> str:
        env = {
            "GIT_DIR": str(self.folder / "ours.git"),
            "GIT_WORK_TREE": str(self.root),
            "GIT_OBJECT_DIRECTORY": str(self.objects.path / "objects"),
        }
        return printed(
            self.objects.run("-C", self.root, "-c", f"core.hooksPath={os.devnull}", *args, env=env, check=check)
        )


def _excludes(repository: Repository) -> bytes:
    usual = platformdirs.user_config_path("git") / "ignore"
    personal = repository.root / (repository.ask("config", "--path", "core.excludesFile") or usual)
    found = []
    for path in (personal, repository.common_dir / "info/exclude"):
        with contextlib.suppress(OSError):
            found.append(path.read_bytes())
    return b"\n".join(found)
