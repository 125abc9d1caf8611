import unittest
from decimal import Decimal

from invoicing.money import display, parse, split


class MoneyTest(unittest.TestCase):
    def test_parses_thousands(self):
        self.assertEqual(parse("1,250.00"), Decimal(1250))

    def test_refuses_words(self):
        with self.assertRaises(ValueError):
            parse("twelve")

    def test_negative_amounts_stand_in_brackets(self):
        self.assertEqual(display(Decimal(-1250)), "(1,250.00)")

    def test_instalments_add_up(self):
        self.assertEqual(sum(split(Decimal(100), 3)), Decimal(100))
