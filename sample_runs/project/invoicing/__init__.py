"""Invoices, VAT and payment terms."""

from invoicing.invoice import Invoice, Line

__all__ = ["Invoice", "Line"]
