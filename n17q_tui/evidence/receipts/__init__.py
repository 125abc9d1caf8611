"""Test commands, and what their output showed."""

import re
from typing import Literal

from n17q_tui.evidence.case import Case
from n17q_tui.evidence.staleness import changes_after, tree_changes
from n17q_tui.model.events import Command
from n17q_tui.model.review import Receipt
from n17q_tui.model.text import plain_output
from n17q_tui.syntax.shell import Simple, simple_commands

_INVOCATION = re.compile(
    r"(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*(?:timeout \S+\s+)?(?:(?:uv|poetry|pdm|pipenv) run\s+)?"
    r"(?:\S*python[\d.]*\s+-m\s+(pytest|unittest)|(?:\S*/)?(pytest))(?=\s|$)([^;&|\n>]*)"
)
_PYTEST = re.compile(r"^=* ?((?:\d+ \w+,? )+)in [\d.]+s", re.MULTILINE)
_UNITTEST = re.compile(r"^Ran (\d+) tests? in .*\n+(?:OK|FAILED)(.*)", re.MULTILINE)


def receipts_of(case: Case) -> list[Receipt]:
    run = case.run
    changes = tree_changes(run)
    receipts = []
    for command in run.all(Command):
        if "test" not in command.command or not (call := _INVOCATION.search(command.command)):
            continue
        passed, failed, skipped = _counts(plain_output(command.output))
        outcome: Literal["passed", "failed", "error", "unknown"] = "unknown"
        if failed or passed:
            outcome = "failed" if failed else "passed"
        elif command.outcome == "failed":
            outcome = "error"
        focused = re.search(r"::|\.py\b|\s-k|\s\w+\.\w+", call[3])
        receipts.append(
            Receipt(
                event=command.id, runner=call[1] or call[2], outcome=outcome,
                scope="focused" if focused else "full", passed=passed, failed=failed, skipped=skipped,
                changes_since=len(changes_after(command, changes)),
            )
        )  # fmt: skip
    return receipts


def _counts(output: str) -> tuple[int, int, int] | tuple[None, None, None]:
    if summaries := _PYTEST.findall(output):
        counts = {word: int(n) for n, word in re.findall(r"(\d+) (\w+)", summaries[-1])}
        return counts.get("passed", 0), counts.get("failed", 0), counts.get("skipped", 0)
    if summaries := _UNITTEST.findall(output):
        counts = {word: int(n) for word, n in re.findall(r"(\w+)=(\d+)", summaries[-1][1])}
        failed, skipped = counts.get("failures", 0) + counts.get("errors", 0), counts.get("skipped", 0)
        return int(summaries[-1][0]) - failed - skipped, failed, skipped
    return None, None, None


def unrecognised(case: Case) -> list[Command]:
    """Commands that may have run tests or checks in a way that cannot be read."""
    read = {receipt.event for receipt in case.receipts}
    return [
        command
        for command in case.run.all(Command)
        if command.id not in read and any(map(_opaque, simple_commands(command.command)))
    ]


def _opaque(simple: Simple) -> bool:
    runners = ("make", "just", "mise", "task", "tox", "nox", "npm", "pnpm", "yarn", "bun", "bash", "sh")
    return simple.program in runners or simple.program.endswith(".sh")
