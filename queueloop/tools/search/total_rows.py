"""Finding the row of totals under a table, which would double every sum."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

from queueloop.tools.search.rows import Cells

_LABEL = re.compile(
    r"(?:grand |sub-? ?)?(?:total[es]?|totaal|sum|(?:zwischen|gesamt)?summe|gesamt|合計|合计)\b"
    r"|.{1,40} total:?$",
    re.I,
)


class TotalRowDetector:
    """A label alone proves nothing, since Total is also a company: the row has to add up too."""

    def __init__(self) -> None:
        self._overall: defaultdict[int, float] = defaultdict(float)
        self._since_subtotal: defaultdict[int, float] = defaultdict(float)
        self._rows = 0

    def is_total(self, cells: Cells, values: Sequence[str | float | None]) -> bool:
        """Call it for each row, in order."""
        numbers = {column: value for column, value in enumerate(values) if isinstance(value, float) and value}
        texts = [value for value in cells.values() if isinstance(value, str)]
        if self._rows > 1 and any(map(_LABEL.match, texts)) and self._add_up(numbers):
            self._since_subtotal.clear()
            return True
        self._rows += 1
        for column, number in numbers.items():
            self._overall[column] += number
            self._since_subtotal[column] += number
        return False

    def _add_up(self, numbers: dict[int, float]) -> bool:
        """Whether most numbers equal their column's sum. Not all need to, as the row may hold an average."""
        matches = sum(
            any(
                math.isclose(number, sums[column], abs_tol=0.005)
                for sums in (self._overall, self._since_subtotal)
            )
            for column, number in numbers.items()
        )
        return 2 * matches > len(numbers)
