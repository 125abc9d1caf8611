import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from n17q_tui.git.objects import Objects
from n17q_tui.model.errors import BadInput
from n17q_tui.model.events import Command, Denial, Edit, Message, Prompt, Tool
from n17q_tui.sources.logs import is_log, read_log, records
from n17q_tui.sources.rebuild import rebuild
from tests.support.logs import ClaudeLog, CodexLog

PATCH = "*** Begin Patch\n*** Add File: a.txt\n+hi\n*** End Patch"
APPLIED = json.dumps({"output": "Success. Updated the following files:", "metadata": {"exit_code": 0}})


@pytest.fixture
def events(tmp_path):
    def read(log, kind=None):
        (conversation,) = read_log(log.save(tmp_path / "log.jsonl"))
        return [step.event for step in conversation.steps if kind in (None, type(step.event))]

    return read


def claude():
    hunk = {"oldStart": 7, "newStart": 7, "lines": [" x", "-é", "+b"]}
    log = ClaudeLog().prompt("Fix it").edit("a.py", "é", "b", hunks=[hunk]).write("b.py", "new\n")
    return log.edit("c.py", "1", "2", "1\n").run("pytest", "1 failed", 1).deny("rm -r x").say("Done")


def codex():
    log = CodexLog().prompt("Fix it").patch("*** Update File: a.py\n@@\n x\n-é\n+b\n*** Add File: b.py\n+new\n")
    log.event(
        "patch_apply_end", success=True, changes={"c.py": {"type": "update", "unified_diff": "@@ -1 +1 @@\n-1\n+2\n"}}
    )
    return log.run("pytest", "1 failed", 1).deny("rm -r x").say("Done")


@pytest.mark.parametrize("make", [claude, codex])
def test_a_log_reads_as_semantic_events(events, make):
    assert events(make())[0].text == "Fix it"
    assert [edit.path for edit in events(make(), Edit)] == ["a.py", "b.py", "c.py"]
    assert [(c.command, c.exit_code, c.output) for c in events(make(), Command)] == [("pytest", 1, "1 failed")]
    assert [denial.action for denial in events(make(), Denial)] == ["rm -r x"]
    assert [message.text for message in events(make(), Message)] == ["Done"]


@pytest.mark.parametrize("make", [claude, codex])
def test_keys_hold_as_a_log_grows(events, make):
    before, after = events(make()), events(make().prompt("Fix it").say("Done"))
    assert after[: len(before)] == before
    assert len({event.key for event in after}) == len(before) + 2


@pytest.mark.parametrize("make", [claude, codex])
@pytest.mark.parametrize(
    ("damage", "skipped"),
    [
        (lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"), False),
        (lambda data: data.replace(b"\n", b"\n\0\0\0"), False),
        (lambda data: data.replace(b"\n", b"", 3), False),
        (lambda data: data.replace(b'"timestamp"', b'"x":"\\ud83d","timestamp"'), False),
        (lambda data: data.replace(b"\n", b"\r"), False),
        (lambda data: data + data[:40], True),
        (lambda data: data.replace(b"\n", b"\n" + data[:30], 1), True),
    ],
)
def test_damage_loses_no_whole_record(tmp_path, events, make, damage, skipped):
    (tmp_path / "damaged").write_bytes(damage(make().data()))
    (conversation,) = read_log(tmp_path / "damaged")
    assert [step.event for step in conversation.steps] == events(make())
    assert bool(conversation.gaps) == skipped


def test_only_typed_prompts_start_segments(events):
    log = ClaudeLog().record("user", "Caveat", isMeta=True).prompt("<command-name>/model</command-name>")
    log.prompt("<local-command-stdout>Set</local-command-stdout>").prompt("First").say("Yes")
    log.record("user", "So far", isCompactSummary=True).prompt("[Request interrupted by user]")
    log.prompt("<command-name>/fix</command-name><command-args>12</command-args>").say("Fixing")
    assert [prompt.text for prompt in events(log, Prompt)] == ["First", "/fix 12"]


def test_windows_paths_and_writes_outside(events):
    log = ClaudeLog(cwd="D:\\app").prompt("Go")
    for path in ("d:\\App\\src\\a.py", "C:\\other\\b.py", "..\\c.py"):
        log.call("Write", {"file_path": path, "content": "x"})
    seen = [(edit.path, edit.outside) for edit in events(log, Edit)]
    assert seen == [("src/a.py", False), ("C:/other/b.py", True), ("D:/c.py", True)]


def test_a_background_command_has_no_outcome_until_it_is_polled(events):
    log = ClaudeLog().prompt("Go").call("Bash", {"command": "pytest"}, details={"backgroundTaskId": "b1"})
    assert events(log, Command)[0].outcome == "unknown"
    log.call("TaskOutput", {}, details={"task": {"task_id": "b1", "output": "1 failed", "exitCode": 1}})
    assert events(log, Command)[0].outcome == "failed"


def test_claude_subagents_go_under_their_step(tmp_path, events):
    child = ClaudeLog(session="child").prompt("Look").run("ls")
    for record in child.records:
        record.update(isSidechain=True, agentId="a1")
    child.save(tmp_path / "log/subagents/agent-a1.jsonl")
    log = ClaudeLog().prompt("Go").call("Agent", {"prompt": "Look"}, details={"agentId": "a1"})
    assert events(log, Command)[0].parent == events(log, Tool)[0].key
    assert len(events(log, Prompt)) == len(read_log(tmp_path)) == 1


def test_codex_subagents_go_under_their_step_without_the_replay(tmp_path, events):
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "session-1"}}}
    child = CodexLog(session="child", header={"source": source, "subagent_history_start_ordinal": 3})
    for ordinal, record in enumerate(child.run("replayed").run("ls").records):
        record["ordinal"] = ordinal
    child.save(tmp_path / "rollout-child.jsonl")
    log = CodexLog().prompt("Go").call("spawn_agent", {"message": "Look"}, '{"agent_id":"child"}')
    assert [(c.command, c.parent) for c in events(log, Command)] == [("ls", events(log, Tool)[0].key)]


