"""Three-way merges of trees, in our own object database."""

from msgspec import Struct

from n17q_tui.git.command import GitError, printed
from n17q_tui.git.objects import Objects
from n17q_tui.model.change import text_of

# Fixed, so that repeating a merge writes no new commits.
_STAMP = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "n17q"), ("EMAIL", "n17q@invalid"), ("DATE", "@0 +0000"))
}


class Merge(Struct, frozen=True):
    tree: str | None
    """None if there is a conflict."""
    conflicts: tuple[str, ...] = ()


def merge(objects: Objects, base: str, ours: str, theirs: str) -> Merge:
    if base == ours:
        return Merge(theirs)
    if theirs in (base, ours):
        return Merge(ours)
    # Git before 2.40 takes a merge's base only from history.
    root = printed(objects.run("commit-tree", base, env=_STAMP))
    sides = [printed(objects.run("commit-tree", "-p", root, tree, env=_STAMP)) for tree in (ours, theirs)]
    done = objects.run("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", *sides, check=False)
    if done.returncode > 1 or not done.stdout:
        raise GitError(f"git: {text_of(done.stderr).strip()}")
    tree, *paths = filter(None, text_of(done.stdout).split("\0"))
    # A conflict between folders can name no file.
    return Merge(None, tuple(paths) or (".",)) if done.returncode else Merge(tree)
