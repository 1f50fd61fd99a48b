"""Plain text as pages, with boxes as if it were printed in a fixed-width font."""

import re

from queueloop.core.document import Cell, Line, Page
from queueloop.documents.limits import MAX_CHARACTERS

_CELL = re.compile(r"\S+(?:\s\S+)*")
_COLUMNS, _ROWS = 85, 60  # of the smallest page
_CHARACTER_ASPECT = 0.5  # width over height


def text_pages(text: str) -> tuple[tuple[Page, ...], str | None]:
    """The pages between the text's form feeds, and what was left unread."""
    text, cut_off = shorten(re.sub(r"\r\r?\n|\r", "\n", text))
    sheets = [sheet.rstrip().lstrip("\n") for sheet in text.split("\f") if sheet.strip()]
    pages = (Page(number, *lay_out(sheet), typed=sheet) for number, sheet in enumerate(sheets, 1))
    return tuple(pages), cut_off


def shorten(text: str) -> tuple[str, str | None]:
    if len(text) <= MAX_CHARACTERS:
        return text, None
    # Ending inside a word could turn an amount into a smaller one.
    kept = text[: MAX_CHARACTERS + 1].rsplit(maxsplit=1)
    return "".join(kept[:1])[:MAX_CHARACTERS], f"the text after {MAX_CHARACTERS:,} characters was not read"


def lay_out(text: str) -> tuple[tuple[Line, ...], float]:
    """The text's lines, split into cells at tabs and runs of spaces, and the page's aspect ratio."""
    rows = [row.replace("\t", " \t ").expandtabs().rstrip() for row in text.splitlines()]
    width, height = max([_COLUMNS, *map(len, rows)]), max(_ROWS, len(rows))

    def cell(match: re.Match[str], index: int) -> Cell:
        box = (match.start() / width, (index + 0.1) / height, match.end() / width, (index + 0.9) / height)
        return Cell(" ".join(match[0].split()), box)

    lines = (
        Line(tuple(cell(m, index) for m in _CELL.finditer(row))) for index, row in enumerate(rows) if row
    )
    return tuple(lines), _CHARACTER_ASPECT * width / height
