"""Each item as the reports see it: its values, whether it counts, and what it needs from a person."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from pydantic import ValidationError

from queueloop.builtin.invoices.schema import Invoice, is_booked
from queueloop.core.results import Export, Row


class Standing(StrEnum):
    BOOKED = "Booked"
    IN_REVIEW = "In review"
    FAILED = "Failed"
    PENDING = "Pending"
    DUPLICATE = "Duplicate"
    NOT_BOOKABLE = "Not bookable"
    NO_TOTAL = "Without a total"


class Need(StrEnum):
    QUESTION = "Question"
    FAILURE = "Failure"
    CUT_OFF = "Cut off"
    MISSING = "Missing value"
    NOTE = "Note"


@dataclass(frozen=True)
class Concern:
    need: Need
    item: str
    source: str
    message: str
    options: Sequence[str] = ()


@dataclass(frozen=True)
class Document:
    row: Row
    values: Invoice
    standing: Standing

    @property
    def kind(self) -> str | None:
        return self.values.document_type.replace("_", " ") if self.row.result else None

    def concerns(self) -> Iterator[Concern]:
        row, values = self.row, self.values
        if self.standing is Standing.IN_REVIEW:
            yield Concern(
                Need.QUESTION, row.id, row.source, row.question or "Is this result right?", row.options
            )
        if self.standing is Standing.FAILED:
            cause = f"{row.error.message} ({row.error.kind})" if row.error else "No cause was recorded."
            yield Concern(Need.FAILURE, row.id, row.source, cause)
        for part in row.incomplete:
            yield Concern(Need.CUT_OFF, row.id, row.source, part.message)
        if self.standing in (Standing.BOOKED, Standing.NO_TOTAL):
            needed = {
                "vendor": values.vendor,
                "date": values.issue_date,
                "currency": values.currency,
                "total": values.total,
            }
            if missing := [name for name, value in needed.items() if value is None]:
                yield Concern(Need.MISSING, row.id, row.source, f"Not found: {', '.join(missing)}.")
            for note in values.notes:
                yield Concern(Need.NOTE, row.id, row.source, note)


def documents(export: Export) -> Iterator[Document]:
    for row in export.rows():
        values = _values(row.result or {})
        yield Document(row, values, _standing(row, values))


def _values(result: Mapping[str, Any]) -> Invoice:
    try:
        values = Invoice.model_validate(result)
    except ValidationError as error:  # the best result of an unfinished item need not be a valid one
        invalid = {problem["loc"][0] for problem in error.errors()}
        values = Invoice.model_validate({name: result[name] for name in result.keys() - invalid})
    values.vendor = values.vendor or values.merchant or None
    values.issue_date = values.issue_date or values.date
    if values.document_type == "credit_note" and values.total and values.total > 0:
        values.net, values.tax, values.total, values.amount_due = (
            amount and -abs(amount) for amount in (values.net, values.tax, values.total, values.amount_due)
        )
    return values


def _standing(row: Row, values: Invoice) -> Standing:
    if row.status != "completed":
        return {"needs_review": Standing.IN_REVIEW, "failed": Standing.FAILED}.get(
            row.status, Standing.PENDING
        )
    result = row.result or {}
    if not is_booked(result):
        return Standing.DUPLICATE if result.get("duplicate_of") else Standing.NOT_BOOKABLE
    return Standing.NO_TOTAL if values.total is None else Standing.BOOKED
