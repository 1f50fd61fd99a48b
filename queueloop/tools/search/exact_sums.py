"""SUM, TOTAL and AVG in decimal arithmetic. SQLite's own add binary fractions, and take '1,234.50' for 1."""

import sqlite3
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from queueloop.tools.search.amounts import exact_decimal


def install_exact_sums(database: sqlite3.Connection, on_error: Callable[[str], None]) -> None:
    """`on_error` gets the reason for a failure, since sqlite3 drops an exception's message."""

    class Sum:
        def __init__(self) -> None:
            self.total, self.count = Decimal(0), 0

        def step(self, value: object) -> None:
            if isinstance(value, int | float):
                self.total += exact_decimal(value)
                self.count += 1
            elif value is not None:
                on_error(f"SUM and AVG take only number columns, and {value!r:.40} is text.")
                raise TypeError

        def finalize(self) -> float | None:
            return float(self.total) if self.count else None

    class Average(Sum):
        def finalize(self) -> float | None:
            return float(self.total / self.count) if self.count else None

    aggregates: dict[str, Any] = {"sum": Sum, "total": Sum, "avg": Average}
    for name, aggregate in aggregates.items():
        database.create_aggregate(name, 1, aggregate)
