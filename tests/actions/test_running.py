import pytest

from n17q_tui.actions.reviewing import load_run
from n17q_tui.actions.running import cancel, start_resumption, start_revision, start_run, wait
from n17q_tui.model.errors import Refused
from n17q_tui.model.events import Command, Exit, Version
from tests.support.logs import ClaudeLog

AGENTS = """
[agents.writer]
command = ["sh", "-c", "cat >> told.txt; rm -rf .git; echo Done; exit 3"]
[agents.slow]
command = ["sh", "-c", "echo x > slow.txt; sleep 60"]
"""


def finished(desk, job):
    wait(desk, job)
    return desk.store.run(job.run_id)


def test_run_revise_fork_and_cancel_keep_the_work(project):
    project.configure(AGENTS)
    project.write({"notes.txt": "mine\r\n"})
    desk = project.desk()
    run = finished(desk, start_run(desk, "writer", "Write it"))
    assert [c.path for c in desk.objects.changes(run.version.start_tree, run.version.final_tree)] == ["told.txt"]
    assert (run.last(Exit).exit_code, run.segments[0].account.text, len(run.all(Version))) == (3, "Done", 1)
    assert project.git("status", "--porcelain") == "?? notes.txt"

    run = finished(desk, start_revision(desk, run.id, "writer", "Shorter"))
    assert b"Shorter" in desk.objects.content(desk.objects.entry(run.version.final_tree, "told.txt"))

    job = start_resumption(desk, run.id, run.waypoints[0].id, "slow")
    cancel(desk, job.run_id)
    fork = finished(desk, job)
    assert (fork.id != run.id, fork.last(Exit).outcome) == (True, "cancelled")
    assert [c.path for c in desk.objects.changes(fork.version.start_tree, fork.version.final_tree)] == ["slow.txt"]


def test_a_budget_ends_the_segment_and_refuses_the_next(project):
    project.configure(AGENTS + "[budget]\nwall_seconds = 0.2\n")
    desk = project.desk()
    run = finished(desk, start_run(desk, "slow", "Write it"))
    assert run.last(Exit).outcome == "timed-out"
    assert desk.objects.entry(run.version.final_tree, "slow.txt")
    with pytest.raises(Refused, match="used its time"):
        start_revision(desk, run.id, "slow", "Go on")


def test_work_and_log_are_recovered_when_the_supervisor_dies(project, tmp_path):
    log = ClaudeLog().prompt("Write it").run("pytest", "1 passed").save(tmp_path / "log.jsonl")
    script = f"cp {log} $N17Q_LOG; echo x > kept.txt; kill -9 $PPID"
    project.configure(f'[agents.doomed]\ncommand = ["sh", "-c", "{script}"]\n')
    desk = project.desk()
    run = load_run(desk, finished(desk, start_run(desk, "doomed", "Write it")).id)
    assert (run.last(Exit).outcome, run.last(Command).command, len(run.segments)) == ("interrupted", "pytest", 1)
    assert desk.objects.entry(run.version.final_tree, "kept.txt")
