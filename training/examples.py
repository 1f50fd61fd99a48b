"""Training examples: a document's mentions of a field, and which of them are right."""

import datetime
import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from pydantic import TypeAdapter

from queueloop.builtin.invoices.company_names import names_resemble, same_name
from queueloop.builtin.invoices.field_parsers import ALIASES
from queueloop.builtin.invoices.guess import Mention
from queueloop.builtin.invoices.lexicon import fold
from queueloop.builtin.invoices.reading import InvoiceReading
from queueloop.core.document import Document
from queueloop.core.job_api import Item, Memory
from queueloop.documents.plain import text_pages
from queueloop.documents.read import read_document
from queueloop.export.evaluation import matches
from training.invented import invent

FIELDS = ("vendor", "invoice_number", "issue_date", "total")
INVENTED = "invented"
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
        if supplier % 4 == 0 and not document.pages[0].ocr:
            document = _as_plain_text(document)
        yield from _examples(str(supplier), INVENTED, document, {"invoice_number": None, **truth})


def _read(path: Path, cache: Path) -> Document:
    content = path.read_bytes()
    stored = cache / f"{hashlib.sha256(content).hexdigest()}.json"
    if not stored.exists():
        cache.mkdir(parents=True, exist_ok=True)
        stored.write_bytes(_DOCUMENT.dump_json(read_document(content)))
    return _DOCUMENT.validate_json(stored.read_bytes())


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
