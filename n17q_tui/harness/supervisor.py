"""The detached process that runs one segment. It inherits the run's lock, and holds it until it ends.

If it fails, it ends the agent and leaves the rest to recovery, which records its last words.
"""

import contextlib
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from n17q_tui.git.objects import Objects
from n17q_tui.harness.processes import started
from n17q_tui.harness.segment import Recorder
from n17q_tui.model.events import Exit
from n17q_tui.store.database import Store
from n17q_tui.store.folder import StoreFolder

TICK_SECONDS = 0.25
REST = 4
"""After each look at the workspace, it is left alone for this many times as long as the look took."""


def supervise(recorder: Recorder, command: Sequence[str], seconds: float) -> Exit:
    began = time.monotonic()
    with contextlib.ExitStack() as stack:
        try:
            agent = stack.enter_context(started(command, recorder.folder))
        except OSError as error:
            return Exit(outcome="failed", output=f"Cannot run {command[0]}: {error.strerror}.")
        return replace(_watch(agent, recorder, began + seconds), duration=time.monotonic() - began)


def _watch(agent: subprocess.Popen[bytes], recorder: Recorder, deadline: float) -> Exit:
    next_look = 0.0
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            code = agent.wait(TICK_SECONDS)
            return Exit(outcome="failed" if code else "finished", exit_code=code)
        if recorder.folder.cancel.exists():
            return Exit(outcome="cancelled")
        if (now := time.monotonic()) > deadline:
            return Exit(outcome="timed-out")
        if now >= next_look:
            recorder.observe()
            next_look = now + (time.monotonic() - now) * (1 + REST) + TICK_SECONDS


def main(store_path: str, run_id: str, seconds: str, *command: str) -> None:
    folder = StoreFolder(Path(store_path))
    objects = Objects(folder.objects)
    store = Store(folder, objects.hold)
    if launch := store.run(run_id, ledger_only=True).open_launch:
        recorder = Recorder(store, objects, run_id, launch)
        signal.signal(signal.SIGTERM, lambda *_: recorder.folder.cancel.touch())
        recorder.finish(supervise(recorder, command, float(seconds)))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Exception as error:
        sys.exit(f"n17q could not go on supervising the agent. {type(error).__name__}: {error}")
