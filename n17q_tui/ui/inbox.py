"""The inbox: every stored run, newest first."""

import os
import time
from collections.abc import Callable, Sequence

from textual.app import ComposeResult

from n17q_tui.actions.listing import kept_rows, summarise
from n17q_tui.actions.opening import Opening, first_look, look_at
from n17q_tui.model.review import Summary
from n17q_tui.model.text import plural
from n17q_tui.model.wording import age
from n17q_tui.ui.canvas import Bar, app_of
from n17q_tui.ui.keys import bindings
from n17q_tui.ui.pane import Pane
from n17q_tui.ui.rows import BLANK, LazyRows, Line, Row, paragraph
from n17q_tui.ui.searching import SearchableScreen
from n17q_tui.ui.spans import Span, fit

_POLL = 2.0
_VERDICTS = {"blocked": ("✗ blocked", "block"), "attention": ("! attention", "warn"), "clear": ("· clear", "dim")}
_STATES = {
    "running": ("◐ running", "accent"),
    "approved": ("✓ approved", "good"),
    "accepted": ("✓ accepted", "dim"),
    "rejected": ("− rejected", "dim"),
}
_FILTERS: dict[str, Callable[[Summary], bool]] = {
    "All runs": lambda row: True,
    "Undecided": lambda row: row.state in ("draft", "approved", "running"),
    "Blocked, or needing attention": lambda row: row.state == "draft" and row.verdict != "clear",
    "Accepted": lambda row: row.state == "accepted",
    "Rejected": lambda row: row.state == "rejected",
}


