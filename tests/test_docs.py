import re
from pathlib import Path

import pytest

from docs.refresh import keys_page
from n17q_tui.cli.main import n17q
from n17q_tui.model.config import Config, parse_config
from n17q_tui.model.rules import RULES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_keys_page_is_current():
    assert (ROOT / "docs/keys.md").read_text() == keys_page(), "Run `make docs`."


def test_every_command_and_rule_is_documented():
    commands, rules = ((ROOT / f"docs/{page}.md").read_text() for page in ("commands", "rules"))
    assert [
        name for name, command in n17q.commands.items() if not command.hidden and f"`n17q {name}" not in commands
    ] == []
    assert [rule for rule in RULES if f"`{rule}`" not in rules] == []


def test_the_example_configuration_is_valid():
    example = re.search(r"```toml\n(.*?)```", (ROOT / "docs/configuration.md").read_text(), re.DOTALL)[1]
    assert parse_config(example.encode(), Config, "example").policy.protected


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
