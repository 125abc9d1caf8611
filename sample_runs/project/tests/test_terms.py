import unittest
from datetime import date

from invoicing.terms import days_overdue, due_date


class TermsTest(unittest.TestCase):
    def test_net(self):
        self.assertEqual(due_date(date(2025, 3, 3), "net 30"), date(2025, 4, 2))

    def test_end_of_month(self):
        self.assertEqual(due_date(date(2025, 2, 3), "eom 10"), date(2025, 3, 10))

    def test_overdue(self):
        self.assertEqual(days_overdue(date(2025, 3, 3), "receipt", date(2025, 3, 5)), 2)

    def test_unknown_terms(self):
        with self.assertRaises(ValueError):
            due_date(date(2025, 3, 3), "soon")