class Inbox(SearchableScreen):
    BINDINGS = bindings("filter open_source new_run back")

    def __init__(self, tab: str = "overview") -> None:
        super().__init__()
        self._tab, self._filter, self._busy, self._loading = tab, ("All runs", _FILTERS["All runs"]), "", False
        self._runs: dict[str, Summary | None] | None = None
        self._title, self._footer, self._list = Bar("panel"), Bar("panel"), Pane(chosen=self._open_run)

    def compose(self) -> ComposeResult:
        yield from (self._title, Bar(), self._list, self._footer)

    def on_mount(self) -> None:
        self._show()
        self.set_interval(_POLL, self._load)

    def on_screen_resume(self) -> None:
        self._load()

    def on_resize(self) -> None:
        self._show_bars()

    def _load(self) -> None:
        app = app_of(self)
        if self._loading or not self.is_active:
            return
        self._loading = True

        def load() -> dict[str, Summary | None]:
            runs, outdated = kept_rows(app.desk)
            for run_id in outdated:
                app.call_later(self._take, dict(runs))
                app.pace()
                runs[run_id] = summarise(app.desk, run_id)
            return runs

        def loaded(runs: dict[str, Summary | None]) -> None:
            self._loading = False
            self._take(runs)

        app.background(load, loaded)

    def _take(self, runs: dict[str, Summary | None]) -> None:
        if runs != self._runs:
            self._runs = runs
            self._show()

    def _show(self) -> None:
        self._list.cursor_shown = bool(self._runs)
        self._list.show(self._rows, keep=True)
        self._show_bars()

    def _show_bars(self) -> None:
        desk, runs = app_of(self).desk, self._runs or {}
        undecided = sum(_FILTERS["Undecided"](row) for row in runs.values() if row)
        count = f"{plural(len(runs), 'run')} · {undecided:,} undecided " if runs else ""
        place = desk.repository.root.name if desk.repository else "no repository here"
        narrowed = [(f"  {self._filter[0]}", "accent")] if self._filter[0] != "All runs" else []
        self._title.show([(" n17q ", "strong"), (f" {place}", "dim"), *narrowed], [(count, "dim")])
        keys = ["follow", "search", "filter", "open_source", "new_run", "quit", "help"]
        self._footer.show_keys(keys if runs else keys[3:], self.size.width, [(self._busy, "accent")])

    def _rows(self, width: int) -> Sequence[Line]:
        if self._runs is None:
            return [Row([("Reading the store…", "dim")], stop=False)]
        if not self._runs:
            return _welcome(width, app_of(self).key_for("open_source"))
        now = time.time()
        rows = [row or Summary(id=run_id, title=run_id) for run_id, row in self._runs.items()]
        if shown := list(filter(self._filter[1], rows)):
            return LazyRows(shown, lambda row: _row(row, width, now))
        return [Row([(f"No run matches. {app_of(self).key_for('back')} shows them all.", "dim")], stop=False)]

    def _open_run(self) -> None:
        if self._list.row and isinstance(run_id := self._list.row.key, str):
            self._open(lambda: look_at(app_of(self).desk, run_id))

    def _open(self, look: Callable[[], Opening]) -> None:
        from n17q_tui.ui.run_screen import RunScreen

        def done(result: Opening | Exception) -> None:
            self._busy = ""
            self._show_bars()
            if isinstance(result, Exception):
                app_of(self).explain(result)
            else:
                self.app.push_screen(RunScreen(result, self._tab))

        if not self._busy:
            self._busy = "Opening… "
            self._show_bars()
            app_of(self).background(look, done, done)

    def action_back(self) -> None:
        if self.clear():
            return
        if self._filter[0] != "All runs":
            self._filter = ("All runs", _FILTERS["All runs"])
            self._show()

    def action_filter(self) -> None:
        from n17q_tui.ui.dialogs.picker import pick

        def of_agent(name: str) -> Callable[[Summary], bool]:
            return lambda row: name == (row.agent or row.source)

        agents = sorted({row.agent or row.source or "" for row in (self._runs or {}).values() if row})
        filters = _FILTERS | {f"From {agent}": of_agent(agent) for agent in agents}

        def narrow(name: str) -> None:
            self._filter = (name, filters[name])
            self._show()

        pick(self.app, "Show", [(name, name) for name in filters], narrow)

    def action_open_source(self) -> None:
        from n17q_tui.ui.dialogs.line import LineEntry

        def open_(source: str | None) -> None:
            if source:
                typed = os.path.expanduser(source.strip())  # noqa: PTH111 - a source need not be a path
                self._open(lambda: first_look(app_of(self).desk, typed))

        self.app.push_screen(LineEntry("Open", "a log, a patch, TARGET..BRANCH, or . for the working tree"), open_)

    def action_new_run(self) -> None:
        from n17q_tui.actions.running import start_run
        from n17q_tui.ui.agent_flows import with_agent
        from n17q_tui.ui.dialogs.dialog import Question

        app = app_of(self)

        def ask(agent: str) -> None:
            def start(task: str | None) -> None:
                if task:
                    self._open(lambda: look_at(app.desk, start_run(app.desk, agent, task).run_id))

            about = f"{agent} works in a copy of this checkout, not sandboxed. Your own files stay as they are."
            app.push_screen(Question("New run", lambda width: paragraph(about, width), "start", "The task"), start)

        with_agent(app, ask)


def _row(row: Summary, width: int, now: float) -> Row:
    mark, role = _STATES.get(row.state) or _VERDICTS.get(row.verdict or "", ("…", "dim"))
    closed = row.state in ("accepted", "rejected")
    facts: list[Span] = [*fit([(row.agent or row.source or "", "dim")], 11)]
    if width > 100:
        comments = plural(row.comments, "comment") if row.comments else ""
        facts = [(f"{comments:>12}  {plural(row.files, 'file'):>11}  ", "dim"), *facts, (f"  {row.id[:7]}", "dim")]
    left = [(f"{mark:<13}", role), (row.title, "dim" if closed else "")]
    right = [(" ", ""), *facts, (f"{age(row.updated, now):>9}", "dim")]
    return Row(left, right, key=row.id, content=f"{row.id} {row.title} {row.agent or ''}")


def _welcome(width: int, open_key: str) -> list[Line]:
    sources = {
        ".": "the working tree, with its untracked files",
        "main..topic": "a branch, from its merge base",
        "run.jsonl": "a Claude Code log or a Codex rollout",
        "fix.patch": "a patch",
    }
    rows: list[Line] = [Row([("No runs yet.", "strong")]), BLANK]
    rows += [*paragraph(f"Press {open_key}, or start n17q with a source:", width), BLANK]
    for source, meaning in sources.items():
        rows += paragraph(meaning, width, "dim", [(f"  n17q {source:<14}", "accent")])
    return [*rows, BLANK, *paragraph("n17q demo shows five sample runs.", width)]
