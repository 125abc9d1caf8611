"""A range of commits, TARGET..BRANCH, read from their merge base."""

import re
from collections.abc import Callable

from n17q_tui.git.objects import Objects
from n17q_tui.git.repository import Repository
from n17q_tui.model.errors import BadInput
from n17q_tui.model.events import Checkpoint, Event, Message, Origin, Prompt, Version
from n17q_tui.model.run import Run
from n17q_tui.sources.reading import Reading


def read_branch(
    spec: str, repository: Repository, objects: Objects, place: str, earlier: Callable[[str], Run | None] | None = None
) -> Reading:
    """`earlier` finds, by the reading's key, the run that it continues. Only commits since are then listed."""
    sides = [side or "HEAD" for side in re.split(r"\.\.\.?", spec, maxsplit=1)]
    if len(sides) != 2:
        raise BadInput(f"{spec} is not a range such as main..feature.")
    target, branch, tip, base = _resolve(repository, *sides)
    key = f"branch:{place}:{target}..{branch}"
    log = repository.git(
        "rev-list", "--first-parent", "--reverse", "--no-commit-header", "--encoding=UTF-8",
        "--format=%T%x00%s%x00%B%x00", tip, f"^{base}", "--",
    )  # fmt: skip
    fields = [field.strip() for field in log.split("\0")[:-1]]
    seen = _seen(fields[0::3], earlier(key) if earlier else None)
    trees, subjects, messages = (fields[n::3][seen:] for n in range(3))
    steps: list[Event] = [Prompt(title=subjects[0] if subjects else spec)]
    # A partial clone may not have the trees of the commits between.
    steps += (Checkpoint(tree=t, label=subject) for t, subject in zip(trees, subjects, strict=True) if objects.has(t))
    if messages:
        steps.append(Message(text="\n\n".join(messages), basis="reported"))
    version = Version(base_commit=base, base_tree=objects.tree_of(base), final_tree=objects.tree_of(tip))
    objects.require_change(version.base_tree, version.final_tree)
    return Reading(
        key=key,
        origin=Origin(source="branch", name=spec, repository=str(repository.common_dir), target=target),
        version=version,
        steps=steps,
    )


def _seen(trees: list[str], run: Run | None) -> int:
    """How many commits the run already has. None of them, if the branch was rewritten."""
    last = run.source_version if run else None
    return max((n for n, tree in enumerate(trees, 1) if last and tree == last.final_tree), default=0)


def _resolve(repository: Repository, left: str, right: str) -> tuple[str, str, str, str]:
    """Each side's full ref name, or else its commit id; the right side's commit; and the merge base."""
    # One process answers it all. A side that is no ref prints no name, so --is-bare-repository parts the two.
    both = f"{left}^{{commit}}...{right}^{{commit}}"
    question = ("rev-parse", both, "--symbolic-full-name", left, "--is-bare-repository", right, "--")
    answer = None if left.startswith("-") or right.startswith(("-", ".")) else repository.ask(*question)
    found = re.fullmatch(
        r"(\w{40})\n(\w{40})\n((?:\^\w{40}\n)*)(?:(refs/.*)\n|HEAD\n)?(?:true|false)\n(?:(refs/.*)\n|HEAD\n)?--",
        answer or "",
    )
    if not found:
        unknown = right if repository.commit(left) else left
        raise BadInput(f"There is no branch, tag or commit named {unknown} in this repository.")
    tip, target_commit, bases, target, branch = found.groups()
    if not bases:
        shallow = (repository.common_dir / "shallow").exists()
        hint = " This clone is shallow; `git fetch --unshallow` gets the rest of its history." if shallow else ""
        raise BadInput(f"{left} and {right} have no merge base.{hint}")
    return target or target_commit, branch or tip, tip, bases[1:41]
