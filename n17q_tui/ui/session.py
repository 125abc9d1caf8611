"""Keeps one run's review up to date, off the app's thread."""

import contextlib
import dataclasses
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TYPE_CHECKING, Any, TypeVar

from n17q_tui.actions.desk import Desk
from n17q_tui.actions.importing import keep
from n17q_tui.actions.opening import Opening
from n17q_tui.actions.reviewing import glance, load_run, pulse
from n17q_tui.model.review import Review

if TYPE_CHECKING:
    from n17q_tui.ui.app import ReviewApp

T = TypeVar("T")


class Session:
    def __init__(self, app: "ReviewApp", opening: Opening, changed: Callable[[], Any]) -> None:
        self.app, self.review, self._changed = app, opening.review, changed
        self.busy = ""
        """What an action is doing."""
        self.fault = ""
        """Why the review could not be brought up to date."""
        self._unstored, self._run_id = opening.unstored, opening.review.run.id
        self._lock, self._writer = threading.Lock(), ThreadPoolExecutor(1)
        self.drafts: dict[str, Any] = {}
        """Comments that were begun and put aside, by their place. The store has them too, a moment later."""
        self._pulse: object = None
        self._refreshing = self._again = False

    @property
    def desk(self) -> Desk:
        return self.app.desk

    def run_id(self) -> str:
        """Stores the run first if it is new, so it is called from threads."""
        with self._lock:
            if self._unstored:
                self._run_id, self._unstored = keep(self.desk, self._unstored), None
            return self._run_id

    def refresh(self) -> None:
        """Review the run again, if it or its target has changed."""
        self._again = self._refreshing
        if not self._refreshing:
            self._refreshing = True
            self.app.background(self._review_again, self._refreshed, self._refreshed)

    def perform(
        self, doing: str, action: Callable[[Desk, str], T], then: Callable[[T], Any] | None = None, asks: bool = False
    ) -> None:
        """An action that `asks`, as for a passphrase, has the terminal to itself until it is done."""

        def work() -> tuple[T, Review]:
            result = action(self.desk, self.run_id())
            return result, glance(self.desk, load_run(self.desk, self._run_id, ledger_only=True))

        def done(outcome: tuple[T, Review] | Exception) -> None:
            self.busy = ""
            if isinstance(outcome, Exception):
                self.app.explain(outcome)
            else:
                self._take_glance(outcome[1])
                if then:
                    then(outcome[0])
            self._changed()
            self.refresh()

        self.busy = doing
        self._changed()
        with contextlib.ExitStack() as terminal:
            if asks and not self.app.is_headless:
                terminal.enter_context(self.app.suspend())
            queued = self._writer.submit(work)
            wait([queued] if asks else [])
        self.app.background(queued.result, done, done)

    def in_order(self, write: Callable[[], None]) -> None:
        """Write in the background, after every write that was asked for before."""
        queued = self._writer.submit(write)
        self.app.background(queued.result, lambda _: None)

    def _take_glance(self, seen: Review) -> None:
        """Shows a comment or a new version at once, without waiting for the analysis."""
        now = self.review
        same = (seen.run.version.key, seen.run.version.final_tree) == (now.run.version.key, now.run.version.final_tree)
        self.review = dataclasses.replace(now, threads=seen.threads, running=seen.running) if same else seen

    def _take_trace(self, seen: Review) -> None:
        if not self.review.traced and not self.busy and seen.run.events[-1].id >= self.review.run.events[-1].id:
            self.review = seen
            self._changed()

    def _review_again(self) -> Review | None:
        from n17q_tui.actions.listing import remember

        run_id = self.run_id()
        beat = pulse(self.desk, run_id, self.review.run.origin.target)
        if beat == self._pulse:
            return None
        seen = dataclasses.replace(glance(self.desk, load_run(self.desk, run_id)), traced=True)
        if not self.review.traced:
            self.app.call_later(self._take_trace, seen)
        from n17q_tui.actions.analysing import analyse

        seen = analyse(self.desk, seen, self.app.pace)
        remember(self.desk, seen, beat[0])
        if not seen.running and self.desk.store.length(run_id) != beat[0]:
            # An action has changed the run meanwhile, and showing this would hide its result for a moment.
            return self._review_again()
        self._pulse = beat
        return seen

    def _refreshed(self, outcome: Review | Exception | None) -> None:
        self._refreshing = False
        fault = str(outcome) if isinstance(outcome, Exception) else ""
        if isinstance(outcome, Review):
            self.review = outcome
        if isinstance(outcome, Review) or fault != self.fault:
            self.fault = fault
            self._changed()
        if self._again:
            self.refresh()
