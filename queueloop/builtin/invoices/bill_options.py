"""The options that shape bills.csv."""

from contextlib import suppress
from decimal import Decimal, InvalidOperation
from enum import StrEnum
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, field_validator

from queueloop.builtin.invoices.lexicon import fold
from queueloop.builtin.invoices.tax_countries import country_code


class Treatment(StrEnum):
    """How an amount enters the firm's VAT return."""

    STANDARD = "standard"  # input tax of the firm's own country, at any positive rate
    ZERO_RATED = "zero_rated"
    EXEMPT = "exempt"
    REVERSE_CHARGE = "reverse_charge"
    FOREIGN = "foreign"  # another country's tax, which is part of the cost
    NO_VAT = "no_vat"
    UNKNOWN = "unknown"

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    Treatment.STANDARD: "Input VAT",
    Treatment.ZERO_RATED: "Zero-rated",
    Treatment.EXEMPT: "Exempt",
    Treatment.REVERSE_CHARGE: "Reverse charge",
    Treatment.FOREIGN: "Foreign VAT",
    Treatment.NO_VAT: "No VAT",
    Treatment.UNKNOWN: "Rate not known",
}


def _rate_or_treatment(key: Any) -> Decimal | Treatment:
    if named := next((one for one in Treatment if fold(one) == fold(str(key))), None):
        return named
    with suppress(InvalidOperation):
        if 0 <= (rate := Decimal(str(key).strip(" %"))) <= 100:
            return rate
    raise ValueError(f"{key} is neither a rate nor one of {', '.join(Treatment)}")


class BillOptions(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    account_codes: dict[str, str] = {}  # for each category
    tax_types: dict[Annotated[Decimal | Treatment, BeforeValidator(_rate_or_treatment)], str] = {}
    bill_dates: Literal["auto", "dmy", "mdy"] = "auto"
    country: str = ""  # the firm's, as an ISO code
    company: Annotated[str, StringConstraints(strip_whitespace=True)] = ""
    currency: str = ""

    @field_validator("country", mode="before")
    @classmethod
    def _as_code(cls, given: Any) -> str:
        name = "NO" if given is False else str(given or "").strip()  # YAML reads Norway's code as false
        if name and not country_code(name):
            raise ValueError("give a country's two-letter code or its name, such as GB or Germany")
        return country_code(name) or ""
