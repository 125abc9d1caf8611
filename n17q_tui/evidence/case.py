"""Everything that a rule may look at."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from n17q_tui.model.change import Contents, FileChange
from n17q_tui.model.policy import Policy
from n17q_tui.model.review import Receipt, Standing
from n17q_tui.model.run import Run


@dataclass(frozen=True, kw_only=True)
class Case:
    run: Run
    changes: Sequence[FileChange]
    overlay: Sequence[FileChange]
    contents: Contents
    policy: Policy
    standing: Standing
    receipts: Sequence[Receipt]
    pace: Callable[[], None] = lambda: None
    """Long loops call it, so that they can be paused or ended."""
