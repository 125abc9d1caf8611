import unittest
from decimal import Decimal

from invoicing import Invoice, Line


class InvoiceTest(unittest.TestCase):
    def setUp(self):
        self.invoice = Invoice(2040, "Corner Bakery")

    def test_empty_invoice(self):
        self.assertEqual(self.invoice.total, Decimal("0.00"))

    def test_mixed_rates(self):
        self.invoice.add(Line("Shelf", Decimal("50.00"), 2))
        self.invoice.add(Line("Cookbook", Decimal("20.00"), rate="reduced"))
        self.assertEqual(self.invoice.total, Decimal("142.80"))

    def test_unknown_rate(self):
        with self.assertRaises(ValueError):
            self.invoice.add(Line("Shelf", Decimal("50.00"), rate="luxury"))