def test_the_oldest_rollouts(events):
    log = CodexLog().item("message", role="user", content="<environment_context><cwd>/app</cwd>")
    log.item("message", role="user", content="Go")
    log.call("shell", {"command": ["bash", "-lc", "make"]}, '{"output":"no","metadata":{"exit_code":2}}')
    header = {"id": "1", "timestamp": "2025-08-01T00:00:00Z", "instructions": None}
    log.records = [header, {"record_type": "state"}, *(record["payload"] for record in log.records[1:])]
    assert [prompt.text for prompt in events(log, Prompt)] == ["Go"]
    assert [(c.command, c.exit_code, c.cwd) for c in events(log, Command)] == [("make", 2, "/app")]


@pytest.mark.parametrize(
    ("name", "arguments", "output"),
    [
        ("apply_patch", {"input": PATCH}, APPLIED),
        ("shell", {"command": ["apply_patch", PATCH]}, APPLIED),
        ("shell", {"command": ["bash", "-lc", f"apply_patch <<'EOF'\n{PATCH}\nEOF\n"]}, APPLIED),
        ("exec", f"const p = {json.dumps(PATCH)}; await tools.apply_patch(p)", "Script completed\nOutput:\n"),
    ],
)
def test_every_way_to_send_a_patch(events, name, arguments, output):
    log = CodexLog().call(name, arguments, output)
    assert [(e.path, e.action, e.outcome) for e in events(log, Edit)] == [("a.txt", "create", "succeeded")]
    assert not events(log, Command)


def test_a_failed_patch_is_a_failed_edit(events):
    log = CodexLog().patch("*** Delete File: a\n", "apply_patch verification failed: no such file")
    assert [edit.outcome for edit in events(log, Edit)] == ["failed"]


def test_a_long_command_ends_in_a_later_poll(events):
    log = CodexLog().call("exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\na\n")
    log.call("write_stdin", {"session_id": 7, "chars": ""}, "Process exited with code 3\nOutput:\nb\n")
    assert [(c.exit_code, c.output) for c in events(log, Command)] == [(3, "a\nb\n")]


def test_a_scripted_command_and_its_item_are_one(events):
    log = CodexLog().call("exec", "await tools.exec_command({cmd: 'make \\'a\\''})", "Script completed\nOutput:\n")
    assert [(c.command, c.outcome) for c in events(log, Command)] == [("make 'a'", "unknown")]
    item = {"type": "CommandExecution", "id": "other", "command": ["zsh", "-lc", "make 'a'"], "exit_code": 1}
    log.event("item_completed", item=item)
    log.records[-2:] = reversed(log.records[-2:])
    assert [c.outcome for c in events(log, Command)] == ["failed"]


def test_other_files_and_overlong_lines_are_refused(tmp_path, monkeypatch):
    (tmp_path / "other.jsonl").write_text('{"type": "user"}\n')
    assert not is_log(tmp_path / "other.jsonl")
    with pytest.raises(BadInput, match="holds no"):
        read_log(tmp_path)
    monkeypatch.setattr(records, "LINE_LIMIT", 1000)
    with pytest.raises(BadInput, match="the limit"):
        read_log(claude().say("x" * 2000).save(tmp_path / "long.jsonl"))


def fields(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from fields(value[key])


ODD = st.sampled_from([None, True, -1, 10**30, 1.5, "", "\0", "../..", ".git/x", "\ud800", [], [[]], {}, {"a": 1}])


@given(st.sampled_from([claude, codex]), st.data())
def test_no_damaged_log_gives_a_traceback(tmp_path_factory, make, data):
    folder, log = tmp_path_factory.mktemp("log"), make()
    for holder, key in data.draw(st.lists(st.sampled_from(list(fields(log.records))), max_size=25)):
        holder[key] = data.draw(ODD)
    whole, cut = log.data(), data.draw(st.integers(0, 4000))
    (folder / "log").write_bytes(whole[:cut] + data.draw(st.binary(max_size=4)) + whole[cut + 2 :])
    if is_log(folder / "log"):
        steps = rebuild(read_log(folder / "log")[0], Objects(folder / "objects")).steps
        assert isinstance(steps[0].event, Prompt)
        assert len({step.event.key for step in steps}) == len(steps)
