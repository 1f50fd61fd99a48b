"""A row with nested values as flat rows, and those as text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from queueloop.core.formatting import as_text

Value = str | bool | int | float | Decimal
Cells = dict[str, Value]


@dataclass
class FlatRow:
    cells: Cells = field(default_factory=dict)  # without the empty ones
    lists: dict[str, list[Cells]] = field(default_factory=dict)  # of objects, such as an invoice's lines

    @property
    def text(self) -> str:
        inner = (f"{name}: {_line(cells)}" for name, rows in self.lists.items() for cells in rows)
        return "\n".join((_line(self.cells), *inner))


def flatten(row: Mapping[str, Any]) -> FlatRow:
    flat = FlatRow()
    _gather(row, "", flat.cells, flat.lists)
    return flat


def value_text(value: Value) -> str:
    return f"{value:f}" if isinstance(value, Decimal) else as_text(value)


def storable(text: str) -> str:
    """SQLite refuses half a surrogate pair, and its functions stop at a NUL."""
    return text.encode(errors="replace").decode().replace("\0", " ")


def _gather(row: Mapping[str, Any], prefix: str, cells: Cells, lists: dict[str, list[Cells]] | None) -> None:
    for key, value in row.items():
        name = storable(f"{prefix}{key}")
        while name in cells:
            name += "_"
        is_list = isinstance(value, list | tuple)
        if isinstance(value, Mapping):
            _gather(value, f"{name}.", cells, lists)
        elif is_list and lists is not None and all(isinstance(part, Mapping) for part in value):
            for part in value:
                lists.setdefault(name, []).append({})
                _gather(part, "", lists[name][-1], None)
        elif isinstance(value, bool | int | float | Decimal):
            cells[name] = value
        elif text := storable("; ".join(map(as_text, value)) if is_list else as_text(value)).strip():
            cells[name] = text


def _line(cells: Cells) -> str:
    return " ".join(", ".join(f"{name}: {value_text(value)}" for name, value in cells.items()).split())
