"""A booked document as it is handed to the accountant."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from pydantic import BaseModel

from queueloop.builtin.books.documents import BookDocument
from queueloop.builtin.books.sums import plain_amount, vat_label
from queueloop.builtin.books.vat import VatRow, bill_date, tax_type
from queueloop.builtin.invoices.bill_options import BillOptions, Treatment

MAX_NAME_LENGTH = 200


@dataclass(frozen=True)
class Firm:
    """What a batch's bills need to know of the firm whose books they are for."""

    options: BillOptions
    country: str | None = None
    recall: Callable[[str], Any] = lambda _: None  # an entry of the suppliers' profiles


class Bill(BaseModel):
    id: str  # the name of the item that it was first made from
    number: str  # as the accountant knows it
    item: str  # the name of the item that it is made from
    keys: list[str]  # by which another file of its document is known
    source: str
    values: dict[str, str]  # a change in any of these is reported
    rows: list[dict[str, str]]  # for Xero, by column
    is_withdrawn: bool = False
    deleted_total: str | None = (
        None  # a digest; its item has been deleted, and `number` and `keys` are digests
    )

    @property
    def is_deleted(self) -> bool:
        return self.deleted_total is not None

    @property
    def total_digest(self) -> str:
        return self.deleted_total or digested(f"{self.values['total']} {self.values['currency']}")

    def as_deleted(self) -> "Bill":
        if self.is_deleted:
            return self
        kept = {"number": digested(self.number.casefold()), "keys": [*map(digested, self.keys)]}
        blank = {"source": "", "rows": [], "values": dict.fromkeys(self.values, "") | {"date": self.month}}
        return self.model_copy(update=kept | blank | {"deleted_total": self.total_digest})

    @property
    def batch(self) -> str:
        return self.item.rpartition("/")[0]

    @property
    def month(self) -> str:
        return self.values["date"][:7]


def digested(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


def keys_of(document: BookDocument) -> list[str]:
    entry = document.entry
    return [key for key in (entry.digest, entry.values.as_read, entry.number_key) if key]


def own_number(document: BookDocument) -> str:
    return _one_line(document.values.invoice_number or "")


def bill_of(document: BookDocument, firm: Firm, bill_id: str, number: str) -> Bill:
    values, options = document.values, firm.options
    assert values.total is not None
    supplier = values.supplier or document.entry.vendor
    accounts = {category.casefold(): code for category, code in options.account_codes.items()}
    account = firm.recall(f"account:{supplier}") or accounts.get((values.category or "").casefold(), "")
    own_type = firm.recall(f"tax_type:{supplier}")
    common = {
        "*ContactName": _one_line(values.vendor or "") or "Unknown vendor",
        "*InvoiceNumber": number,
        "*InvoiceDate": bill_date(values.issue_date, firm.country, options),
        "*DueDate": bill_date(values.due_date or values.issue_date, firm.country, options),
        "*Quantity": "1",
        "*AccountCode": account,
        "Currency": values.currency or "",
    }
    # A supplier's own tax type is for its usual purchases, and not for the rest of a bill with several rates.
    usual = max(document.vat, key=lambda row: (bool(row.tax), abs(row.gross)))
    rows = [
        common
        | {
            "Description": _description(document, row),
            "*UnitAmount": plain_amount(row.gross),
            "*TaxType": (row is usual and own_type) or tax_type(row, firm.country, options),
        }
        for row in document.vat
    ]
    compared = {
        "total": plain_amount(values.total),
        "currency": common["Currency"],
        "vendor": common["*ContactName"],
        "number": own_number(document),
        "date": str(values.issue_date or ""),
        "due date": str(values.due_date or values.issue_date or ""),
        "VAT": _listed(
            f"{vat_label(row.treatment, row.rate)}: {plain_amount(row.gross)}" for row in document.vat
        ),
        "tax type": _listed(row["*TaxType"] for row in rows),
        "category": values.category or "",
        "account": account,
    }
    return Bill(
        id=bill_id,
        number=number,
        item=document.entry.name,
        keys=keys_of(document),
        source=document.row.source,
        values=compared,
        rows=rows,
    )


def _description(document: BookDocument, row: VatRow) -> str:
    tax: Decimal | None = document.values.tax
    if row.treatment is Treatment.STANDARD and row.rate:
        about = f"includes {row.rate.normalize():f}% tax"
    elif row.treatment is Treatment.UNKNOWN:
        about = "tax not stated" if tax is None else f"tax {tax:f} in all"
    elif row.treatment is Treatment.FOREIGN:
        about = f"includes {plain_amount(row.foreign_tax)} of foreign tax"
    else:
        about = row.treatment.label.lower()
    less = "less prepayments" if document.prepayments else None
    facts = (document.values.category, document.kind, less, about, document.row.source)
    return ", ".join(_one_line(fact) for fact in facts if fact)


def _listed(texts: Iterable[str]) -> str:
    return "; ".join(filter(None, texts))


def _one_line(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))[:MAX_NAME_LENGTH].strip()
