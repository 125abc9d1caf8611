"""The installed command, in a real terminal."""

from tests.support.driver import APPENDING_AGENT
from tests.support.project import N17Q
from tests.support.terminal import Terminal


def test_open_comment_revise_approve_accept(project):
    project.configure(APPENDING_AGENT)
    base = project.git("rev-parse", "main")
    project.branch({"app.py": project.read("app.py").replace("line 5\n", "five\n")}, message="Spell five")
    project.write({"README.md": "# Mine\n", "scratch.txt": "mine\n"})
    with Terminal([N17Q, "main..agent", "--tab", "changes"], project.root) as terminal:
        terminal.send("", "+ five")
        terminal.send("]jcAdd a last line\r", "┃ Add a last line")
        terminal.send("r", "Ask for a revision?")
        terminal.send("\r", "+ revised")
        terminal.send("", "v2 · draft  CLEAR")
        terminal.send("a", "Approve version 2?")
        terminal.send("\r", "v2 · approved")
        assert project.git("rev-parse", "main") == base
        terminal.send("A", "Accept into main?")
        terminal.send("\r", "v2 · accepted")
        assert terminal.quit() == 0
    assert project.json("show", "main..agent")["comments"][0]["line"] == 5
    assert project.git("log", "--format=%s", f"{base}..main") == "Spell five"
    assert project.git("diff", "--name-only", base, "main") == "app.py"
    assert project.read("app.py") == project.git("show", "agent:app.py") + "\nrevised\n"
    assert project.git("status", "--short") == " M README.md\n?? scratch.txt"


def test_a_piped_patch_leaves_the_keyboard_working(project):
    project.replace("app.py", "line 5\n", "five\n")
    with Terminal(["sh", "-c", f"git diff | {N17Q} -"], project.root) as terminal:
        terminal.send("", "1 file")
        terminal.send("2", "+ five")
        assert terminal.quit() == 0


def test_the_editor_shows_a_file_and_writes_a_long_comment(project, tmp_path, monkeypatch):
    editor = tmp_path / "vi"
    editor.write_text(
        f'#!/bin/sh\nif [ -n "$2" ]; then echo "$1" | cat - "$2" > {tmp_path}/seen; echo shown; read _\n'
        'else printf "one\\r\\ntwo\\r\\n" > "$1"; fi\n'
    )
    editor.chmod(0o755)
    monkeypatch.setenv("EDITOR", str(editor))
    project.branch({"new.py": "x = 1\n"})
    with Terminal([N17Q, "main..agent", "--tab", "changes"], project.root) as terminal:
        terminal.send("", "+ x = 1")
        terminal.send("]e", "shown")
        terminal.send("\n", "+ x = 1")
        terminal.send("c", "Your comment")
        terminal.send("\x07", "two")
        terminal.send("\r", "┃ two")
        assert terminal.quit() == 0
    assert (tmp_path / "seen").read_text() == "+1\nx = 1\n"
    assert project.json("show", "main..agent")["comments"][0]["body"] == "one\ntwo"
