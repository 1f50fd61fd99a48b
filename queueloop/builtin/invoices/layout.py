"""The layout of a document's text cells and their neighbours, with prompt injection removed."""

import functools
import statistics
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

import regex

from queueloop.builtin.invoices.lexicon import fold, is_prose, lexicon
from queueloop.core.document import Box, Document
from queueloop.errors import ItemError

CLEAR_PRINT = 0.96  # OCR's confidence in a line that it seldom misreads
TIME = regex.compile(r"(?<![\d:])([01]?\d|2[0-3]):[0-5]\d")

_MAX_CELLS = 20_000
_MAX_CELLS_IN_A_ROW = 200
_MAX_CELL_LENGTH = 600  # characters; labels and values are far shorter
_SLIP_LETTERS = 60  # in a line
# What OCR makes of an amount: a lost or doubled decimal point, and a letter for a zero.
_MISREAD_POINT = regex.compile(r"(?<=^\p{Sc}? ?-?\d{1,4}) (?=\d\d$)|(?<=\d)(?:\.\.|\.,|,\.| \.)(?=\d\d\b)")
_MISREAD_ZEROS = regex.compile(r"(?<![\p{L}\d.])(?=\S*\d)[\dOo]+[.,][\dOo](?:[\dOo]\b|C$)")
_BOLD = regex.compile(r"(?<!\*)\*\*([^*\s][^*]*)\*\*(?!\*)")  # as plain-text mail and Markdown mark it
_ROW_WITH_AMOUNT = regex.compile(r"\p{Lu}\S*(?: \S+){0,3} \S*\d[.,]\d\d(?: ?\S{1,3})?")
_PLAIN_MARKS = str.maketrans("−‐‑٫٬", "---.,")


@dataclass(frozen=True, eq=False)
class PageCell:
    """A text cell and its position. Rows are numbered across all pages."""

    text: str
    box: Box
    page: int
    row: int
    column: int
    ocr: bool
    confidence: float

    @property
    def height(self) -> float:
        return self.box[3] - self.box[1]

    @property
    def is_sentence(self) -> bool:
        """Whether this is running text, or the short last line of some."""
        ends_one = self.text[:1].islower() and self.text.endswith(".") and len(self.text.split()) > 3
        return ends_one or is_prose(self.text)

    def overlap(self, other: "PageCell") -> float:
        """How much of the page's width both cells cover; negative for a gap."""
        return min(self.box[2], other.box[2]) - max(self.box[0], other.box[0])

    def gap(self, other: "PageCell") -> float:
        """The vertical space between the cells, in lines."""
        space = max(self.box[1], other.box[1]) - min(self.box[3], other.box[3])
        return space / max(min(self.height, other.height), 1e-4)


