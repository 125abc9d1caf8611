"""The scripted agent. Given a scenario's name it plays that; given none, it answers any prompt."""

import os
import sys
from pathlib import Path

from scripted.improvising import REVISING, improvise
from scripted.scenarios import SCENARIOS
from scripted.session import Session


def main(scenario: str = "") -> None:
    prompt = sys.stdin.buffer.read().decode(errors="replace")
    # A recording waits longer than n17q does between checkpoints, so that most edits get their own.
    agent = Session(Path(os.environ["N17Q_LOG"]), pause=0.6 if scenario else 0.25)
    agent.hear(prompt)
    if not scenario:
        improvise(agent, prompt)
    elif prompt.startswith(REVISING):
        SCENARIOS[scenario].revision(agent)
    else:
        SCENARIOS[scenario].attempt(agent)


if __name__ == "__main__":
    main(*sys.argv[1:])
