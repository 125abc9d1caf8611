"""The installed command in a real pseudo-terminal."""

import contextlib
import fcntl
import os
import select
import subprocess
import termios
import time

import pyte


class Terminal:
    def __init__(self, command, cwd, columns=100, rows=30):
        self.screen = pyte.Screen(columns, rows)
        self.stream = pyte.ByteStream(self.screen)
        self.fd, child = os.openpty()
        termios.tcsetwinsize(child, (rows, columns))
        self.process = subprocess.Popen(
            command, cwd=cwd, stdin=child, stdout=child, stderr=child, env={**os.environ, "TERM": "xterm-256color"},
            start_new_session=True, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )  # fmt: skip
        os.close(child)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.fd)

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def send(self, keys, expect):
        """Type, then wait for the text to show."""
        os.write(self.fd, keys.encode())
        self._read_until(lambda: expect in self.text)

    def quit(self):
        os.write(self.fd, b"q")
        self._read_until(lambda: self.process.poll() is not None)
        return self.process.returncode

    def _read_until(self, done):
        deadline = time.monotonic() + 40
        while not done():
            assert time.monotonic() < deadline, self.text
            if select.select([self.fd], [], [], 0.05)[0]:
                with contextlib.suppress(OSError):
                    self.stream.feed(os.read(self.fd, 65536))
