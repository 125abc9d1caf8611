import shutil
import sqlite3

import pytest

from n17q_tui.model.change import Entry
from n17q_tui.model.errors import BadInput
from n17q_tui.model.events import Command, Message, Origin, Prompt, Step, Version
from n17q_tui.store.sealing import chained


def start(project, desk):
    tree = project.git("rev-parse", "HEAD^{tree}")
    events = [Origin(source="log"), Prompt(text="Do it"), Version(base_tree=tree, final_tree=tree)]
    desk.store.create("abc", "source", events)
    return tree


def test_a_result_that_arrives_later_amends_its_event_and_keeps_the_id(project):
    desk = project.desk()
    start(project, desk)
    desk.store.append("abc", [Step(Command(key="call", command="ls"), b"asked"), Message(key="m", text="Hi")])
    answered = Step(Command(key="call", command="ls", outcome="succeeded"), b"asked, answered")
    assert len(desk.store.append("abc", [answered])) == 1
    assert desk.store.append("abc", [answered]) == []
    run = desk.store.run("abc")
    assert [event.id for event in run.events] == [1, 2, 3, 4, 5]
    assert run.event(4).outcome == "succeeded"
    assert desk.store.raw("abc", run.event(4)) == b"asked, answered"
    assert len(desk.store.run("abc", ledger_only=True).events) == 3


def test_rows_are_hash_chained(project):
    desk = project.desk()
    start(project, desk)
    desk.store.append("abc", [Step(Message(text="Hi"), b"raw")])
    digest = b""
    rows = sqlite3.connect(desk.folder.database).execute(
        "SELECT body, raw, digest FROM event ORDER BY position"
    )
    for body, raw, stored in rows:
        digest = chained(digest, body, raw)
        assert stored == digest
    assert digest


def test_a_failed_transaction_writes_nothing(project):
    desk = project.desk()
    start(project, desk)
    with pytest.raises(RuntimeError), desk.store.writing():
        desk.store.append("abc", [Message(text="Hi")])
        raise RuntimeError
    assert desk.store.length("abc") == 3


def test_lone_surrogates_are_spelt_out(project):
    desk = project.desk()
    start(project, desk)
    desk.store.append("abc", [Message(text="a\ud83d")])
    assert desk.store.run("abc").last(Message).text == "a\\ud83d"


def test_trees_outlive_the_repository_objects(project):
    desk = project.desk()
    tree = start(project, desk)
    blob = project.git("rev-parse", "HEAD:README.md")
    shutil.rmtree(project.root / ".git/objects")
    (project.root / ".git/objects").mkdir()
    objects = project.desk().objects
    assert objects.entry(tree, "README.md") == Entry(blob)
    assert objects.content(Entry(blob)) == b"# App\n"


def test_the_store_is_private(project):
    desk = project.desk()
    start(project, desk)
    assert desk.folder.path.stat().st_mode & 0o777 == 0o700


def test_a_newer_store_is_refused_by_name(project):
    desk = project.desk()
    start(project, desk)
    sqlite3.connect(desk.folder.database).execute("PRAGMA user_version = 99")
    with pytest.raises(BadInput, match="format 99"):
        project.desk().store.ids()


def test_a_damaged_database_is_named(project):
    desk = project.desk()
    desk.folder.create()
    desk.folder.database.write_text("not a database, but long enough to have a header " * 9)
    with pytest.raises(BadInput, match="not a database"):
        desk.store.ids()
