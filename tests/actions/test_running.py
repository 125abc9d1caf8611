from n17q_tui.actions.running import cancel, start_resumption, start_revision, start_run, wait
from n17q_tui.model.events import Exit, Version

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
