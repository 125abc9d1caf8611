"""A log joined to the repository that it worked in, or left to stand alone."""

import contextlib
import os
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from n17q_tui.git.objects import Objects
from n17q_tui.git.repository import Repository, find_repository
from n17q_tui.git.snapshot import Snapshot
from n17q_tui.model.change import EMPTY_TREE, bytes_of, text_of
from n17q_tui.model.events import Acceptance, Checkpoint, Origin, Version
from n17q_tui.model.run import Run
from n17q_tui.model.text import listed
from n17q_tui.sources.history import Commit, commits, infer_base, is_own
from n17q_tui.sources.logs import Conversation
from n17q_tui.sources.logs.paths import fits_tree
from n17q_tui.sources.reading import Reading
from n17q_tui.sources.rebuild import Rebuilt, rebuild

_ONLY_LOGGED = "The change is rebuilt from the log's edits, and lacks any that shell commands made."


def checkout_root(cwd: str | None, repository: Repository) -> str | None:
    """The top of this checkout as the log spells it, if the log's folder is in it."""
    if not cwd or not cwd.startswith("/") or "\0" in cwd or not repository.has_checkout:
        return None
    folder = Path(os.path.realpath(cwd))
    if not folder.is_relative_to(repository.root):
        return None
    depth = len(folder.relative_to(repository.root).parts)
    # A folder inside may be a checkout of its own, such as a submodule or an agent's worktree.
    if depth and not (os.path.isdir(folder) and find_repository(folder) == repository):  # noqa: PTH112
        return None
    spelt = (str(top) for top in (Path(cwd), *Path(cwd).parents) if top.resolve() == repository.root)
    return next(spelt, str(repository.root))


def read_alone(conversation: Conversation, objects: Objects, key: str) -> Reading:
    rebuilt = rebuild(conversation, objects)
    where = f"It worked in {conversation.cwd}" if conversation.cwd else "It does not say where it worked"
    why = f"The log is not joined to its repository, so only the files that it edited are known. {where}."
    return _reading(conversation, key, rebuilt, _partial(conversation, rebuilt, conversation.commit, why))


