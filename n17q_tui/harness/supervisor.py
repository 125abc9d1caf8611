"""The detached process that runs one segment. It inherits the run's lock, and holds it until it ends."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from msgspec.structs import replace

from n17q_tui.git.command import environment
from n17q_tui.git.objects import Objects
from n17q_tui.harness.segment import Recorder
from n17q_tui.model.events import Exit
from n17q_tui.store.database import Store
from n17q_tui.store.folder import StoreFolder

POLL_SECONDS = 0.5
GRACE_SECONDS = 2


def supervise(recorder: Recorder, command: list[str], seconds: float) -> Exit:
    folder, root, began = recorder.folder, recorder.workspace.root, time.monotonic()
    env = {**environment(), "N17Q_LOG": str(folder / "log.jsonl"), "PWD": str(root)}
    with (
        (folder / "prompt").open("rb") as prompt,
        (folder / "stdout").open("wb") as out,
        (folder / "stderr").open("wb") as err,
    ):
        try:
            agent = subprocess.Popen(command, cwd=root, env=env, stdin=prompt, stdout=out, stderr=err, process_group=0)
        except OSError as error:
            return Exit(outcome="failed", output=f"Cannot run {command[0]}: {error.strerror}.")
    try:
        end = _watch(agent, recorder, began + seconds)
    finally:
        for ending in (signal.SIGTERM, signal.SIGKILL):
            with contextlib.suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                os.killpg(agent.pid, ending)
                agent.wait(GRACE_SECONDS)
    return replace(end, duration=time.monotonic() - began)


def _watch(agent: subprocess.Popen[bytes], recorder: Recorder, deadline: float) -> Exit:
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            code = agent.wait(POLL_SECONDS)
            return Exit(outcome="failed" if code else "finished", exit_code=code)
        if (recorder.folder / "cancel").exists():
            return Exit(outcome="cancelled")
        if time.monotonic() > deadline:
            return Exit(outcome="timed-out")
        recorder.observe()


def main(store_path: str, run_id: str, seconds: str, *command: str) -> None:
    folder = StoreFolder(Path(store_path))
    objects = Objects(folder.objects)
    store = Store(folder, objects.hold)
    if launch := store.run(run_id, ledger_only=True).open_launch:
        recorder = Recorder(store, objects, run_id, launch)
        signal.signal(signal.SIGTERM, lambda *_: (recorder.folder / "cancel").touch())
        recorder.finish(supervise(recorder, list(command), float(seconds)))


if __name__ == "__main__":
    main(*sys.argv[1:])
