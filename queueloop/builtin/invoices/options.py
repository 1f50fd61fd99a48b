"""The options of the invoices and receipts jobs."""

from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints, field_validator

from queueloop.builtin.invoices.amounts import currency_codes
from queueloop.builtin.invoices.bill_options import BillOptions
from queueloop.builtin.invoices.lexicon import fold

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


class InvoiceOptions(BillOptions):
    categories: dict[Name, str] = Field(min_length=1, max_length=300)  # each with its description
    date_order: Literal["auto", "dmy", "mdy", "ymd"] = "auto"
    only_receipts: bool = False

    @field_validator("categories", mode="before")
    @classmethod
    def _with_descriptions(cls, given: Any) -> Any:
        entries = given if isinstance(given, list) else [given]
        if not all(isinstance(entry, str | int | dict) for entry in entries):
            raise ValueError("give a list of names, or of `name: description` pairs")
        mappings = (entry if isinstance(entry, dict) else {entry: ""} for entry in entries)
        pairs = (pair for mapping in mappings for pair in mapping.items())
        return {str(name): description or "" for name, description in pairs}

    @field_validator("date_order", mode="before")
    @classmethod
    def _in_any_case(cls, given: Any) -> Any:
        return given.strip().lower() if isinstance(given, str) else given

    @field_validator("currency")
    @classmethod
    def _is_a_currency(cls, given: str) -> str:
        if given and given.upper() not in currency_codes():
            raise ValueError("give a currency's three-letter code, such as EUR")
        return given.upper()

    def category_named(self, text: str) -> str | None:
        return next((name for name in self.categories if fold(name) == fold(text)), None)
