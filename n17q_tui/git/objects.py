"""n17q's own object database. It borrows from the person's repository, then keeps what a run needs."""

import contextlib
import subprocess
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path

import pygit2
from pygit2.enums import DiffOption, FileMode, ObjectType

from n17q_tui.git.command import NO_USER_CONFIG, printed, run_git
from n17q_tui.model.change import (
    EMPTY_TREE,
    SUBMODULE,
    Count,
    Entry,
    FileChange,
    Hunk,
    parse_hunks,
    text_of,
)
from n17q_tui.model.errors import BadInput

_DIFF = ("diff-tree", "-r", "-z", "--find-renames", "-l5000", "--ignore-submodules=none")


class MissingObject(BadInput):
    def __init__(self, oid: str) -> None:
        super().__init__(
            f"Git object {oid} is not on this machine. If this is a partial clone, "
            f"`git cat-file -e {oid}` fetches it; n17q never fetches."
        )


class Objects:
    def __init__(self, path: Path, borrowed: Path | None = None) -> None:
        if not path.exists():
            _create(path)
        self.path, self.borrowed = path, borrowed
        self._repo = pygit2.Repository(str(path))
        # Never an alternates file: with one, `git gc` would drop our copies of the person's objects.
        if borrowed:
            self._repo.odb.add_disk_alternate(str(borrowed))

    def run(
        self,
        *args: str | Path,
        env: Mapping[str, str] | None = None,
        stdin: bytes = b"",
        check: bool = True,
        borrow: bool = True,
    ) -> subprocess.CompletedProcess[bytes]:
        """Run git here, with nobody's configuration."""
        ours = {**NO_USER_CONFIG, "GIT_DIR": str(self.path)}
        if borrow and self.borrowed:
            ours["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = quoted_path(self.borrowed)
        return run_git(args, cwd=self.path, env={**ours, **(env or {})}, stdin=stdin, check=check)

    def has(self, oid: str) -> bool:
        return oid in self._repo

    def tree_of(self, commit: str) -> str:
        return self._object(commit).read_raw()[5:45].decode()

    def content(self, entry: Entry | None) -> bytes:
        if entry is None:
            return b""
        if entry.mode == SUBMODULE:
            return f"Subproject commit {entry.oid}\n".encode()
        return self._object(entry.oid).read_raw()

    def entry(self, tree: str, path: str) -> Entry | None:
        try:
            found = self._object(tree).peel(pygit2.Tree)[path]
        except (KeyError, ValueError):
            return None
        return None if found.filemode == FileMode.TREE else Entry(str(found.id), int(found.filemode or 0))

    def paths(self, tree: str) -> list[str]:
        return text_of(self.run("ls-tree", "-r", "-z", "--name-only", tree).stdout).split("\0")[:-1]

    def changes(self, old_tree: str, new_tree: str) -> list[FileChange]:
        """Asked of git, whose rename detection differs from libgit2's."""
        if old_tree == new_tree:
            return []
        fields = iter(text_of(self.run(*_DIFF, "--raw", old_tree, new_tree).stdout).split("\0")[:-1])
        changes = []
        for head in fields:
            old_mode, new_mode, old_oid, new_oid, status = head[1:].split()
            old_path = next(fields) if status[0] == "R" else None
            old = Entry(old_oid, int(old_mode, 8)) if status != "A" else None
            new = Entry(new_oid, int(new_mode, 8)) if status != "D" else None
            changes.append(FileChange(next(fields), old, new, old_path))
        return changes

    def counts(self, old_tree: str, new_tree: str) -> dict[str, Count]:
        fields = iter(text_of(self.run(*_DIFF, "--numstat", old_tree, new_tree).stdout).split("\0")[:-1])
        counts = {}
        for row in fields:
            added, removed, path = row.split("\t", 2)
            if not path:
                _, path = next(fields), next(fields)
            counts[path] = Count(None, None) if added == "-" else Count(int(added), int(removed))
        return counts

    def hunks(self, change: FileChange, context: int = 3, ignore_space: bool = False) -> list[Hunk]:
        """Empty for a binary file."""
        return parse_hunks(unified(self.content(change.old), self.content(change.new), context, ignore_space))

    def write_blob(self, data: bytes) -> str:
        return str(self._repo.create_blob(data))

    def edit_tree(self, tree: str, edits: Mapping[str, Entry | None]) -> str:
        """The tree with these paths set, or removed where the entry is None."""
        return self._edited(self._object(tree).peel(pygit2.Tree), edits)

    def hold(self, run_id: str, trees: Collection[str]) -> None:
        """Copy in whatever these trees borrow, so that the run outlives the person's repository."""
        if not trees:
            return
        rows = (b"40000 %b\0%b" % (tree.encode(), bytes.fromhex(tree)) for tree in sorted(trees))
        bundle = str(self._repo.odb.write(ObjectType.TREE, b"".join(rows)))
        if self.borrowed:
            self._copy_borrowed(bundle, self.held(run_id)[-1:])
        # Named for its content, so two writers can only agree.
        self.run("update-ref", f"refs/runs/{run_id}/{bundle}", bundle)

    def held(self, run_id: str) -> list[str]:
        """Trees that between them reach every object of the run."""
        return printed(self.run("for-each-ref", "--format=%(objectname)", f"refs/runs/{run_id}/")).split()

    def _copy_borrowed(self, tree: str, besides: list[str]) -> None:
        walk = ("rev-list", "--objects", "--no-object-names", "--missing=allow-any", tree, "--not", *besides)
        ours = self.run("cat-file", "--batch-check", "--buffer", stdin=self.run(*walk).stdout, borrow=False)
        if lacking := [row[:40] for row in ours.stdout.splitlines() if row.endswith(b" missing")]:
            self.run(
                "pack-objects", "-q", "--window=0", "objects/pack/pack", stdin=b"\n".join(lacking) + b"\n"
            )

    def _object(self, oid: str) -> pygit2.Object:
        if (found := self._repo.get(oid)) is None:
            raise MissingObject(oid)
        return found

    def _edited(self, tree: pygit2.Tree | None, edits: Mapping[str, Entry | None]) -> str:
        builder = self._repo.TreeBuilder(tree) if tree else self._repo.TreeBuilder()
        folders: dict[str, dict[str, Entry | None]] = {}
        for path, entry in edits.items():
            name, slash, rest = path.partition("/")
            if slash:
                folders.setdefault(name, {})[rest] = entry
            elif entry:
                builder.insert(name, entry.oid, entry.mode)
            elif (old := builder.get(name)) is not None and not isinstance(old, pygit2.Tree):
                builder.remove(name)
        for name, inner in folders.items():
            old = builder.get(name)
            folder = self._edited(old if isinstance(old, pygit2.Tree) else None, inner)
            if folder != EMPTY_TREE:
                builder.insert(name, folder, FileMode.TREE)
            elif isinstance(old, pygit2.Tree):
                builder.remove(name)
        return str(builder.write())


def unified(old: bytes, new: bytes, context: int = 3, ignore_space: bool = False) -> str:
    """The hunks between two texts, with no file header."""
    flag = DiffOption.INDENT_HEURISTIC | (DiffOption.IGNORE_WHITESPACE if ignore_space else DiffOption.NORMAL)
    data = pygit2.Patch.create_from(old, new, flag=flag, context_lines=context).data
    start = data.find(b"\n@@ ")
    return text_of(data[start + 1 :]) if start >= 0 else ""


def quoted_path(path: Path) -> str:
    """For git's lists of paths, where a colon would otherwise split it."""
    return '"' + str(path).replace("\\", "\\\\").replace('"', '\\"') + '"'


def _create(path: Path) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        fresh = Path(scratch, "new")
        pygit2.init_repository(fresh, bare=True).TreeBuilder().write()
        # Another process may have got there first.
        with contextlib.suppress(OSError):
            fresh.rename(path)
