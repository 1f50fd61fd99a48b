import re
from decimal import Decimal
from typing import Any

from queueloop import Finding, Item, Question


def adds_up(result: dict[str, Any], item: Item) -> Finding | None:
    """The prices must be those of the note, and the total their sum."""
    written = [Decimal(price) for price in re.findall(r"\d+\.\d\d", (item.row or {})["note"])]
    prices = [Decimal(str(price)) for price in result["prices"]]
    ask = Question("What is the total?", [str(sum(written))], field="total")
    if sorted(prices) != sorted(written):
        return Finding(f"The note's prices are {', '.join(map(str, written))}.", ask)
    if sum(prices) != Decimal(str(result["total"])):
        return Finding(f"The prices add up to {sum(prices)}, not {result['total']}.", ask)
    return None
