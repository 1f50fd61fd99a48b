"""Training examples: a document's mentions of a field, and which of them are right."""

import datetime
import gzip
import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import regex
from pydantic import TypeAdapter

from queueloop.builtin.invoices.amount_roles import TOTAL_ROLES, role_of
from queueloop.builtin.invoices.company_names import names_resemble, same_name
from queueloop.builtin.invoices.field_parsers import ALIASES
from queueloop.builtin.invoices.guess import Mention
from queueloop.builtin.invoices.lexicon import fold
from queueloop.builtin.invoices.reading import InvoiceReading
from queueloop.core.document import Cell, Document, Line, Page
from queueloop.core.job_api import Item, Memory
from queueloop.documents.plain import text_pages
from queueloop.documents.read import read_document
from queueloop.export.matching import matches
from training.invented import invent

FIELDS = ("vendor", "invoice_number", "issue_date", "total")
INVENTED, WRITTEN = "invented", "written"  # the sources that are not real documents
_DOCUMENT = TypeAdapter(Document)
_TEXT_COLUMNS = 110


@dataclass(frozen=True)
class Example:
    document: str
    source: str
    field: str
    expected: str | None
    mentions: tuple[Mention[Any], ...]
    right: tuple[bool, ...]


class _NoMemory:
    def get(self, key: str) -> None:
        return None


def labelled_examples(folder: Path, cache: Path) -> Iterator[Example]:
    """The labels are in FOLDER.truth.jsonl, as for `queueloop eval`, each with its `source`."""
    for line in folder.with_name(f"{folder.name}.truth.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        path = folder / Path(row["file"]).name
        truth = {ALIASES.get(field, field): value for field, value in row["expect"].items()}
        yield from _examples(str(path), row["source"], _read(path, cache), truth)


def invented_examples(count: int) -> Iterator[Example]:
    for supplier in range(count):
        document, truth = invent(supplier)
        if supplier % 5 == 0:
            document = _without_witnesses(document, truth["total"], items=supplier % 2)
        if supplier % 4 == 0 and not document.pages[0].ocr:
            document = _as_plain_text(document)
        yield from _examples(str(supplier), INVENTED, document, {"invoice_number": None, **truth})


def written_examples() -> Iterator[Example]:
    """From invented, model-labelled documents that each have a layout of their own."""
    with gzip.open(Path(__file__).with_name("written.jsonl.gz"), "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            pages = tuple(_page(number, **page) for number, page in enumerate(row["pages"], 1))
            no_number = {"invoice_number": None} if "document_type" in row["expect"] else {}
            yield from _examples(row["name"], WRITTEN, Document("pdf", pages), no_number | row["expect"])


def _page(number: int, aspect: float, ocr: bool, lines: list[list[list[Any]]]) -> Page:
    rows = (
        Line(tuple(Cell(text, tuple(box), confidence) for text, *box, confidence in row)) for row in lines
    )
    return Page(number, tuple(rows), aspect, ocr)


def _read(path: Path, cache: Path) -> Document:
    content = path.read_bytes()
    stored = cache / f"{hashlib.sha256(content).hexdigest()}.json"
    if not stored.exists():
        cache.mkdir(parents=True, exist_ok=True)
        stored.write_bytes(_DOCUMENT.dump_json(read_document(content)))
    return _DOCUMENT.validate_json(stored.read_bytes())


def _without_witnesses(document: Document, total: str, items: int) -> Document:
    """As a card slip or a short note shows it: with amounts only in one total and `items` rows."""
    first, *_ = document.pages
    priced = [line for line in first.lines if regex.search(r"\d[.,]\d\d(?![\d.,/])", line.text)]
    is_total = (
        line for line in priced if fold(total) in fold(line.text) and role_of(line.text) in TOTAL_ROLES
    )
    if (kept := next(is_total, None)) is None or len(document.pages) > 1:
        return document
    lines = tuple(line for line in first.lines if line is kept or line not in priced[items:])
    return replace(document, pages=(replace(first, lines=lines),))


def _as_plain_text(document: Document) -> Document:
    """As a mail or a text file shows it, where all type has one size."""
    rows, bottom = [], 0.0
    for line in (line for page in document.pages for line in page.lines):
        row = ""
        for cell in line.cells:
            row = (row + "  " * bool(row)).ljust(round(cell.box[0] * _TEXT_COLUMNS)) + cell.text
        _, top, _, low = line.cells[0].box
        rows += ["", row] if top - bottom > low - top else [row]
        bottom = low
    return Document("text", text_pages("\n".join(rows))[0])


def _examples(name: str, source: str, document: Document, truth: Mapping[str, Any]) -> Iterator[Example]:
    options = {"categories": ["general"]}
    item = Item(name, "", name, "", options, cast(Memory, _NoMemory()), lambda _: None, document=document)
    reading = InvoiceReading(item)
    for field in (field for field in FIELDS if field in truth):
        mentions = reading.printed(field).mentions
        if field == "vendor" and (brand := truth.get("brand")):
            # A brand in large type is as right as the company under it, so it is left out.
            mentions = tuple(one for one in mentions if not _is_logo(one, brand, truth[field]))
        fits = [_fit(field, truth[field], one.value) for one in mentions]
        if mentions:  # an e-invoice has none
            right = (
                fit == max(fits) if any(fits) else one.value is None
                for one, fit in zip(mentions, fits, strict=True)
            )
            yield Example(name, source, field, truth[field], mentions, tuple(right))


def _is_logo(mention: Mention[str], brand: str, vendor: str) -> bool:
    name = mention.value or ""
    is_brand = names_resemble(name, brand) and not same_name(name, vendor)
    return is_brand and ("large_over_company" in mention.features or "legal_form" in mention.features)


def _fit(field: str, expected: str | None, value: Any) -> int:
    """How well a value fits the label, from 0 for not at all."""
    if expected is None or value is None:
        return 0
    if field == "vendor":
        is_spelled_alike = same_name(value, expected) or names_resemble(value, expected)
        return (
            3 if fold(value) == fold(expected) else 2 if is_spelled_alike else matches(field, expected, value)
        )
    if isinstance(value, datetime.date):  # the order of day and month is not the ranking's to settle
        return expected in (f"{value:%Y-%m-%d}", f"{value:%Y-%d-%m}")
    return matches(field, expected, str(value))
