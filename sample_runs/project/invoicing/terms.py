"""When an invoice is due."""

import calendar
from datetime import date, timedelta


def parse_terms(terms: str) -> tuple[str, int]:
    """Split terms such as `net 30` into their kind and days."""
    kind, _, days = terms.lower().partition(" ")
    if kind == "receipt":
        return kind, 0
    if kind not in ("net", "eom") or not days.isdigit():
        raise ValueError(f"unknown payment terms: {terms!r}")
    return kind, int(days)


def due_date(issued: date, terms: str) -> date:
    kind, days = parse_terms(terms)
    start = end_of_month(issued) if kind == "eom" else issued
    return start + timedelta(days=days)


def days_overdue(issued: date, terms: str, today: date) -> int:
    return max(0, (today - due_date(issued, terms)).days)


def end_of_month(day: date) -> date:
    _, last = calendar.monthrange(day.year, day.month)
    return day.replace(day=last)
