"""The rows of a web page's tables. Many banks' "Excel" download is such a page, named .xls."""

import re
from collections.abc import Mapping

import lxml.etree  # type: ignore[import-untyped, unused-ignore]

from queueloop.errors import ItemError

MAX_CELLS = 5_000_000


def is_html_table(text: str) -> bool:
    return bool(re.match(r"[\s\ufeff]*<", text) and re.search(r"<tr[\s>]", text, re.I))


def html_lines(text: str) -> list[list[str]]:
    """A merged cell has its text in its first place, as in a workbook."""
    parser = lxml.etree.HTMLParser(encoding="utf-8", huge_tree=True, target=_Grid())
    lines: list[list[str]] = lxml.etree.fromstring(text.encode(errors="replace"), parser)
    return lines


class _Grid:
    """A target for lxml's parser."""

    def __init__(self) -> None:
        self._rows: list[list[list[str]]] = []  # each cell as the pieces of its text
        self._cell: list[str] = []
        self._covered: dict[int, int] = {}  # for each column, the last row that a cell above reaches
        self._size = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in ("table", "tr"):
            self._rows.append([])
        if tag in ("table", "thead", "tbody", "tfoot"):
            self._covered = {}
        elif tag in ("td", "th") and self._rows:
            self._add_cell(_span(attributes.get("colspan", "")), _span(attributes.get("rowspan", "")))
        elif tag in ("br", "p", "div"):
            self._cell.append(" ")

    def end(self, tag: str) -> None:
        if tag in ("td", "th"):
            self._cell = []

    def data(self, text: str) -> None:
        self._cell.append(text)

    def close(self) -> list[list[str]]:
        return [["".join(cell).strip() for cell in row] for row in self._rows if row]

    def _add_cell(self, width: int, height: int) -> None:
        row, number = self._rows[-1], len(self._rows)
        before = len(row)
        while self._covered.get(len(row), 0) >= number:
            row.append([])
        self._covered.update(dict.fromkeys(range(len(row), len(row) + width), number + height - 1))
        self._cell = []
        row += [self._cell, *[[]] * (width - 1)]
        self._size += len(row) - before
        if self._size > MAX_CELLS:
            raise ItemError("too_large", f"A statement may have {MAX_CELLS:,} cells. Export less.")


def _span(text: str) -> int:
    return int(text) if re.fullmatch(r"[1-9][0-9]{0,3}", text) else 1
