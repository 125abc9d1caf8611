"""The box in which a comment is written."""

from collections.abc import Callable, Iterable
from typing import ClassVar

from msgspec import Struct
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import TextArea

from n17q_tui.model.events import CommentKind
from n17q_tui.model.text import printable
from n17q_tui.ui.canvas import app_of, hint
from n17q_tui.ui.dialogs.dialog import Dialog
from n17q_tui.ui.editor import edit_text
from n17q_tui.ui.rows import Row


class Draft(Struct, frozen=True):
    body: str = ""
    intent: CommentKind = "fix"
    replacement: str | None = None


class CommentBox(Dialog):
    # Shift-Enter does not reach a program under tmux, so a new line is Ctrl-J.
    BINDINGS: ClassVar = [
        Binding("escape", "put_aside", id="put_aside", priority=True),
        Binding("ctrl+j,shift+enter", "new_line", id="new_line", priority=True),
        Binding("ctrl+t", "kind", id="kind", priority=True),
        Binding("ctrl+g", "long", id="long", priority=True),
        Binding("tab,shift+tab", "app.focus_next"),
    ]

    def __init__(
        self,
        place: str,
        quote: str,
        can_suggest: bool,
        draft: Draft,
        drafts: dict[str, Draft],
        save: Callable[[Draft], None],
    ) -> None:
        """What is put aside unsaved waits in `drafts`, and comes back when its place is opened again."""
        lines = [Row([("│ ", "rule"), (line.expandtabs(4), "dim")]) for line in quote.splitlines()]
        super().__init__("", lambda width: lines)
        self._place, self._drafts, self._save = place, drafts, save
        self._kinds: list[CommentKind] = ["fix", "question", "suggestion"] if can_suggest else ["fix", "question"]
        draft = drafts.pop(place, draft)
        self._intent, self._lines = draft.intent if draft.intent in self._kinds else self._kinds[0], len(lines)
        self._text = _area(draft.body, "Your comment")
        self._replacement = _area(quote if draft.replacement is None else draft.replacement, "Empty removes the lines")

    def parts(self) -> Iterable[Widget]:
        return [self.body, self._text, self._replacement]

    def fit_body(self) -> None:
        self.body.styles.height = min(self._lines, 4)
        self.body.display = bool(self._lines)
        self._show_kind()

    def _show_kind(self) -> None:
        suggesting = self._replacement.display = self._intent == "suggestion"
        kinds = [(f" {kind} ", "tab" if kind == self._intent else "dim") for kind in self._kinds]
        self.heading.show([(f" {self._place}", "strong")], [*kinds, (" ", "")])
        keys = [("enter", "save", "confirm"), ("^j", "new line", "new_line"), ("^t", "kind", "kind")]
        keys += [("tab", "field", "")] * suggesting + [("^g", "editor", "long"), ("esc", "later", "put_aside")]
        self.keys.show_items([hint(*key) for key in keys])

    def _draft(self) -> Draft:
        return Draft(self._text.text, self._intent, self._replacement.text if self._intent == "suggestion" else None)

    def action_confirm(self) -> None:
        if (draft := self._draft()).body.strip() or draft.replacement is not None:
            self._save(draft)
            self.dismiss(None)

    def action_put_aside(self) -> None:
        if self._text.text.strip() or self._intent == "suggestion":
            self._drafts[self._place] = self._draft()
        self.dismiss(None)

    def action_new_line(self) -> None:
        if isinstance(self.focused, TextArea):
            self.focused.insert("\n")

    def action_kind(self) -> None:
        self._intent = self._kinds[(self._kinds.index(self._intent) + 1) % len(self._kinds)]
        self._show_kind()
        self._text.focus()

    def action_long(self) -> None:
        if isinstance(area := self.focused, TextArea):
            area.text = printable(edit_text(app_of(self), area.text))
            area.move_cursor(area.document.end)


def _area(text: str, placeholder: str) -> TextArea:
    area = TextArea(printable(text.replace("\r\n", "\n").removesuffix("\r")), placeholder=placeholder, compact=True)
    area.highlight_cursor_line = False
    area.move_cursor(area.document.end)
    return area
