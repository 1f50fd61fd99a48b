"""The options that shape bills.csv."""

from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict


def _without_percent_sign(rate: Any) -> Any:
    return rate.strip(" %") if isinstance(rate, str) else rate


class BillOptions(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    account_codes: dict[str, str] = {}  # for each category
    tax_types: dict[Annotated[Decimal, BeforeValidator(_without_percent_sign)], str] = {}  # for each rate
    bill_dates: Literal["dmy", "mdy"] = "dmy"
