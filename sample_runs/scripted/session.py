"""The agent's tools. Each does its work, and logs it as Claude Code would."""

import difflib
import json
import os
import re
import shlex
import subprocess
import sys
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

ALL_TESTS = "python -m unittest"
DENIED = ("git push", "gh ")


class Session:
    def __init__(self, log: Path, pause: float) -> None:
        """`pause` is the seconds before each step, so that the work can be watched and checkpointed."""
        self.log, self.pause, self.root = log, pause, Path.cwd()
        self.id, self.last = str(uuid.uuid4()), ""

    def hear(self, prompt: str) -> None:
        self._record("user", prompt)

    def say(self, text: str) -> None:
        self._record("assistant", [{"type": "text", "text": text}])

    def conclude(self, text: str) -> None:
        self.say(f"{text}\n\n(This agent is scripted.)")

    def plan(self, *steps: str) -> None:
        todos = [{"content": step, "status": "pending"} for step in steps]
        self._answer(self._call("TodoWrite", todos=todos), "The plan is saved.")

    def read(self, path: str) -> None:
        call = self._call("Read", file_path=str(self.root / path))
        self._answer(call, "\n".join(f"{n:>6}\t{line}" for n, line in enumerate(text_at(path).splitlines(), 1)))

    def search(self, pattern: str) -> None:
        call = self._call("Grep", pattern=pattern)
        self._answer(call, execute(["git", "grep", "-nE", "--untracked", "-e", pattern]).stdout or "No matches found")

    def edit(self, path: str, old: str, new: str) -> None:
        """Does nothing if the edit is already made, so that a script can go on from any checkpoint."""
        before = text_at(path)
        if old not in before or (old in new and new in before):
            return
        call = self._call("Edit", file_path=str(self.root / path), old_string=old, new_string=new)
        self._save(call, path, before.replace(old, new, 1))

    def write(self, path: str, content: str) -> None:
        self._save(self._call("Write", file_path=str(self.root / path), content=content), path, content)

    def create(self, path: str, content: str) -> None:
        if not Path(path).exists():
            self.write(path, content)

    def run(self, command: str) -> str:
        call = self._call("Bash", command=command)
        if command.startswith(DENIED):
            self._answer(call, f"Permission to use Bash with command {command} has been denied.", failed=True)
            return ""
        program, *arguments = shlex.split(command)
        done = execute([sys.executable if program == "python" else program, *arguments])
        status = f"Exit code {done.returncode}\n" if done.returncode else ""
        self._answer(call, status + done.stdout, failed=bool(status))
        return done.stdout

    def test(self) -> str:
        """Run every test, and say truly how it went."""
        output = self.run(ALL_TESTS)
        return f"All {tests_in(output)} tests pass." if output.endswith("\nOK\n") else "The tests fail."

    def _save(self, call: str, path: str, content: str) -> None:
        file, before = Path(path), text_at(path)
        details = {"type": "update", "originalFile": before, "structuredPatch": _hunks(before, content)}
        result = details if file.exists() else {"type": "create"}
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content, encoding="utf-8")
        self._answer(call, f"Wrote {path}.", toolUseResult=result)

    def _call(self, tool: str, **arguments: object) -> str:
        time.sleep(self.pause)
        call = f"call_{uuid.uuid4().hex[:12]}"
        self._record("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": arguments}])
        return call

    def _answer(self, call: str, text: str, failed: bool = False, **extra: object) -> None:
        self._record(
            "user", [{"type": "tool_result", "tool_use_id": call, "content": text, "is_error": failed}], **extra
        )

    def _record(self, role: str, content: object, **extra: object) -> None:
        parent, self.last = self.last or None, str(uuid.uuid4())
        record = {
            "type": role, "uuid": self.last, "parentUuid": parent, "sessionId": self.id, "cwd": str(self.root),
            "timestamp": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "message": {"role": role, "content": content}, **extra,
        }  # fmt: skip
        with self.log.open("a", encoding="utf-8") as log:
            print(json.dumps(record), file=log)


def _hunks(before: str, after: str) -> list[dict[str, object]]:
    old, new, hunks = before.splitlines(), after.splitlines(), []
    for group in difflib.SequenceMatcher(a=old, b=new).get_grouped_opcodes():
        lines = []
        for kind, a, a_end, b, b_end in group:
            lines += [(" " if kind == "equal" else "-") + line for line in old[a:a_end]]
            lines += [f"+{line}" for line in new[b:b_end] if kind != "equal"]
        hunks.append({"oldStart": group[0][1] + 1, "newStart": group[0][3] + 1, "lines": lines})
    return hunks


def text_at(path: str | Path) -> str:
    return Path(path).read_text(encoding="utf-8") if Path(path).is_file() else ""


def tests_in(output: str) -> int:
    return sum(map(int, re.findall(r"^Ran (\d+) test", output, re.MULTILINE)))


def execute(argv: list[str]) -> subprocess.CompletedProcess[str]:
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    # Bytecode would outlive an edit made in the same second.
    env |= {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONUTF8": "1", "NO_COLOR": "1"}
    return subprocess.run(argv, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
