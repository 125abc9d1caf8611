"""Invoices as CSV, for the bookkeeping software."""

from collections.abc import Iterable
from pathlib import Path

from invoicing.invoice import Invoice

COLUMNS = ["number", "customer", "net", "vat", "total"]


def row(invoice: Invoice) -> list[str]:
    amounts = (invoice.net, invoice.vat, invoice.total)
    return [str(invoice.number), invoice.customer, *map(str, amounts)]


def in_order(invoices: Iterable[Invoice]) -> list[Invoice]:
    return sorted(invoices, key=lambda invoice: invoice.number)


def to_csv(invoices: Iterable[Invoice]) -> str:
    rows = [COLUMNS, *map(row, in_order(invoices))]
    return "".join(",".join(cells) + "\n" for cells in rows)


def save(invoices: Iterable[Invoice], path: Path) -> None:
    path.write_text(to_csv(invoices), encoding="utf-8")
