"""A document's cells with their neighbours, less any text that speaks to a language model."""

import functools
import statistics
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

import regex

from queueloop.builtin.invoices.wording import fold, is_prose, lexicon
from queueloop.core.document import Box, Document
from queueloop.errors import ItemError

_MOST_CELLS = 20_000
_MOST_CELLS_IN_A_ROW = 200
_LONGEST_CELL = 600  # characters; labels and values are far shorter
_BOLD = regex.compile(r"(?<!\*)\*\*([^*\s][^*]*)\*\*(?!\*)")  # as plain-text mail and Markdown mark it
_ROW_WITH_AMOUNT = regex.compile(r"\p{Lu}\S*(?: \S+){0,3} \S*\d[.,]\d\d(?: ?\S{1,3})?")
_PLAIN_MARKS = str.maketrans("−‐‑٫٬", "---.,")


@dataclass(frozen=True, eq=False)
class Spot:
    """A cell, and where it stands in the whole document."""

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

    def overlap(self, other: "Spot") -> float:
        """How much of the page's width both cells cover; negative for a gap."""
        return min(self.box[2], other.box[2]) - max(self.box[0], other.box[0])

    def gap(self, other: "Spot") -> float:
        """The vertical space between the cells, in lines."""
        space = max(self.box[1], other.box[1]) - min(self.box[3], other.box[3])
        return space / max(min(self.height, other.height), 1e-4)


class Sheet:
    def __init__(self, document: Document) -> None:
        widths = [len(line.cells) for page in document.pages for line in page.lines]
        if sum(widths) > _MOST_CELLS or max(widths, default=0) > _MOST_CELLS_IN_A_ROW:
            raise ItemError(
                "too_large",
                f"It has over {_MOST_CELLS:,} pieces of text, or over {_MOST_CELLS_IN_A_ROW} in one row, "
                "which no invoice has. Give the invoice without its annexes.",
            )
        self.cut_off = document.cut_off
        self.narrow = bool(document.pages) and document.pages[0].aspect < 0.6
        self.rows: list[list[Spot]] = []
        for page in document.pages:
            for line in page.lines:
                row = [
                    Spot(
                        _plain(cell.text), cell.box, page.number, len(self.rows), n, page.ocr, cell.confidence
                    )
                    for n, cell in enumerate(line.cells)
                ]
                self.rows.append(row)
        self.instructions = self._instructions()
        self.rows = [[spot for spot in row if spot not in self.instructions] for row in self.rows]
        self.spots = [spot for row in self.rows for spot in row]

    @functools.cached_property
    def usual_height(self) -> float:
        return max(statistics.median([spot.height for spot in self.spots] or [0]), 1e-4)

    def row_text(self, row: int) -> str:
        return "  ".join(spot.text for spot in self.rows[row])

    def left(self, spot: Spot) -> list[Spot]:
        """The cells before this one in its row, nearest first."""
        return [other for other in reversed(self.rows[spot.row]) if other.column < spot.column]

    def right(self, spot: Spot) -> list[Spot]:
        return [other for other in self.rows[spot.row] if other.column > spot.column]

    def above(self, spot: Spot, within: float = 2) -> Iterator[Spot]:
        """The cells stacked over this one, nearest first, up to a gap of `within` lines."""
        return self._stack(spot, -1, within)

    def below(self, spot: Spot, within: float = 2) -> Iterator[Spot]:
        return self._stack(spot, 1, within)

    def locate(self, text: str) -> Spot | None:
        """The first cell that holds a text, or the one where it starts if it runs on."""
        wanted = fold(text)
        if not wanted:
            return None
        for spot, own, _ in self._folded:
            if wanted in own:
                return spot
        for spot, own, continuations in self._folded:
            if any(0 <= (own + more).find(wanted) < len(own) for more in continuations):
                return spot
        return None

    def holds_number(self, number: Decimal) -> bool:
        """Whether a cell ends on these digits, with any marks or none, as when OCR loses a decimal point."""
        spellings = {f"{number:f}", f"{number:.2f}", f"{number.normalize():f}"}
        pattern = "|".join(r"\W?".join(filter(str.isdigit, spelling)) for spelling in spellings)
        return any(
            regex.search(rf"(?<![\d.,])(?:{pattern})\W?$", spot.text)
            for spot in self.spots
            if not is_prose(spot.text)
        )

    @functools.cached_property
    def _folded(self) -> list[tuple[Spot, str, list[str]]]:
        folded = {spot: fold(spot.text) for spot in self.spots}
        return [
            (
                spot,
                folded[spot],
                [
                    "".join(folded[other] for other in self.right(spot)[:6]),
                    folded.get(next(self.below(spot), spot), ""),
                ],
            )
            for spot in self.spots
        ]

    def _stack(self, spot: Spot, step: int, within: float) -> Iterator[Spot]:
        last, row = spot, spot.row + step
        while 0 <= row < len(self.rows) and abs(row - last.row) <= 5:
            nearest = max(self.rows[row], key=spot.overlap, default=None)
            if nearest and nearest.overlap(spot) > 0:
                if nearest.page != spot.page or nearest.gap(last) > within:
                    return
                yield nearest
                last = nearest
            row += step

    def _instructions(self) -> set[Spot]:
        found: set[Spot] = set()
        for spot in (spot for row in self.rows for spot in row if spot not in found):
            tags = lexicon("instructions").tags(spot.text)
            if "command" in tags or {"reader", "verb"} <= tags:
                found.update(self._paragraph(spot))
        return found

    def _paragraph(self, first: Spot) -> Iterator[Spot]:
        yield first
        last = first
        for spot in self.below(first, within=1):
            unfinished = not last.text.endswith((".", "!", "?", "]", ")", ">"))
            if len(self.rows[spot.row]) > 1 or not (unfinished or len(spot.text.split()) > 5):
                return
            if _ROW_WITH_AMOUNT.fullmatch(spot.text) and not last.text.endswith((":", ",")):
                return  # the bill goes on
            yield spot
            last = spot


def _plain(text: str) -> str:
    # NFKC would turn these into letters, and "Nº 12" into a word.
    kept = text[:_LONGEST_CELL].replace("º", "°").replace("№", "N°")
    kept = _BOLD.sub(r"\1", kept)
    return " ".join(unicodedata.normalize("NFKC", kept).translate(_PLAIN_MARKS).split())