class Layout:
    def __init__(self, document: Document) -> None:
        widths = [len(line.cells) for page in document.pages for line in page.lines]
        if sum(widths) > _MAX_CELLS or max(widths, default=0) > _MAX_CELLS_IN_A_ROW:
            raise ItemError(
                "too_large",
                f"It has over {_MAX_CELLS:,} pieces of text, or over {_MAX_CELLS_IN_A_ROW} in one row, "
                "which no invoice has. Give the invoice without its annexes.",
            )
        self.cut_off = document.cut_off
        self._is_mail = document.format == "mail"
        self._is_narrow = bool(document.pages) and document.pages[0].aspect < 0.6
        self.rows: list[list[PageCell]] = []
        for page in document.pages:
            for line in page.lines:
                row = [
                    PageCell(
                        _mend_amounts(_normalize(cell.text)) if page.ocr else _normalize(cell.text),
                        cell.box,
                        page.number,
                        len(self.rows),
                        n,
                        page.ocr,
                        cell.confidence,
                    )
                    for n, cell in enumerate(line.cells)
                ]
                self.rows.append(row)
        self.injected_cells = self._find_prompt_injection()
        self.rows = [[cell for cell in row if cell not in self.injected_cells] for row in self.rows]
        self.cells = [cell for row in self.rows for cell in row]

    @functools.cached_property
    def median_height(self) -> float:
        return max(statistics.median([cell.height for cell in self.cells] or [0]), 1e-4)

    @functools.cached_property
    def is_slip(self) -> bool:
        """Whether the lines are as short as a till's, whatever the size of the picture."""
        cells = [cell for cell in self.cells if cell.page == self.cells[0].page and cell.text]
        if not cells:
            return False
        letter = statistics.median((cell.box[2] - cell.box[0]) / len(cell.text) for cell in cells)
        strays = len(cells) // 20
        left, right = sorted(c.box[0] for c in cells)[strays], sorted(c.box[2] for c in cells)[-1 - strays]
        return right - left < _SLIP_LETTERS * letter

    @functools.cached_property
    def is_till(self) -> bool:
        """Whether a till or a card terminal printed it. A short typed note has short lines too."""
        times = (TIME.search(regex.sub(r"\dT\d", "", cell.text)) for cell in self.cells)  # not ISO 8601's
        return self._is_narrow or (self.is_slip and not self._is_mail and (self.is_scan or any(times)))

    @property
    def is_scan(self) -> bool:
        return any(cell.ocr for cell in self.cells[:1])

    def row_text(self, row: int) -> str:
        return "  ".join(cell.text for cell in self.rows[row])

    @functools.cached_property
    def row_texts(self) -> list[str]:
        return [self.row_text(row) for row in range(len(self.rows))]

    def left(self, cell: PageCell) -> list[PageCell]:
        """The cells before this one in its row, nearest first."""
        return [other for other in reversed(self.rows[cell.row]) if other.column < cell.column]

    def right(self, cell: PageCell) -> list[PageCell]:
        return [other for other in self.rows[cell.row] if other.column > cell.column]

    def above(self, cell: PageCell, within: float = 2) -> Iterator[PageCell]:
        """The cells stacked over this one, nearest first, up to a gap of `within` lines."""
        return self._column_neighbours(cell, -1, within)

    def below(self, cell: PageCell, within: float = 2) -> Iterator[PageCell]:
        return self._column_neighbours(cell, 1, within)

    def locate(self, text: str) -> PageCell | None:
        """The first cell that holds a text, or the one where it starts if it runs on."""
        wanted = fold(text)
        if not wanted:
            return None
        for cell, own, _ in self._folded:
            if wanted in own:
                return cell
        for cell, own, continuations in self._folded:
            if any(0 <= (own + more).find(wanted) < len(own) for more in continuations):
                return cell
        return None

    def holds_number(self, number: Decimal) -> bool:
        """Whether a cell ends in these digits, ignoring separators: OCR may lose a decimal point."""
        spellings = {f"{number:f}", f"{number:.2f}", f"{number.normalize():f}"}
        pattern = "|".join(r"\W?".join(filter(str.isdigit, spelling)) for spelling in spellings)
        texts = (cell.text for cell in self.cells if not is_prose(cell.text))
        return any(regex.search(rf"(?<![\d.,])(?:{pattern})\W?$", text) for text in texts)

    @functools.cached_property
    def _folded(self) -> list[tuple[PageCell, str, list[str]]]:
        folded = {cell: fold(cell.text) for cell in self.cells}
        return [
            (
                cell,
                folded[cell],
                [
                    "".join(folded[other] for other in self.right(cell)[:6]),
                    folded.get(next(self.below(cell), cell), ""),
                ],
            )
            for cell in self.cells
        ]

    def _column_neighbours(self, cell: PageCell, step: int, within: float) -> Iterator[PageCell]:
        last, row = cell, cell.row + step
        while 0 <= row < len(self.rows) and abs(row - last.row) <= 5:
            nearest = max(self.rows[row], key=cell.overlap, default=None)
            if nearest and nearest.overlap(cell) > 0:
                if nearest.page != cell.page or nearest.gap(last) > within:
                    return
                yield nearest
                last = nearest
            row += step

    def _find_prompt_injection(self) -> set[PageCell]:
        found: set[PageCell] = set()
        for cell in (cell for row in self.rows for cell in row if cell not in found):
            tags = lexicon("instructions").tags(cell.text)
            if "command" in tags or {"reader", "verb"} <= tags:
                found.update(self._paragraph(cell))
        return found

    def _paragraph(self, first: PageCell) -> Iterator[PageCell]:
        yield first
        last = first
        for cell in self.below(first, within=1):
            unfinished = not last.text.endswith((".", "!", "?", "]", ")", ">"))
            if len(self.rows[cell.row]) > 1 or not (unfinished or len(cell.text.split()) > 5):
                return
            if _ROW_WITH_AMOUNT.fullmatch(cell.text) and not last.text.endswith((":", ",")):
                return  # a row of the invoice, so the injected text has ended
            yield cell
            last = cell


def _mend_amounts(text: str) -> str:
    return _MISREAD_ZEROS.sub(
        lambda amount: regex.sub("[OoC]", "0", amount[0]), _MISREAD_POINT.sub(".", text)
    )


def _normalize(text: str) -> str:
    # NFKC would turn these into letters, and "Nº 12" into a word.
    kept = text[:_MAX_CELL_LENGTH].replace("º", "°").replace("№", "N°")
    kept = _BOLD.sub(r"\1", kept)
    return " ".join(unicodedata.normalize("NFKC", kept).translate(_PLAIN_MARKS).split())
