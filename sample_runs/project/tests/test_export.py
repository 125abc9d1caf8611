import unittest
from decimal import Decimal

from invoicing import Invoice, Line
from invoicing.export import to_csv


def rows(*customers):
    lines = [Line("Shelf", Decimal("100.00"))]
    invoices = [Invoice(number, name, lines) for number, name in enumerate(customers, 1)]
    return to_csv(reversed(invoices)).splitlines()


class ExportTest(unittest.TestCase):
    def test_header(self):
        self.assertEqual(rows(), ["number,customer,net,vat,total"])

    def test_ordered_by_number(self):
        self.assertEqual(rows("Bakery", "Florist")[1], "1,Bakery,100.00,21.00,121.00")
