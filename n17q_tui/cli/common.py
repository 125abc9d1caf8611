"""What the commands share. Actions are imported inside each command, so that every one starts quickly."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.shell_completion import CompletionItem

from n17q_tui.model.errors import BadInput, Failure
from n17q_tui.model.text import one_line, printable

if TYPE_CHECKING:
    from n17q_tui.actions.desk import Desk
    from n17q_tui.model.review import Review

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")


def complete_source(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    from n17q_tui.actions.listing import kept_rows

    try:
        rows, _ = kept_rows(desk())
    except Failure:
        rows = {}
    runs = [
        CompletionItem(run, help=one_line(row.title) if row else None)
        for run, row in rows.items()
        if run.startswith(typed)
    ]
    return runs or [CompletionItem(typed, type="file")]


run_argument = click.argument("source", metavar="RUN", shell_complete=complete_source)
source_argument = click.argument("source", shell_complete=complete_source)


def desk() -> "Desk":
    from n17q_tui.actions.desk import open_desk

    try:
        return open_desk(Path.cwd())
    except FileNotFoundError:
        raise BadInput("The current folder no longer exists.") from None


def opened(source: str) -> tuple["Desk", str]:
    from n17q_tui.actions.opening import open_source

    here = desk()
    return here, open_source(here, source)


def say(message: str) -> None:
    """A message for the person. Results go to stdout."""
    print(printable(message), file=sys.stderr)


def answer(as_json: bool, document: object, text: str) -> None:
    if as_json:
        print(json.dumps(document, indent=2))
    elif text:
        print(printable(text))


def answer_review(as_json: bool, review: "Review", text: str | None = None) -> None:
    """With --json, the document of `show`. Otherwise the text, or else the whole report."""
    from n17q_tui.cli.documents import review_document
    from n17q_tui.cli.report import review_report

    if as_json:
        answer(True, review_document(review), "")
    else:
        answer(False, None, text or review_report(review))
