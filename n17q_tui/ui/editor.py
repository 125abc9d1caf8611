"""The person's own editor."""

import os
import posixpath
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import SuspendNotSupported

if TYPE_CHECKING:
    from n17q_tui.ui.app import ReviewApp

_TAKE_A_LINE = {"vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro", "kak", "hx"}


def view_file(app: "ReviewApp", path: str, content: bytes, line: int | None) -> None:
    """A read-only copy, since the version under review need not be in any checkout."""
    with tempfile.TemporaryDirectory(prefix="n17q-") as scratch:
        copy = Path(scratch, f"copy-of-{posixpath.basename(path)[-100:]}")
        copy.write_bytes(content)
        copy.chmod(0o400)
        _run_editor(app, copy, line)


def edit_text(app: "ReviewApp", text: str) -> str:
    with tempfile.TemporaryDirectory(prefix="n17q-") as scratch:
        draft = Path(scratch, "comment.md")
        draft.write_text(text, "utf-8")
        _run_editor(app, draft, None)
        return draft.read_text("utf-8-sig", "replace").rstrip("\n") if draft.exists() else text


def _run_editor(app: "ReviewApp", file: Path, line: int | None) -> None:
    named = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    fault: Exception | None = None
    try:
        command = shlex.split(named) or ["vi"]
        at = [f"+{line}"] if line and Path(command[0]).name in _TAKE_A_LINE else []
        with app.suspend():
            # Caught inside, or the app would not take the terminal back.
            try:
                subprocess.run([*command, *at, file], check=False)
            except OSError as error:
                fault = error
    except (ValueError, SuspendNotSupported) as error:
        fault = error
    if fault:
        app.say(f"Cannot start the editor {named}: {fault}. Set $EDITOR.")
