"""Parsing the digits of an amount, with any country's decimal mark and thousands separator."""

import re
from decimal import Decimal

# Groups of two digits are for Indian numbers, such as 1,00,000.
_INTEGER_PART = r"(?:\d+|\d{{1,3}}([{0}' ])(?:\d{{2,3}}\1)*\d{{3}})"
_BY_DECIMAL_MARK = {
    ".": re.compile(_INTEGER_PART.format(",") + r"(?:\.\d+)?|\.\d+"),
    ",": re.compile(_INTEGER_PART.format(".") + r"(?:,\d+)?"),
}


def read_digits(digits: str) -> dict[str, Decimal]:
    """The value under each possible decimal mark: `1,234` has two readings, and `1,5` has one."""
    return {
        mark: Decimal(re.sub(rf"[^\d{mark}]", "", digits).replace(",", "."))
        for mark, pattern in _BY_DECIMAL_MARK.items()
        if pattern.fullmatch(digits)
    }
