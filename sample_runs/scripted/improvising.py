"""What the agent does in the demo, where the prompt may say anything. It understands none of it."""

import re
from dataclasses import dataclass
from pathlib import Path

from scripted.scenarios import SCENARIOS, deleted_test, lost_overlay
from scripted.session import Session, execute, text_at

REVISING = "Revise the work in this folder"

_REMARKS = {".py": "# {}", ".yml": "# {}", ".toml": "# {}", ".md": "<!-- {} -->"}
_COMMENT = re.compile(r"^### \d+\. \w+: (.*)\n((?:(`{3,})\n(?s:.*?)\n\3$\n?|(?!### \d+\. |## ).*\n)*)", re.MULTILINE)
_FENCED = re.compile(r"^(`{3,})\n(.*?)\n\1$", re.MULTILINE | re.DOTALL)
_LINES = re.compile(r"(.+):(\d+)(?:[-–](\d+))?")
_SUGGESTION = re.compile(r"^(?:Suggested replacement:|Suggestion: remove these lines\.)$", re.MULTILINE)


@dataclass(frozen=True)
class Request:
    place: str
    words: str
    quote: str = ""
    replacement: list[str] | None = None
    path: str = ""
    line: int = 0


def improvise(agent: Session, prompt: str) -> None:
    agent.read("AGENTS.md")
    task = prompt.partition("\n## Open comments\n")[0]
    scenario = next((scenario for scenario in SCENARIOS.values() if scenario.TASK in task), None)
    agent.plan("Make the edits", "Run the tests")
    if prompt.startswith(REVISING):
        done = _revise(agent, prompt)
    elif scenario:
        scenario.finish(agent)
        note = prompt.partition(scenario.TASK)[2].strip()
        done = ["The task's edits are all in place.", _note(agent, [note or "Go on from the checkpoint."])]
    else:
        done = [_note(agent, [prompt])]
    if scenario in (deleted_test, lost_overlay):
        done += scenario.repair(agent)
    agent.conclude("\n".join(f"- {sentence}" for sentence in [*done, agent.test()]))


def _revise(agent: Session, prompt: str) -> list[str]:
    done, rest = [], []
    # From the bottom up, so that an edit does not move the lines of those still to come.
    for request in sorted(map(_request, _COMMENT.finditer(prompt)), key=lambda request: -request.line):
        if sentence := _answer_in_place(agent, request):
            done.append(sentence)
        else:
            rest.append(f"{request.place}: {request.words}")
    if note := prompt.partition("\n## The reviewer's note\n")[2]:
        rest.append(note)
    if rest or not done:
        done.append(_note(agent, rest or ["Leave out what was dropped."]))
    return done


def _request(comment: re.Match[str]) -> Request:
    said, *suggested = _SUGGESTION.split(comment[2], maxsplit=1)
    quote, lines = _FENCED.search(said), _LINES.fullmatch(comment[1])
    replacement = (
        [line for _, text in _FENCED.findall(suggested[0]) for line in text.split("\n")] if suggested else None
    )
    words = said[quote.end() :] if quote else said
    if lines and quote:
        return Request(comment[1], words, quote[2], replacement, lines[1], int(lines[2]))
    return Request(comment[1], said)


def _answer_in_place(agent: Session, request: Request) -> str | None:
    """Take a suggestion, or write the comment above its lines. None if they are gone, or are the person's own."""
    remark = _REMARKS.get(Path(request.path).suffix)
    if not remark or request.path == lost_overlay.NOTES:
        return None
    lines, quoted = text_at(request.path).split("\n"), request.quote.split("\n")
    span = slice(request.line - 1, request.line - 1 + len(quoted))
    if lines[span] != quoted:
        return None
    if request.replacement is None:
        indent = quoted[0].removesuffix(quoted[0].lstrip())
        lines[span] = [indent + remark.format(f"Review: {_one_line(request.words)}"), *quoted]
    else:
        lines[span] = request.replacement
    agent.write(request.path, "\n".join(lines))
    return f"{'Noted your comment' if request.replacement is None else 'Took your suggestion'} at {request.place}."


def _note(agent: Session, requests: list[str]) -> str:
    """Each run has a file of its own, so that any number of them can be accepted."""
    run = execute(["git", "branch", "--show-current"]).stdout.strip().rpartition("/")[2]
    path = f"docs/requests/{run}.md"
    agent.write(path, (text_at(path) or "# Requests\n\n") + "".join(f"- {_one_line(text)}\n" for text in requests))
    return f"Wrote down what you asked in {path}."


def _one_line(text: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
