"""The digits of an amount in any national spelling."""

import re
from decimal import Decimal

# Groups of two are lakhs and crores.
_WHOLE = r"(?:\d+|\d{{1,3}}([{0}' ])(?:\d{{2,3}}\1)*\d{{3}})"
_WITH_MARK = {
    ".": re.compile(_WHOLE.format(",") + r"(?:\.\d+)?|\.\d+"),
    ",": re.compile(_WHOLE.format(".") + r"(?:,\d+)?"),
}


def read_digits(digits: str) -> dict[str, Decimal]:
    """Its value with each decimal mark that fits: `1,234` has two that differ, and `1,5` has one."""
    return {
        mark: Decimal(re.sub(rf"[^\d{mark}]", "", digits).replace(",", "."))
        for mark, pattern in _WITH_MARK.items()
        if pattern.fullmatch(digits)
    }