@dataclass(frozen=True)
class Join:
    conversation: Conversation
    """Rooted at the top of the checkout."""
    key: str
    repository: Repository
    objects: Objects
    earlier: Run | None
    gained: bool
    """The log holds work that it did not when `earlier` was read."""

    def read(self, snapshot: Snapshot, superseded: bool) -> Reading:
        conversation, repository, earlier = self.conversation, self.repository, self.earlier
        last = earlier.source_version if earlier and earlier.origin.repository else None
        first = earlier.all(Version)[0] if earlier and last else None
        recorded = conversation.commit and repository.commit(conversation.commit)
        start = first.base_commit if first else recorded or infer_base(conversation, repository, self.objects)
        rebuilt = rebuild(conversation, self.objects, first.base_tree if first else self._tree(start), self._ignored())
        accepted = earlier.last(Acceptance) if earlier else None
        base = accepted.commit if accepted else last.base_commit if last else start
        on_top = commits(repository, f"{base}..HEAD" if base else "HEAD")
        foreign = [commit for commit in on_top if not is_own(commit, conversation)]
        why = self._why_not_latest(base, foreign, superseded, reopened=bool(last and last.complete))
        settled = earlier and (earlier.closure or accepted or (last and last.complete and (why or foreign)))
        if last and settled and not self.gained:
            return _reading(conversation, self.key, rebuilt, last)
        if why:
            version, seen = _partial(conversation, rebuilt, start, why), []
        else:
            version = self._in_place(base, on_top, foreign, rebuilt, snapshot)
            seen = [self._checkpoint(rebuilt, version.final_tree)]
        basis = "inferred" if version.base_commit == start and not recorded else version.basis
        reading = _reading(conversation, self.key, rebuilt, replace(version, basis=basis))
        target = self._logged_branch() if why else repository.branch()
        origin = replace(reading.origin, repository=str(repository.common_dir), target=target)
        return replace(reading, origin=origin, steps=chain(reading.steps, seen))

    def _why_not_latest(self, base: str | None, foreign: list[Commit], superseded: bool, reopened: bool) -> str:
        branch, logged = self.repository.branch(), self._logged_branch()
        if superseded:
            return "A later run edited this checkout, so the working tree is no longer this run's."
        if logged and logged != branch:
            return f"The run worked on {logged.removeprefix('refs/heads/')}, which is not checked out."
        if base and self.repository.ask("merge-base", "--is-ancestor", base, "HEAD") is None:
            return f"The checkout no longer builds on {base[:7]}, where the run began."
        worked = max((edit.at or 0 for edit in self.conversation.written), default=0)
        if foreign and not reopened and foreign[0].at + 1 > worked:
            return "Later commits lie on top of the run, so the working tree is no longer its own."
        return ""

    def _logged_branch(self) -> str | None:
        if self.earlier and self.earlier.origin.target:
            return self.earlier.origin.target
        name = self.conversation.branch or ""
        moved = any(
            word in getattr(event, "command", "")
            for event in (self.conversation.events if self.conversation.commit else ())
            for word in ("git checkout", "git switch")
        )
        # Codex records only the branch that it began on.
        exists = name and "\0" not in name and self.repository.commit(f"refs/heads/{name}")
        return f"refs/heads/{name}" if exists and not moved else None

    def _in_place(
        self, base: str | None, on_top: list[Commit], foreign: list[Commit], rebuilt: Rebuilt, snapshot: Snapshot
    ) -> Version:
        final, gaps = snapshot.tree, [*self.conversation.gaps, *rebuilt.gaps, *snapshot.left_out]
        own = [commit for commit in on_top if commit not in foreign]
        if foreign:
            # Other people's commits are the target moving, so their files are put back as the run had them.
            below = on_top[on_top.index(foreign[-1]) + 1 :]
            before = self._tree(below[0].oid if below else base)
            theirs = self._differing(before, self._tree(foreign[0].oid))
            ours = self._differing(self._tree(foreign[0].oid), final) + [e.path for e in self.conversation.written]
            shared = sorted(set(theirs) & set(ours))
            if shared or own != below:
                base, own = foreign[0].oid, on_top[: on_top.index(foreign[0])]
                both = f", which also changed {listed(shared)}" if shared else ""
                gaps.append(f"The change is shown from {base[:7]}, a commit made beside the run{both}.")
            else:
                final = self.objects.edit_tree(final, {p: self.objects.entry(before, p) for p in theirs})
        return Version(
            base_commit=base, base_tree=self._tree(base), final_tree=final, gaps=tuple(gaps),
            steps_complete=rebuilt.final_tree == final, own_commit=own[0].oid if own else None,
            checkout=str(self.repository.root), checkout_tree=final,
        )  # fmt: skip

    def _checkpoint(self, rebuilt: Rebuilt, tree: str) -> Checkpoint:
        paths, times = self._differing(rebuilt.final_tree, tree), []
        for path in paths:
            with contextlib.suppress(OSError):
                times.append((self.repository.root / path).lstat().st_mtime)
        # A deletion leaves no time of its own, and is taken to be as old as the run.
        changed_at = max(times, default=self.conversation.started if paths else None)
        return Checkpoint(
            key=f"tree:{tree}", tree=tree, label="working tree", paths=tuple(paths), changed_at=changed_at
        )

    def _differing(self, old: str, new: str) -> list[str]:
        return sorted({path for change in self.objects.changes(old, new) for path in change.paths})

    def _tree(self, commit: str | None) -> str:
        return self.repository.tree(commit) if commit else EMPTY_TREE

    def _ignored(self) -> list[str]:
        paths = {edit.path for edit in self.conversation.written if fits_tree(edit.path)}
        asked = b"".join(b"./" + bytes_of(path) + b"\0" for path in paths)
        done = self.repository.run("check-ignore", "-z", "--stdin", stdin=asked, check=False)
        return [path.removeprefix("./") for path in text_of(done.stdout).split("\0")[:-1]]


def _partial(conversation: Conversation, rebuilt: Rebuilt, base: str | None, why: str) -> Version:
    return Version(
        basis="reported", base_commit=base, base_tree=rebuilt.base_tree, final_tree=rebuilt.final_tree,
        complete=False, gaps=(why, _ONLY_LOGGED, *rebuilt.gaps, *conversation.gaps),
    )  # fmt: skip


def _reading(conversation: Conversation, key: str, rebuilt: Rebuilt, version: Version) -> Reading:
    origin = Origin(source="log", name=str(conversation.files[0]), agent=conversation.agent)
    return Reading(key=key, origin=origin, version=version, steps=conversation.filled(rebuilt.events), history=True)
