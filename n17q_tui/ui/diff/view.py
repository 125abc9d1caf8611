"""The pane that shows one file's diff, and the keys that change how it looks."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from msgspec.structs import replace

from n17q_tui.model.change import FileChange, Hunk
from n17q_tui.model.errors import BadInput
from n17q_tui.model.events import Anchor
from n17q_tui.ui.diff.annotations import annotate
from n17q_tui.ui.diff.code import CodeRow
from n17q_tui.ui.diff.labels import generator_rows, hunk_note
from n17q_tui.ui.diff.layout import WHOLE_FILE, View, diff_rows, gutter
from n17q_tui.ui.diff.sheet import Sheet, sheet_of
from n17q_tui.ui.diff.shelf import YOURS, File, Marks, Shelf
from n17q_tui.ui.diff.stack import Stack, stack_of
from n17q_tui.ui.pane import Pane, Strips
from n17q_tui.ui.rows import BLANK, Line, Row, paragraph
from n17q_tui.ui.session import Session
from n17q_tui.ui.spans import Span

_SPLIT_FROM, _CONTEXT_STEP, _KEPT_SHEETS = 150, 10, 8


class DiffView(Pane):
    def __init__(
        self, session: Session, marks: Marks, chosen: Callable[[], Any], overrun: Callable[[int], Any]
    ) -> None:
        super().__init__(chosen=chosen, overrun=overrun)
        self._session, self._marks = session, marks
        settings = session.desk.config.ui
        self.split = {"auto": None, "unified": False, "split": True}[settings.layout]
        self.view, self.ignore_space = View(wrap=settings.wrap), False
        self.file: File | None = None
        self._ready: tuple[File, tuple[Stack, Strips]] | None = None
        self._unfolded: set[str] = set()
        self._sheets: dict[tuple[FileChange, bool], Sheet] = {}

    def open(self, shelf: Shelf, file: File, keep: bool = False) -> None:
        self.file = file
        ready = self._ready[1] if self._ready and self._ready[0] is file and not keep else None
        self.show(lambda width: self._rows(shelf, file, width), keep, ready)

    def repaint(self) -> None:
        self._ready = None
        super().repaint()

    def sheet(self, change: FileChange) -> Sheet:
        key = (change, self.ignore_space)
        if key not in self._sheets:
            if len(self._sheets) >= _KEPT_SHEETS:
                del self._sheets[next(iter(self._sheets))]
            partial = not self._session.review.run.version.complete
            try:
                self._sheets[key] = sheet_of(change, self._session.desk.objects, partial, self.ignore_space)
            except BadInput as error:
                return Sheet(change.path, (), (), (), [str(error)])
        return self._sheets[key]

    @property
    def hunks(self) -> Sequence[Hunk]:
        return self.sheet(self.file.change).hunks if self.file else ()

    @property
    def stack(self) -> Stack:
        return self.rows if isinstance(self.rows, Stack) else stack_of([])

    @property
    def hunk_index(self) -> int | None:
        return self.stack.hunk_at(self.cursor)

    @property
    def folded(self) -> bool:
        return self.file is not None and self._folds(self.file)

    @property
    def is_split(self) -> bool:
        return self.text_width >= _SPLIT_FROM if self.split is None else self.split

    def place(self) -> Anchor | None:
        """The lines under the cursor or in the range: the new ones, unless all were removed."""
        if self.file is None:
            return None
        codes = [row.code for row in (self.rows[n] for n in self.selection) if isinstance(row, CodeRow)]
        side: Literal["old", "new"] = "new" if any(code.sign != "-" for code in codes) else "old"
        lines = [code.old if side == "old" else code.new for code in codes if side == "old" or code.sign != "-"]
        if not lines:
            return Anchor(path=self.file.change.path)
        return Anchor(
            path=self.file.change.path, line=lines[0], end_line=lines[-1] if lines[-1] > lines[0] else None, side=side
        )

    def unfold(self) -> None:
        if self.file and self.folded:
            self._unfolded.add(self.file.change.path)
            self.rebuild()

    def restyle(self, key: str) -> None:
        view, whole = self.view, self.view.context == WHOLE_FILE
        contexts = {
            "more_context": min(view.context + _CONTEXT_STEP, WHOLE_FILE),
            "less_context": 0 if whole else max(0, view.context - _CONTEXT_STEP),
            "whole_file": 0 if whole else WHOLE_FILE,
        }
        if key == "split":
            self.split = not self.is_split
        elif key == "whitespace":
            self.ignore_space = not self.ignore_space
        elif key == "wrap":
            self.view, self.sideways = replace(view, wrap=not view.wrap), 0
        else:
            self.view = replace(view, context=contexts[key])
        self.rebuild()

    def go_to_line(self, side: str, line: int, expand: bool = True) -> None:
        self.unfold()
        if not self.stack.showing(side, line) and expand and self.view.context != WHOLE_FILE:
            self.restyle("whole_file")
        if shown := self.stack.showing(side, line):
            self.go(shown[0], lead=6)

    def go_to_hunk(self, hunk: int) -> None:
        self.go(self.stack.first_change(hunk), lead=5)

    def prepare(self, shelf: Shelf, file: File) -> None:
        """Diff, colour and paint a file's first screenful before it is asked for."""
        if not self.sideways:
            self._ready = file, (self._rows(shelf, file, self.text_width), {})
            for strip in self.paint(self._ready[1][0], 0, range(0), self._ready[1][1], self.size):
                strip.render(self.app.console)

    def _folds(self, file: File) -> bool:
        return file.group == "generated" and file.change.path not in self._unfolded

    def _rows(self, shelf: Shelf, file: File, width: int) -> Stack:
        review, change = self._session.review, file.change
        if self._folds(file):
            said = f"Generated, so folded. {self._session.app.key_for('follow')} shows its exact diff."
            folded: list[Line] = [BLANK, *paragraph(said, width, "dim"), *generator_rows(review, change, width)]
            return annotate(stack_of(folded), review, change.path, width, 0, ())
        sheet, ours = self.sheet(change), file.group != YOURS

        def aside(index: int) -> list[Span]:
            done = [("✓ reviewed", "good")] if ours and self._marks.of_hunks(change, sheet.hunks)[index] else []
            whole = ours and shelf.comparison is None
            note = hunk_note(review, self._session.desk.objects, change, sheet.hunks[index]) if whole else []
            return [*done, *[(" · ", "dim")] * bool(done and note), *note]

        # A file that is all new or all gone has only one side to show.
        view = replace(self.view, split=self.is_split and len(sheet.columns) > 1)
        rows = diff_rows(sheet, width, view, shelf.moves if ours else None, aside)
        if self.ignore_space:
            rows.insert({-1: [Row([("◆ Changes of whitespace are hidden", "warn")])]})
        if not ours:
            return rows
        sides = shelf.current_sides(review.run.version)
        return annotate(rows, review, change.path, width, gutter(sheet, view), sides)
