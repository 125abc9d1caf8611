import pytest

from n17q_tui.actions.deciding import approve, reject
from n17q_tui.actions.desk import open_desk
from n17q_tui.actions.opening import open_source
from n17q_tui.actions.reviewing import review
from n17q_tui.git.command import run_git
from n17q_tui.model.errors import Refused


def test_approval_binds_the_version_that_was_seen(tmp_path):
    run_git(["init", "-b", "main", "repo"], cwd=tmp_path)
    desk = open_desk(tmp_path / "repo")
    (desk.cwd / "a.md").write_text("one\n")
    run_id = open_source(desk, ".")
    seen = approve(desk, run_id, acknowledge=True)
    assert seen.state == "approved"
    (desk.cwd / "a.md").write_text("two\n")
    assert review(desk, open_source(desk, ".")).state == "draft"
    with pytest.raises(Refused, match="version changed"):
        approve(desk, run_id, acknowledge=True, seen=seen)
    assert reject(desk, run_id, "Not needed").state == "rejected"
    desk.close()
