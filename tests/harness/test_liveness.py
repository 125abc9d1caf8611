import subprocess

import pytest

from n17q_tui.harness.liveness import claim, is_running
from n17q_tui.model.errors import Refused
from n17q_tui.store.folder import StoreFolder


def test_a_claim_passes_to_a_child_and_ends_with_it(tmp_path):
    folder = StoreFolder(tmp_path)
    assert not is_running(folder, "a")
    with claim(folder, "a") as lock:
        child = subprocess.Popen(["cat"], stdin=subprocess.PIPE, pass_fds=[lock.fileno()])
    with child:
        assert is_running(folder, "a")
        assert not is_running(folder, "b")
        with pytest.raises(Refused):
            claim(folder, "a")
        child.kill()
    assert not is_running(folder, "a")
