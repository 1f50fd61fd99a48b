"""What a document that the user has answered or corrected adds to its supplier's profile."""

from queueloop.builtin.invoices.company_names import name_key
from queueloop.builtin.invoices.learned_fields import learn_field, read_learned
from queueloop.builtin.invoices.reading import BILLED_BY_MANY, LEARNED_FIELDS, InvoiceReading
from queueloop.builtin.invoices.schema import BOOKED_TYPES, Invoice
from queueloop.builtin.invoices.supplier_profile import SupplierProfile

_MAX_LAYOUTS = 5  # for each field


def remember_answers(reading: InvoiceReading) -> None:
    """These come before the result is built, as they settle other fields of the same document."""
    answered, profile = reading.answers.values, reading.vendor
    for fact in ("category", "currency"):
        if fact in answered:
            profile.remember(fact, answered[fact])
    if order := reading.answered_date_order:
        profile.remember("date_order", order)


def learn_from(result: Invoice, reading: InvoiceReading) -> None:
    answered, profile = reading.answers.values, reading.vendor
    is_named = "vendor" in answered or reading.vendor_name.sure or reading.item.author == "model"
    if not (result.vendor and is_named):
        return
    if "document_type" in answered and (result.document_type == "sale" or profile.recall("own")):
        profile.remember("own", result.document_type == "sale")
    if result.document_type in BOOKED_TYPES:
        _count_customer(result, reading)
    if answered and result.document_type != "sale":
        if not profile.recall("supplier"):  # the user may have renamed it since
            profile.remember("supplier", result.vendor)
        reading.marks.remember(profile.key, result.vendor, reading.answers.earlier_vendors)
        if not reading.einvoice:
            _learn_fields(result, reading)


def _count_customer(result: Invoice, reading: InvoiceReading) -> None:
    if result.customer and not reading.options.company:
        customer = SupplierProfile(reading.item.memory, name_key(result.customer))
        billers = customer.recall("billed_by") or []
        if len(billers) < BILLED_BY_MANY and reading.vendor.key not in billers:
            customer.remember("billed_by", [*billers, reading.vendor.key])


def _learn_fields(result: Invoice, reading: InvoiceReading) -> None:
    page, item, layouts = reading.page, reading.item_name, dict(reading.layouts)
    is_booked = result.document_type in BOOKED_TYPES
    for field in LEARNED_FIELDS if is_booked else ("document_type",):
        value, guess = getattr(result, field), reading.printed(field)
        value = abs(value) if field == "total" and value is not None else value
        is_answered = field in reading.answers.values
        others = [one for one in layouts.get(field, []) if one.item != item]
        if is_answered:
            # What was learned before and misreads this document is forgotten.
            read = [read_learned(page, field, guess, one) for one in others]
            others = [
                one for one, found in zip(others, read, strict=True) if not found or found.value == value
            ]
        is_confirmed = is_answered or (guess.sure and guess.value == value and not reading.learned(field))
        learned = (
            learn_field(page, field, value, guess, item, is_answered=is_answered) if is_confirmed else None
        )
        layouts[field] = [*filter(None, [learned]), *others][:_MAX_LAYOUTS]
    stored = {
        field: [one.model_dump(mode="json") for one in known] for field, known in layouts.items() if known
    }
    reading.vendor.remember("anchors", stored)
