"""Detecting the separator (delimiter) of a CSV file."""

import re
from typing import NamedTuple

from queueloop.errors import ItemError
from queueloop.ingest.sources.cells import Cells, count_filled, is_value, sample_lines
from queueloop.ingest.sources.delimited import NO_SEPARATOR, declared_separator, delimited_lines
from queueloop.ingest.sources.text import SAMPLE_BYTES, TextFile
from queueloop.ingest.sources.title_lines import has_value_column, header_index

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
MAX_NAME_WORDS = 6


class _SeparatorFit(NamedTuple):
    """How well a separator explains the first lines. Earlier fields weigh more."""

    most_lines_agree: bool
    header_has_no_other_separator: bool
    is_tab: bool
    is_unlike_prose: bool
    lines_agreeing: int
    width: int


def find_separator(file: TextFile) -> str:
    with file.open() as text:
        if declared := declared_separator(text):
            return declared
    fits = {separator: fit for separator in SEPARATORS if (fit := _TrialSplit(file, separator).fit())}
    if not fits:
        return NO_SEPARATOR
    best = [separator for separator, fit in fits.items() if fit == max(fits.values())]
    if len(best) > 1:
        raise ItemError(
            "unreadable",
            f"The cells could be separated by {' or by '.join(SEPARATORS[each] for each in best)}. "
            f"Say which in a first line such as sep={best[-1]}",
        )
    if not fits[best[0]].is_unlike_prose:
        _TrialSplit(file, best[0]).refuse_if_ambiguous()
    return best[0]


class _TrialSplit:
    """The file's first lines, split by one candidate separator."""

    def __init__(self, file: TextFile, separator: str) -> None:
        self._separator = separator
        with file.open() as text:
            try:
                sample = sample_lines(delimited_lines(text, separator))
            except ItemError:
                sample = []
        with file.open() as text:
            unquoted = re.sub('"[^"]*("|$)', "_", text.read(SAMPLE_BYTES))
        grid = [line if isinstance(line, list) else [""] for line in sample] or [[""]]
        start = header_index(grid)
        self._above = [cells for cells in grid[:start] if cells]
        self._header = grid[start]
        self._below = [cells for cells in grid[start + 1 :] if cells]
        self._agreeing = 1 + sum(_has_width(cells, self._header) for cells in self._below)
        self._is_after_blank = start > 0 and not grid[start - 1] and all(grid[start:-1])
        spaced = unquoted.count(separator + " ")
        self._is_like_prose = separator != "\t" and spaced * 2 > unquoted.count(separator)

    def fit(self) -> _SeparatorFit | None:
        """None if the text is better read as one column."""
        if len(self._header) < 2 or (self._may_be_one_column() and not self._is_titled_table()):
            return None
        others = SEPARATORS.keys() - {self._separator}
        return _SeparatorFit(
            most_lines_agree=self._agreeing * 2 > 1 + len(self._below),
            header_has_no_other_separator=not any(other in name for name in self._header for other in others),
            is_tab=self._separator == "\t",
            is_unlike_prose=not self._is_like_prose,
            lines_agreeing=self._agreeing,
            width=len(self._header),
        )

    def refuse_if_ambiguous(self) -> None:
        if self._may_be_one_column() and not (
            self._is_after_blank or has_value_column(self._header, self._below)
        ):
            raise ItemError(
                "unreadable",
                "The first line could be a title, or the header of one column whose text holds "
                f"{SEPARATORS[self._separator]}. Remove the title, or put quotes around each row's text.",
            )

    def _may_be_one_column(self) -> bool:
        return bool(self._above) and len(self._above[0]) == 1

    def _is_titled_table(self) -> bool:
        lines = 1 + len(self._below)
        if self._is_after_blank and self._agreeing == lines:
            return True
        if lines == 1 or self._agreeing * 2 <= lines or is_value(self._header[0]):
            return False
        if not self._is_like_prose:
            return True
        if not all(map(_could_name_a_column, self._header)):
            return False
        starts_like_one_column = len(self._above) > 1 or self._above[0][0][:1].islower()
        return has_value_column(self._header, self._below) or (
            self._agreeing == lines and not starts_like_one_column
        )


def _has_width(cells: Cells, header: Cells) -> bool:
    """Allows for a separator at the end of either."""
    return len(cells) > 1 and count_filled(header) <= len(cells) and not any(cells[len(header) :])


def _could_name_a_column(cell: str) -> bool:
    return not is_value(cell) and len(cell.split()) <= MAX_NAME_WORDS and not cell.endswith("!")
