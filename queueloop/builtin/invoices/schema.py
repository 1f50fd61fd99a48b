"""The result of the invoices and receipts jobs."""

import datetime
from collections.abc import Mapping
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, PlainSerializer, WithJsonSchema

DocumentType = Literal[
    "invoice",
    "credit_note",
    "receipt",
    "reminder",
    "statement",
    "quote",
    "proforma",
    "order",
    "delivery_note",
    "void",
    "draft",
    "declined",
    "hold",
    "sale",
    "other",
]
BOOKED_TYPES: tuple[DocumentType, ...] = ("invoice", "credit_note", "receipt")

Amount = Annotated[
    Decimal,
    PlainSerializer(lambda amount: format(amount, "f"), return_type=str, when_used="json"),
    WithJsonSchema({"type": "string", "description": "A decimal number, such as 1234.50"}),
]

# Marks a field that code fills in. The model neither sees nor sets it.
DERIVED: dict[str, Any] = {"readOnly": True}

LeftOutAs = Literal["duplicate", "replaced", "receipt"]

# Why an amount bears no tax, where the document says.
Untaxed = Literal["zero_rated", "exempt", "reverse_charge", "outside_scope"]


class Tax(BaseModel):
    rate: Amount | None = None  # per cent
    base: Amount | None = None
    amount: Amount | None = None
    untaxed: Untaxed | None = None


class LineItem(BaseModel):
    description: str | None = None
    quantity: Amount | None = None
    unit_price: Amount | None = None
    amount: Amount | None = None


class Place(BaseModel):
    page: int  # from 1
    box: tuple[float, float, float, float]  # left, top, right and bottom, as shares of the page


class Original(BaseModel):
    """The item that a duplicate repeats, or that stands for it in another way."""

    batch: str
    id: str
    source: str

    @property
    def name(self) -> str:
        return f"{self.batch}/{self.id}"


class Invoice(BaseModel):
    """An invoice, a credit note, a receipt, or a document that only looks like one."""

    document_type: DocumentType = "invoice"
    vendor: str | None = Field(None, description="Who issued the document, never the customer")
    vendor_tax_id: str | None = None
    iban: str | None = Field(None, description="The vendor's account")
    bank_account: str | None = Field(None, json_schema_extra=DERIVED)  # an account that is no IBAN
    customer: str | None = None
    invoice_number: str | None = None
    order_number: str | None = None
    issue_date: datetime.date | None = None
    due_date: datetime.date | None = None
    currency: str | None = Field(None, pattern="^[A-Z]{3}$", description="ISO 4217 code")
    net: Amount | None = None
    tax: Amount | None = None
    taxes: list[Tax] = []
    total: Amount | None = Field(None, description="With tax, before payments; negative on a credit note")
    amount_due: Amount | None = Field(None, description="What is left to pay")
    lines: list[LineItem] = []
    payment_method: str | None = None
    category: str | None = None
    merchant: str | None = Field(None, description="Another name for vendor; give either")
    date: datetime.date | None = Field(None, description="Another name for issue_date; give either")
    vendor_country: str | None = Field(None, json_schema_extra=DERIVED)  # ISO 3166, as is the next
    customer_country: str | None = Field(None, json_schema_extra=DERIVED)
    tax_country: str | None = Field(None, description="Leave this out")  # whose VAT or sales tax it charges
    reverse_charge_rate: Amount | None = Field(None, json_schema_extra=DERIVED)  # stated, and not charged
    invoice_kind: Literal["corrected", "prepayment", "self_billed"] | None = Field(
        None, json_schema_extra=DERIVED
    )
    # The number of the invoice that it takes the place of. That is its own, if it is an amended issue.
    replaces: str | None = Field(None, description="Leave this out")
    # The numbers of the invoices that a receipt pays, a credit note credits, or a final invoice deducts.
    refers_to: list[str] = Field([], description="Leave this out")
    prepaid: Amount | None = Field(None, json_schema_extra=DERIVED)  # paid in advance, and part of the total
    payment_reference: str | None = Field(None, json_schema_extra=DERIVED)  # for the payer to quote
    found_at: dict[str, Place] = Field({}, json_schema_extra=DERIVED)
    supplier: str | None = Field(None, json_schema_extra=DERIVED)  # the key of the vendor's profile
    from_profile: list[str] = Field([], json_schema_extra=DERIVED)  # the fields that the profile settled
    duplicate_of: Original | None = Field(None, json_schema_extra=DERIVED)
    left_out_as: LeftOutAs | None = Field(None, json_schema_extra=DERIVED)  # how `duplicate_of` stands for it
    deducted: Amount | None = Field(None, json_schema_extra=DERIVED)  # booked with prepayment invoices
    from_bank: list[str] = Field([], json_schema_extra=DERIVED)  # the fields that a payment settled
    is_einvoice: bool = Field(False, json_schema_extra=DERIVED)  # its values are those of its XML
    time: str | None = Field(None, json_schema_extra=DERIVED)  # of day, which tells receipts apart
    as_read: str | None = Field(None, json_schema_extra=DERIVED)  # a digest of its main values as printed
    notes: list[str] = Field([], json_schema_extra=DERIVED)  # worth knowing, but not worth a question


def is_booked(result: Mapping[str, Any]) -> bool:
    """Whether a result belongs in the books, and so in every sum."""
    return result.get("document_type") in BOOKED_TYPES and not result.get("duplicate_of")
