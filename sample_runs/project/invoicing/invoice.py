"""An invoice and its totals."""

from dataclasses import dataclass, field
from decimal import Decimal

from invoicing.money import ZERO, to_cents

VAT_RATES = {"standard": Decimal("0.21"), "reduced": Decimal("0.09"), "exempt": ZERO}


@dataclass(frozen=True)
class Line:
    description: str
    price: Decimal
    quantity: int = 1
    rate: str = "standard"

    @property
    def net(self) -> Decimal:
        return to_cents(self.price * self.quantity)

    @property
    def vat(self) -> Decimal:
        return to_cents(self.net * VAT_RATES[self.rate])


@dataclass
class Invoice:
    number: int
    customer: str
    lines: list[Line] = field(default_factory=list)

    def add(self, line: Line) -> None:
        if line.rate not in VAT_RATES:
            raise ValueError(f"unknown VAT rate: {line.rate}")
        self.lines.append(line)

    @property
    def net(self) -> Decimal:
        return sum((line.net for line in self.lines), ZERO)

    @property
    def vat(self) -> Decimal:
        return sum((line.vat for line in self.lines), ZERO)

    @property
    def total(self) -> Decimal:
        return self.net + self.vat
