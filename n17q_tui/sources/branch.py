"""A range of commits, TARGET..BRANCH, read from their merge base."""

import re

from n17q_tui.git.objects import Objects
from n17q_tui.git.repository import Repository
from n17q_tui.model.errors import BadInput
from n17q_tui.model.events import Checkpoint, Event, Message, Origin, Prompt, Version
from n17q_tui.sources.reading import Reading


def read_branch(spec: str, repository: Repository, objects: Objects, place: str) -> Reading:
    sides = [side or "HEAD" for side in re.split(r"\.\.\.?", spec, maxsplit=1)]
    if len(sides) != 2:
        raise BadInput(f"{spec} is not a range such as main..feature.")
    (target, target_commit), (branch, tip) = (_resolve(repository, side) for side in sides)
    base = repository.ask("merge-base", target_commit, tip)
    if base is None:
        shallow = (repository.common_dir / "shallow").exists()
        hint = " This clone is shallow; `git fetch --unshallow` gets the rest of its history." if shallow else ""
        raise BadInput(f"{sides[0]} and {sides[1]} have no merge base.{hint}")
    log = repository.git(
        "rev-list", "--first-parent", "--reverse", "--no-commit-header", "--encoding=UTF-8",
        "--format=%T%x00%s%x00%B%x00", tip, f"^{base}", "--",
    )  # fmt: skip
    fields = [field.strip() for field in log.split("\0")[:-1]]
    trees, subjects, messages = fields[0::3], fields[1::3], fields[2::3]
    steps: list[Event] = [Prompt(title=subjects[0] if subjects else spec)]
    steps += (Checkpoint(tree=tree, label=subject) for tree, subject in zip(trees, subjects, strict=True))
    if messages:
        steps.append(Message(text="\n\n".join(messages), basis="reported"))
    base_tree = repository.tree(base)
    return Reading(
        key=f"branch:{place}:{target}..{branch}",
        origin=Origin(source="branch", name=spec, repository=str(repository.common_dir), target=target),
        version=Version(base_commit=base, base_tree=base_tree, final_tree=trees[-1] if trees else base_tree),
        steps=steps,
    )


def _resolve(repository: Repository, revision: str) -> tuple[str, str]:
    """A revision's full ref name, or else its commit id; and its commit id."""
    commit = repository.commit(revision)
    if commit is None:
        raise BadInput(f"There is no branch, tag or commit named {revision} in this repository.")
    name = repository.ask("rev-parse", "-q", "--verify", "--symbolic-full-name", "--end-of-options", revision)
    return name if name and name.startswith("refs/") else commit, commit
