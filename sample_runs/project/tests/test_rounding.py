"""The rounding that our tax returns rely on."""

import unittest
from decimal import Decimal

from invoicing.money import to_cents


class RoundingTest(unittest.TestCase):
    def test_rounds_half_up(self):
        self.assertEqual(to_cents(Decimal("2.665")), Decimal("2.67"))

    def test_refunds_round_away_from_zero(self):
        self.assertEqual(to_cents(Decimal("-2.665")), Decimal("-2.67"))

    def test_less_than_half_rounds_down(self):
        self.assertEqual(to_cents(Decimal("2.664")), Decimal("2.66"))
