"""Amounts of money, always as decimals."""

from decimal import ROUND_HALF_UP, Decimal, InvalidOperation

CENT = Decimal("0.01")
ZERO = Decimal("0.00")


def parse(text: str) -> Decimal:
    """Read an amount such as 1,250.00."""
    try:
        return Decimal(text.replace(",", ""))
    except InvalidOperation:
        raise ValueError(f"not an amount: {text!r}") from None


def to_cents(amount: Decimal) -> Decimal:
    return amount.quantize(CENT, ROUND_HALF_UP)


def display(amount: Decimal) -> str:
    """Negative amounts stand in brackets, as on a statement."""
    text = f"{abs(to_cents(amount)):,}"
    return f"({text})" if amount < 0 else text


def split(amount: Decimal, parts: int) -> list[Decimal]:
    """Instalments that add up exactly. The first ones take the spare cents."""
    each, spare = divmod(int(to_cents(amount) / CENT), parts)
    return [(each + (n < spare)) * CENT for n in range(parts)]
