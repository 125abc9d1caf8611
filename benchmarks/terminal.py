"""Times a program in a pseudo-terminal (Linux).

Output is stamped as it arrives and parsed afterwards, so that the emulator's time is not counted.
"""

import contextlib
import fcntl
import os
import random
import re
import select
import signal
import subprocess
import termios
import time
from pathlib import Path

import pyte

REPLIES = {
    rb"\x1b\[0?c": rb"\033[?62;22c",  # device attributes
    rb"\x1b\[>0?c": rb"\033[>1;10;0c",
    rb"\x1b\[>0?q": rb"\033P>|tui_timer\033\\",  # terminal name
    rb"\x1b\[5n": rb"\033[0n",  # status
    rb"\x1b\[6n": rb"\033[1;1R",  # cursor position: always home
    rb"\x1b\[\?2026\$p": rb"\033[?2026;2$y",  # synchronised output is supported
    rb"\x1b\[\?(?!2026)(\d+)\$p": rb"\033[?\1;0$y",  # other modes are not
    rb"\x1b\](10|12|4;\d+);\?(?:\x07|\x1b\\)": rb"\033]\1;rgb:dddd/dddd/dddd\033\\",  # colours
    rb"\x1b\](11|1[3-9]);\?(?:\x07|\x1b\\)": rb"\033]\1;rgb:0000/0000/0000\033\\",
}
QUERY = re.compile(b"|".join(REPLIES))
# Sequences that pyte would print or misread, and an escape sequence cut off by a read.
UNSUPPORTED = re.compile(rb"\x1b[P_].*?\x1b\\|\x1b\[[<=>][\d;]*[a-z]|\x1b\[\?[\d;]*(\$p|[mnu])", re.S)
UNFINISHED = re.compile(rb"\x1b(\[[0-?]*[ -/]*|[\]P_][^\x07\x1b]*\x1b?)?\Z")


class Session:
    """A program running in a pty, with an emulated screen."""

    def __init__(self, command: list[str], cwd: Path, env: dict[str, str], columns: int = 160, rows: int = 50) -> None:
        self.screen = pyte.Screen(columns, rows)
        self.stream = pyte.ByteStream(self.screen)
        self.fd, child = os.openpty()
        termios.tcsetwinsize(child, (rows, columns))
        env = env | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self.tail, self.peak_kb, self.closed = b"", 0, False
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command, stdin=child, stdout=child, stderr=child, cwd=cwd, env=env, start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )  # fmt: skip
        os.close(child)

    def read(self, wait: float, quiet: float, limit: float = 2.0) -> list[tuple[float, bytes]]:
        """Wait for output, then collect it until `quiet` seconds of silence, answering queries."""
        chunks: list[tuple[float, bytes]] = []
        while not self.closed and select.select([self.fd], [], [], quiet if chunks else wait)[0]:
            now, data = time.perf_counter(), b""
            with contextlib.suppress(OSError):
                data = os.read(self.fd, 1 << 16)
            self.closed, data = not data, self.tail + data
            cut = match.start() if (match := UNFINISHED.search(data)) else len(data)
            data, self.tail = data[:cut], data[cut:]
            for query in QUERY.finditer(data):
                for pattern, reply in REPLIES.items():
                    if found := re.fullmatch(pattern, query[0]):
                        os.write(self.fd, found.expand(reply))
            chunks.append((now, data))
            if now - chunks[0][0] > limit:
                break
        self.sample_memory()
        return chunks

    def feed(self, data: bytes) -> bool:
        """Apply output to the screen and say whether anything visible changed."""
        before = {y: dict(row) for y, row in self.screen.buffer.items()}
        self.screen.dirty.clear()
        self.stream.feed(UNSUPPORTED.sub(b"", data))
        return any(before.get(y, {}) != self.screen.buffer[y] for y in self.screen.dirty)

    def tree(self) -> list[int]:
        pids = [self.process.pid]
        for pid in pids:
            with contextlib.suppress(OSError):
                for children in Path(f"/proc/{pid}/task").glob("*/children"):
                    pids += map(int, children.read_text().split())
        return pids

    def sample_memory(self) -> None:
        total = 0
        for pid in self.tree():
            with contextlib.suppress(OSError, KeyError):
                status = Path(f"/proc/{pid}/status").read_text()
                sizes = dict(re.findall(r"Vm(HWM|RSS):\s+(\d+)", status))
                total += int(sizes["RSS"])
                self.peak_kb = max(self.peak_kb, total, int(sizes["HWM"]))

    def wait_for(self, marker: str, timeout: float, quiet: float) -> float | None:
        """Seconds from launch until `marker` is on the screen, or None."""
        seen = None
        while seen is None and not self.closed and time.perf_counter() - self.started < timeout:
            # A long silence is needed before parsing, which would delay later timestamps.
            for when, data in self.read(0.05, quiet):
                self.feed(data)
                if seen is None and any(marker in line for line in self.screen.display):
                    seen = round(when - self.started, 4)
        return seen

    def press(self, key: bytes, timeout: float, quiet: float) -> tuple[float, float] | None:
        """Milliseconds to the first and the last screen change after `key`, or None."""
        # Drain late output. The random pause avoids locking on to the program's frame timer.
        self.feed(b"".join(data for _, data in self.read(random.uniform(0, 0.02), quiet)))
        changes: list[float] = []
        sent = time.perf_counter()
        if not self.closed:
            os.write(self.fd, key)
        while not changes and not self.closed and (left := sent + timeout - time.perf_counter()) > 0:
            changes = [when for when, data in self.read(left, quiet) if self.feed(data)]
        return ((changes[0] - sent) * 1000, (changes[-1] - sent) * 1000) if changes else None

    def close(self) -> None:
        for pid in self.tree():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.process.wait()
        os.close(self.fd)
