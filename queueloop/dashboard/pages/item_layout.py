"""An item laid out for a person: its fields, and its document with their values marked."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from queueloop.core.document import Box, Document, Page
from queueloop.core.results import Row
from queueloop.dashboard.pages.formats import as_text
from queueloop.dashboard.views.review import PICTURED_FORMATS, Finder, Location
from queueloop.jobs.spec import Spec
from queueloop.tracker.records import ItemRecord

MOST_CHARACTERS = 100_000  # of a document's text on one screen
_LONG_VALUE = 60  # characters; more gets a field of several lines
_EMPTY: tuple[object, ...] = (None, "", [], {})
_QUOTED_VALUE = re.compile(r"(?<!\S)(?=\S*\d)\S{5,}")
_KINDS = ("doubted", "offered", "found")  # the most telling first


@dataclass(frozen=True)
class Mark:
    name: str  # what points at it: a field or an option
    kind: Literal["doubted", "offered", "found"]
    place: Location


@dataclass(frozen=True)
class Field:
    name: str
    mark: str
    value: Any
    choices: Sequence[str]
    doubted: bool

    @property
    def nested(self) -> bool:
        return isinstance(self.value, list | dict)

    @property
    def blank(self) -> bool:
        return self.value in _EMPTY and not self.doubted

    @property
    def text(self) -> str:
        return as_text(self.value, indent=1)

    @property
    def long(self) -> bool:
        return len(self.text) > _LONG_VALUE or "\n" in self.text


@dataclass(frozen=True)
class Piece:
    """A stretch of text, or a box on a picture, with the marks that lie on it."""

    marks: Sequence[Mark]
    text: str = ""

    @property
    def names(self) -> str:
        return " ".join(mark.name for mark in self.marks)

    @property
    def kind(self) -> str:
        return min((mark.kind for mark in self.marks), key=_KINDS.index)

    @property
    def frame(self) -> dict[str, str]:
        """The attributes of an SVG rectangle that leaves a little room around the box."""
        left, top, right, bottom = self.marks[0].place.box
        across, down = 0.006, (bottom - top) / 4
        shares = left - across, top - down, right - left + 2 * across, bottom - top + 2 * down
        return {
            name: f"{share:.3%}" for name, share in zip(("x", "y", "width", "height"), shares, strict=True)
        }


@dataclass(frozen=True)
class Sheet:
    page: Page
    pieces: Sequence[Piece]


@dataclass(frozen=True)
class Case:
    row: Row
    fields: Sequence[Field]
    derived: Mapping[str, Any]  # what code filled in, and no one can correct
    document: Document | None
    sheets: Sequence[Sheet]
    shortened: bool
    dropped: bool  # by retention

    @property
    def pictured(self) -> bool:
        return self.document is not None and self.document.format in PICTURED_FORMATS


def lay_out_case(record: ItemRecord, spec: Spec, document: Document | None) -> Case:
    row = record.to_row()
    result = row.result or {}
    doubted = ((record.json("outcome") or {}).get("question") or {}).get("field")
    fields = list(_fields(spec, result, doubted))
    # `found_at` is shown by the marks.
    derived = {
        name: value
        for name, value in result.items()
        if name in spec.read_only_fields and name != "found_at" and value not in _EMPTY
    }
    sheets: list[Sheet] = []
    room = MOST_CHARACTERS
    if document:
        marks = list(_marks(Finder(document, result), fields, row))
        for page in document.pages:
            boxes: dict[Box, list[Mark]] = {}
            for mark in (mark for mark in marks if mark.place.page == page.number):
                boxes.setdefault(mark.place.box, []).append(mark)
            if document.format in PICTURED_FORMATS:
                sheets.append(Sheet(page, [Piece(together) for together in boxes.values()]))
                continue
            if room > 0:
                sheets.append(Sheet(page, list(_marked_text(page, boxes, room))))
            room -= len(page.text)
    return Case(row, fields, derived, document, sheets, room < 0, "pruned" in record.fields)


def _fields(spec: Spec, result: Mapping[str, Any], doubted: str | None) -> Iterator[Field]:
    writable = spec.writable_fields or dict.fromkeys(result)
    leading = spec.job.overview.columns if spec.job.overview else []
    names = dict.fromkeys(name for name in (*leading, *writable) if name in writable)
    for index, name in enumerate(names):
        schema = part if isinstance(part := writable[name], dict) else {}
        # A second name, which is there for models' sake, would show one value twice.
        if name == doubted or not str(schema.get("description")).startswith("Another name for"):
            yield Field(name, f"field-{index}", result.get(name), _choices(schema), name == doubted)


def _choices(schema: Mapping[str, Any]) -> list[str]:
    if schema.get("type") == "boolean":
        return ["true", "false"]
    return [as_text(choice) for choice in schema.get("enum", ()) if choice is not None]


def _marks(finder: Finder, fields: Sequence[Field], row: Row) -> Iterator[Mark]:
    for field in fields:
        place = finder.field(field.name)
        if field.doubted and not place:
            # A value that a check threw out is gone from the result, but its question quotes it.
            place = next(filter(None, map(finder.text, _QUOTED_VALUE.findall(row.question or "")[:10])), None)
        if place:
            yield Mark(field.mark, "doubted" if field.doubted else "found", place)
    for number, option in enumerate(row.options, 1):
        if place := finder.text(option):
            yield Mark(f"option-{number}", "offered", place)


def _marked_text(page: Page, boxes: Mapping[Box, Sequence[Mark]], room: int) -> Iterator[Piece]:
    text = page.text[:room]
    given = passed = 0
    for cell in (cell for line in page.lines for cell in line.cells) if boxes else ():
        # Looked for nearby only: a cell's spaces may differ from those of the text.
        start = text.find(cell.text, passed, passed + len(cell.text) + 2000)
        if start < 0:
            continue
        passed = start + len(cell.text)
        if cell.box in boxes:
            yield Piece((), text[given:start])
            yield Piece(boxes[cell.box], cell.text)
            given = passed
    yield Piece((), text[given:])
