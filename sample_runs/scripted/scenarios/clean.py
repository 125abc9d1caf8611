"""A failing test, the fix, and a full pass on the final tree."""

from scripted.session import Session

TASK = "Move weekend due dates to the next Monday\n\nThe bank does not book transfers on Saturday or Sunday."

TESTS = """\
    def test_saturday_moves_to_monday(self):
        self.assertEqual(due_date(date(2025, 3, 6), "net 30"), date(2025, 4, 7))

    def test_sunday_moves_to_monday(self):
        self.assertEqual(due_date(date(2025, 3, 7), "net 30"), date(2025, 4, 7))

    def test_not_overdue_on_that_monday(self):
        self.assertEqual(days_overdue(date(2025, 3, 6), "net 30", date(2025, 4, 7)), 0)

    def test_overdue(self):
"""
HELPER = '''\
    return day.replace(day=last)


def working_day(day: date) -> date:
    """The day itself, or the Monday after a weekend."""
    while day.weekday() in WEEKEND:
        day += timedelta(days=1)
    return day
'''


def attempt(agent: Session) -> None:
    agent.read("AGENTS.md")
    agent.search("due_date")
    agent.read("invoicing/terms.py")
    agent.plan("Add tests for Saturday and Sunday", "Move the date in due_date", "Update docs/terms.md")
    _add_tests(agent)
    agent.run("python -m unittest tests.test_terms")
    agent.say("The three new tests fail, as they should before the change.")
    finish(agent)
    agent.conclude(
        "A due date on a Saturday or Sunday now moves to the next Monday, and `days_overdue` counts from there. "
        f"Public holidays are not handled. I added three tests and updated docs/terms.md. {agent.test()}"
    )


def finish(agent: Session) -> None:
    _add_tests(agent)
    terms, imports = "invoicing/terms.py", "from datetime import date, timedelta\n"
    agent.edit(terms, imports, f"{imports}\nWEEKEND = (calendar.SATURDAY, calendar.SUNDAY)\n")
    agent.edit(terms, "    return day.replace(day=last)\n", HELPER)
    agent.edit(terms, "return start + timedelta(days=days)", "return working_day(start + timedelta(days=days))")
    rule = "A date that falls on a weekend moves to the next Monday.\n"
    agent.edit("docs/terms.md", "An invoice is overdue", f"{rule}An invoice is overdue")


def _add_tests(agent: Session) -> None:
    agent.edit("tests/test_terms.py", "    def test_overdue(self):\n", TESTS)
