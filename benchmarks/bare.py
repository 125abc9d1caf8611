"""The least that a Textual app can be."""

from textual.app import App, ComposeResult
from textual.widgets import Static


class Bare(App[None]):
    def compose(self) -> ComposeResult:
        yield Static("MARK_0000")


Bare().run()
