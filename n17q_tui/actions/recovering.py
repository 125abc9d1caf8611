"""Closing a segment whose supervisor died."""

from n17q_tui.actions.desk import Desk
from n17q_tui.harness.liveness import claim
from n17q_tui.harness.segment import Recorder
from n17q_tui.model.errors import Refused
from n17q_tui.model.events import Exit
from n17q_tui.model.run import Run


def recover(desk: Desk, run: Run) -> bool:
    """Keep the workspace's tree. False if the segment is alive, or has ended meanwhile."""
    try:
        lock = claim(desk.folder, run.id)
    except Refused:
        return False
    with lock:
        launch = desk.store.run(run.id, ledger_only=True).open_launch
        if launch:
            Recorder(desk.store, desk.objects, run.id, launch).finish(Exit(outcome="interrupted"))
        return launch is not None
