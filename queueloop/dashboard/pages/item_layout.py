"""The view model of an item's page: its fields, and its document with their values highlighted."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from queueloop.core.document import Box, Document, Page
from queueloop.core.results import Row
from queueloop.dashboard.pages.formats import as_text
from queueloop.dashboard.views.review import IMAGE_FORMATS, Location, ValueLocator
from queueloop.jobs.spec import Spec
from queueloop.tracker.records import ItemRecord

MAX_SHOWN_CHARACTERS = 100_000  # of a document's text on one screen
_LONG_VALUE = 60  # characters; more gets a field of several lines
_EMPTY: tuple[object, ...] = (None, "", [], {})
_QUOTED_VALUE = re.compile(r"(?<!\S)(?=\S*\d)\S{5,}")
_KINDS = ("doubted", "offered", "found")  # by priority, where marks overlap


@dataclass(frozen=True)
class Mark:
    name: str  # the id of the field or option that it belongs to
    kind: Literal["doubted", "offered", "found"]
    location: Location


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
class Segment:
    """A run of text or a box on a page image, with the marks on it."""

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
        """The attributes of an SVG rectangle around the box, with some padding."""
        left, top, right, bottom = self.marks[0].location.box
        pad_x, pad_y = 0.006, (bottom - top) / 4
        shares = left - pad_x, top - pad_y, right - left + 2 * pad_x, bottom - top + 2 * pad_y
        return {
            name: f"{share:.3%}" for name, share in zip(("x", "y", "width", "height"), shares, strict=True)
        }


@dataclass(frozen=True)
class PageView:
    page: Page
    segments: Sequence[Segment]


@dataclass(frozen=True)
class ItemDetail:
    row: Row
    fields: Sequence[Field]
    derived: Mapping[str, Any]  # read-only fields that code has filled in
    document: Document | None
    pages: Sequence[PageView]
    shortened: bool
    dropped: bool  # by retention

    @property
    def has_images(self) -> bool:
        return self.document is not None and self.document.format in IMAGE_FORMATS


def lay_out_item(record: ItemRecord, spec: Spec, document: Document | None) -> ItemDetail:
    row = record.to_row()
    result = row.result or {}
    doubted = {question.field for question in row.questions}
    fields = list(_fields(spec, result, doubted))
    # `found_at` is shown by the marks.
    derived = {
        name: value
        for name, value in result.items()
        if name in spec.read_only_fields and name != "found_at" and value not in _EMPTY
    }
    pages: list[PageView] = []
    chars_left = MAX_SHOWN_CHARACTERS
    if document:
        marks = list(_marks(ValueLocator(document, result), fields, row))
        for page in document.pages:
            boxes: dict[Box, list[Mark]] = {}
            for mark in (mark for mark in marks if mark.location.page == page.number):
                boxes.setdefault(mark.location.box, []).append(mark)
            if document.format in IMAGE_FORMATS:
                pages.append(PageView(page, [Segment(box_marks) for box_marks in boxes.values()]))
                continue
            if chars_left > 0:
                pages.append(PageView(page, list(_marked_text(page, boxes, chars_left))))
            chars_left -= len(page.text)
    return ItemDetail(row, fields, derived, document, pages, chars_left < 0, "pruned" in record.fields)


def _fields(spec: Spec, result: Mapping[str, Any], doubted: Collection[str | None]) -> Iterator[Field]:
    writable = spec.writable_fields or dict.fromkeys(result)
    leading = spec.job.overview.columns if spec.job.overview else []
    names = dict.fromkeys(name for name in (*leading, *writable) if name in writable)
    for index, name in enumerate(names):
        schema = part if isinstance(part := writable[name], dict) else {}
        # Skip aliases, which exist only for models and would show a value twice.
        if name in doubted or not str(schema.get("description")).startswith("Another name for"):
            yield Field(name, f"field-{index}", result.get(name), _choices(schema), name in doubted)


def _choices(schema: Mapping[str, Any]) -> list[str]:
    if schema.get("type") == "boolean":
        return ["true", "false"]
    return [as_text(choice) for choice in schema.get("enum", ()) if choice is not None]


def _marks(locator: ValueLocator, fields: Sequence[Field], row: Row) -> Iterator[Mark]:
    for field in fields:
        location = locator.field(field.name)
        if field.doubted and not location:
            # A value that a check rejected is no longer in the result, but the question quotes it.
            text = next(question.text for question in row.questions if question.field == field.name)
            quoted = _QUOTED_VALUE.findall(text)[:10]
            location = next(filter(None, map(locator.text, quoted)), None)
        if location:
            yield Mark(field.mark, "doubted" if field.doubted else "found", location)
    for asked, question in enumerate(row.questions, 1):
        for number, option in enumerate(question.options, 1):
            if location := locator.text(option):
                yield Mark(f"option-{asked}-{number}", "offered", location)


def _marked_text(page: Page, boxes: Mapping[Box, Sequence[Mark]], chars_left: int) -> Iterator[Segment]:
    text = page.text[:chars_left]
    emitted = searched = 0
    for cell in (cell for line in page.lines for cell in line.cells) if boxes else ():
        # Search only nearby: a cell whose spacing differs from the text's could match far ahead.
        start = text.find(cell.text, searched, searched + len(cell.text) + 2000)
        if start < 0:
            continue
        searched = start + len(cell.text)
        if cell.box in boxes:
            yield Segment((), text[emitted:start])
            yield Segment(boxes[cell.box], cell.text)
            emitted = searched
    yield Segment((), text[emitted:])
