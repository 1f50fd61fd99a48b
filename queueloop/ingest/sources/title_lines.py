"""Finding the header line below a table's title and metadata lines."""

import re
from collections.abc import Sequence

from queueloop.errors import ItemError
from queueloop.ingest.sources.cells import Cells, Line, count_filled, is_value

MAX_TITLE_LINES = 30

# Where a table is all text, only its words tell a header row from a first row of data.
_COMMON_COLUMN_NAME = re.compile(
    r"(?:\w+[ _-])?(?:id|no\.?|nr\.?|number|name|first|last|surname|city|town|street|address|country|zip"
    r"|postcode|code|e-?mail|phone|date|time|from|to|start|end|text|subject|title|description|comments?"
    r"|notes?|status|type|category|amount|price|total|net|gross|qty|quantity"
    r"|vorname|nachname|ort|stadt|straße|plz|datum|betrag|betreff|nom|prénom|ville|adresse|montant"
    r"|nombre|apellidos?|ciudad|fecha|importe|nome|cognome|città|naam|plaats)",
    re.I,
)


def header_index(sample: Sequence[Line]) -> int:
    """The header's index: below any titles, and below a block of metadata such as `Account: 12`."""
    grid = [line if isinstance(line, list) else [] for line in sample]
    wide = [index for index, cells in enumerate(grid) if count_filled(cells) > 1]
    if not wide or wide[0] > MAX_TITLE_LINES:
        return _header_of_one_column(["".join(cells) for cells in grid])
    first = wide[0]
    if any(isinstance(line, ItemError) for line in sample[:first]):
        return 0
    if first == 1 and any(grid[0][1:2]) and not grid[0][0] and is_value(grid[1][0]):
        return 0  # one named column, beside row numbers
    if first > 1 and all(grid[:first]) and (len(wide) == 1 or len(wide) * 2 < sum(map(bool, grid[first:]))):
        return 0  # one column, with a note beside a few of its cells
    return next((index for index in wide[1:MAX_TITLE_LINES] if _is_header_below_metadata(grid, index)), first)


def is_common_name(cell: str) -> bool:
    return bool(_COMMON_COLUMN_NAME.fullmatch(cell))


def has_value_column(header: Cells, below: Sequence[Cells]) -> bool:
    """Whether some column has a name on top and only numbers or dates beneath."""
    return any(
        name and not is_value(name) and is_value_column(column, below) for column, name in enumerate(header)
    )


def _header_of_one_column(texts: list[str]) -> int:
    """With one column, width cannot show a title. Skips comments, and a phrase above a blank and a word."""
    for index, text in enumerate(texts[:MAX_TITLE_LINES]):
        if text and not text.startswith("# "):
            is_title = " " in text and texts[index + 1 : index + 2] == [""] and all(texts[index + 2 : -1])
            is_name_below = len(texts) > index + 3 and texts[index + 2].isidentifier()
            return index + 2 if is_title and is_name_below else index
    return 0


def is_value_column(column: int, rows: Sequence[Cells]) -> bool:
    cells = [row[column] for row in rows if column < len(row) and row[column]]
    return bool(cells) and all(map(is_value, cells))


def _is_header_below_metadata(grid: list[Cells], index: int) -> bool:
    header, below = grid[index], [cells for cells in grid[index + 1 :] if cells]
    widest_above = max(map(count_filled, grid[:index]))
    if count_filled(header) <= widest_above or any(map(is_value, header)):
        return False
    above = list(filter(None, grid[index - 1]))
    if len(above) > 1 and all(map(is_common_name, above)) and not any(map(is_common_name, header)):
        return False  # the line above is the header, with a gap in it
    is_wider_below = sum(count_filled(cells) > widest_above for cells in below) * 2 > len(below)
    follows_blank_line = not grid[index - 1] and all(grid[index + 1 : index + 2])
    return is_wider_below and (follows_blank_line or has_value_column(header, below))
