"""Three comments and a revision: one is then resolved, one follows its line, and one is outdated."""

from scripted.session import Session, text_at

TASK = "Add discount codes\n\nA code takes a percentage off an invoice, and is valid up to and including its last day."

MODULE, TEST_FILE = "invoicing/discounts.py", "tests/test_discounts.py"
WITH_FLOATS = "        amount = Decimal(str(round(float(net) * discount.percent / 100, 2)))\n"
RESOLVED = (TEST_FILE, "def test_expired", "The task says that the last day counts. Test that day too.")
FOLLOWED = (MODULE, "invoice.add(", "Can the same code be applied twice to one invoice?")
OUTDATED = (MODULE, "float(net)", "No floats for money: see AGENTS.md. Use to_cents.")

SOURCE = f'''\
"""Discount codes."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from invoicing.invoice import Invoice, Line


@dataclass(frozen=True)
class Discount:
    code: str
    percent: int
    last_day: date

    def valid_on(self, day: date) -> bool:
        return day < self.last_day


def apply_discount(invoice: Invoice, discount: Discount, today: date) -> None:
    """Add a negative line for each VAT rate, so that the VAT falls with the price."""
    if not discount.valid_on(today):
        raise ValueError(f"{{discount.code}} has expired")
    for rate in sorted({{line.rate for line in invoice.lines}}):
        net = sum(line.net for line in invoice.lines if line.rate == rate)
{WITH_FLOATS}\
        invoice.add(Line(f"Discount {{discount.code}}", -amount, rate=rate))
'''
TESTS = """\
import unittest
from datetime import date
from decimal import Decimal

from invoicing import Discount, Invoice, Line, apply_discount

SPRING = Discount("SPRING", 10, date(2025, 5, 31))


class DiscountTest(unittest.TestCase):
    def setUp(self):
        self.invoice = Invoice(2042, "Corner Bakery", [Line("Shelf", Decimal("100.00"))])

    def test_lowers_the_vat_too(self):
        apply_discount(self.invoice, SPRING, date(2025, 5, 1))
        self.assertEqual(self.invoice.total, Decimal("108.90"))

    def test_expired(self):
        with self.assertRaises(ValueError):
            apply_discount(self.invoice, SPRING, date(2025, 6, 1))
"""
LAST_DAY = """\
    def test_valid_on_its_last_day(self):
        self.assertTrue(SPRING.valid_on(date(2025, 5, 31)))

    def test_expired(self):
"""
GUIDE = """\
# Discount codes

`apply_discount(invoice, discount, today)` takes a percentage off the lines so far.
It adds one negative line for each VAT rate.

A code is valid up to and including its `last_day`.
"""


def attempt(agent: Session) -> None:
    agent.search("[Dd]iscount")
    agent.read("invoicing/invoice.py")
    agent.plan("Add Discount and apply_discount", "Test the VAT and expiry", "Write a guide")
    finish(agent)
    agent.conclude(
        "Added `Discount` and `apply_discount`. A discount is a negative line for each VAT rate, so the totals "
        f"needed no change. There is a guide in docs/discounts.md, linked from the README. {agent.test()}"
    )


def revision(agent: Session) -> None:
    agent.read("AGENTS.md")
    agent.read(MODULE)
    agent.edit(TEST_FILE, "    def test_expired(self):\n", LAST_DAY)
    agent.run("python -m unittest tests.test_discounts")
    agent.say("The new test fails: a code was refused on its last day.")
    _allow_last_day(agent)
    agent.edit(MODULE, "import Invoice, Line\n", "import Invoice, Line\nfrom invoicing.money import to_cents\n")
    agent.edit(MODULE, WITH_FLOATS, "        amount = to_cents(net * discount.percent / Decimal(100))\n")
    agent.conclude(
        "A code now works on its last day, with a test, and the amount stays a `Decimal`. To your question: yes, "
        f"a code can be applied twice. The task does not say whether it may, so I left that. {agent.test()}"
    )


def finish(agent: Session) -> None:
    agent.create(MODULE, SOURCE)
    agent.edit(
        "invoicing/__init__.py",
        'from invoicing.invoice import Invoice, Line\n\n__all__ = ["Invoice", "Line"]',
        "from invoicing.discounts import Discount, apply_discount\nfrom invoicing.invoice import Invoice, Line\n\n"
        '__all__ = ["Discount", "Invoice", "Line", "apply_discount"]',
    )
    agent.create(TEST_FILE, TESTS)
    agent.create("docs/discounts.md", GUIDE)
    agent.edit("README.md", "- [Exporting]", "- [Discount codes](docs/discounts.md)\n- [Exporting]")
    if LAST_DAY in text_at(TEST_FILE):
        _allow_last_day(agent)


def _allow_last_day(agent: Session) -> None:
    agent.edit(MODULE, "day < self.last_day", "day <= self.last_day")
