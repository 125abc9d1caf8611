"""Starting an agent on a task, a revision or a checkpoint."""

import contextlib
import math
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from n17q_tui.actions.desk import Desk
from n17q_tui.actions.reviewing import glance, load_run
from n17q_tui.git.snapshot import snapshot
from n17q_tui.git.workspace import Workspace
from n17q_tui.harness.briefing import has_feedback, resume_obstacle, revise_obstacle, revision_prompt, task_of
from n17q_tui.harness.liveness import claim, is_running
from n17q_tui.harness.segment import PLACEHOLDER, segment_folder
from n17q_tui.model.change import EMPTY_TREE, bytes_of
from n17q_tui.model.errors import BadInput, Refused
from n17q_tui.model.events import Checkpoint, Event, Exit, Launch, Notice, Origin, Prompt, Scope, Version
from n17q_tui.model.run import Run
from n17q_tui.store.folder import new_run_id


@dataclass(frozen=True)
class Job:
    run_id: str
    supervisor: subprocess.Popen[bytes]


def agent_names(desk: Desk) -> list[str]:
    return list(desk.config.agents)


def start_run(desk: Desk, agent: str, task: str, scope: Sequence[str] = ()) -> Job:
    _command(desk, agent)
    if not task.strip():
        raise BadInput("The task is empty.")
    repository = desk.need_repository("Starting a run")
    base, seen = repository.commit("HEAD"), snapshot(repository, desk.objects)
    base_tree = repository.tree(base) if base else EMPTY_TREE
    origin = Origin(
        source="workspace", agent=agent, repository=str(repository.common_dir), target=repository.branch() or base
    )
    version = Version(
        key=PLACEHOLDER, cause="agent", base_commit=base, base_tree=base_tree, final_tree=seen.tree,
        overlay_tree=seen.tree if seen.tree != base_tree else None, gaps=seen.left_out,
    )  # fmt: skip
    scopes = [Scope(globs=tuple(scope))] if scope else []
    return _launch(desk, Run(new_run_id(), [origin, version]), agent, task, [Prompt(text=task), *scopes])


def start_revision(desk: Desk, run_id: str, agent: str, note: str = "") -> Job:
    review = glance(desk, load_run(desk, run_id))
    if obstacle := revise_obstacle(review):
        raise Refused(obstacle)
    _command(desk, agent)
    if not has_feedback(review, note):
        raise Refused("There is nothing to revise: the run has no open comment.")
    text, keys = revision_prompt(review, note), tuple(thread.comment.key for thread in review.open_threads)
    return _launch(desk, review.run, agent, text, [Prompt(text=text, purpose="revision", comments=keys)])


def start_resumption(desk: Desk, run_id: str, checkpoint_id: str, agent: str, note: str = "") -> Job:
    run = load_run(desk, run_id)
    waypoint = next((waypoint for waypoint in run.waypoints if waypoint.id == checkpoint_id), None)
    if waypoint is None:
        raise BadInput(f"Run {run_id} has no checkpoint {checkpoint_id}.")
    if obstacle := resume_obstacle(glance(desk, run), waypoint):
        raise Refused(obstacle)
    text = f"Continue this task from the work in this folder.\n\n{task_of(run)}\n\n{note}".strip()
    if waypoint.tree == run.version.final_tree:
        return _launch(desk, run, agent, text, [Prompt(text=text, purpose="resumption")])
    origin = replace(run.origin, key="", at=None, source="workspace", agent=agent)
    fork = Run(new_run_id(), [origin, run.version.successor("agent", key=PLACEHOLDER, final_tree=waypoint.tree)])
    opening = [
        Prompt(text=task_of(run), title=run.title),
        *(replace(scope, key="") for scope in run.all(Scope)),
        Notice(topic="fork", text=f"Resumed from checkpoint {checkpoint_id} of run {run_id}."),
    ]
    job = _launch(desk, fork, agent, text, opening)
    desk.store.append(run_id, [Notice(topic="fork", text=f"Checkpoint {checkpoint_id} was resumed as run {fork.id}.")])
    return job


def wait(desk: Desk, job: Job) -> None:
    """On the main thread only. Ctrl-C or SIGTERM cancels the segment, and its work is kept."""
    stops = (signal.SIGINT, signal.SIGTERM)
    before = {stop: signal.signal(stop, lambda *_: cancel(desk, job.run_id)) for stop in stops}
    try:
        job.supervisor.wait()
    finally:
        for stop, handler in before.items():
            signal.signal(stop, handler)


def cancel(desk: Desk, run_id: str) -> None:
    if is_running(desk.folder, run_id):
        with contextlib.suppress(FileNotFoundError):
            (segment_folder(desk.folder, run_id) / "cancel").touch()


def _command(desk: Desk, agent: str) -> tuple[str, ...]:
    if agent not in desk.config.agents:
        raise BadInput(f"There is no agent named {agent}. Add [agents.{agent}] to {desk.config_path}.")
    program, *arguments = desk.config.agents[agent].command
    found = shutil.which(desk.cwd / Path(program).expanduser() if "/" in program else program)
    if found is None:
        raise BadInput(f"The agent {agent} needs the program {program}, which was not found.")
    return (str(Path(found).absolute()), *arguments)


def _launch(desk: Desk, run: Run, agent: str, prompt: str, opening: Sequence[Event]) -> Job:
    command, version, tree = _command(desk, agent), run.version, run.version.final_tree
    seconds = (desk.config.budget.wall_seconds or math.inf) - sum(end.duration or 0 for end in run.all(Exit))
    if seconds <= 0:
        raise Refused(f"This run has used its time. Raise wall_seconds in {desk.config_path} to go on.")
    store = desk.store
    with claim(desk.folder, run.id) as lock:
        workspace = Workspace(segment_folder(desk.folder, run.id), desk.objects)
        shutil.rmtree(workspace.folder, ignore_errors=True)
        workspace.create(f"n17q/{run.id}", version.base_tree, version.base_commit, tree, desk.repository)
        (workspace.folder / "prompt").write_bytes(bytes_of(prompt))
        launch = Launch(agent=agent, command=command, workspace=str(workspace.root), tree=tree)
        events = [*opening, launch, *([] if run.all(Checkpoint) else [Checkpoint(tree=tree, label="start")])]
        if store.ids(run.id):
            store.append(run.id, events)
        else:
            store.create(run.id, f"workspace:{run.id}", [*run.events, *events])
        module = [sys.executable, "-P", "-m", "n17q_tui.harness.supervisor"]
        supervisor = subprocess.Popen(
            [*module, desk.folder.path, run.id, str(seconds), *command],
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
            start_new_session=True, pass_fds=[lock.fileno()],
        )  # fmt: skip
    return Job(run.id, supervisor)
