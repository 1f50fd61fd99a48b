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
    if not answered:
        _forget_layouts(reading)
        return
    for name in reading.answers.earlier_vendors:
        _unlearn(SupplierProfile(reading.item.memory, name_key(name)), reading)
    if "vendor" in answered or not profile.recall("supplier"):
        profile.remember("supplier", result.vendor)
    if result.document_type != "sale":
        _remember_habits(result, reading)
        reading.marks.remember(profile.key, result, reading.answers.earlier_vendors)
        if not reading.einvoice:
            _learn_fields(result, reading)


def _unlearn(earlier: SupplierProfile, reading: InvoiceReading) -> None:
    """The user has taken back this name. A profile that rests on this document alone goes with it."""
    teachers = {one["item"] for known in (earlier.recall("anchors") or {}).values() for one in known}
    if earlier.key != reading.vendor.key and teachers == {reading.item_name}:
        for fact in ("supplier", "anchors", "currency", "date_order"):
            earlier.remember(fact, None)


def _forget_layouts(reading: InvoiceReading) -> None:
    """Those that this document has taught, now that its answers have been taken back."""
    stored = reading.vendor.recall("anchors") or {}
    kept = {
        field: [one for one in known if one["item"] != reading.item_name] for field, known in stored.items()
    }
    if kept != stored:
        reading.vendor.remember("anchors", {field: known for field, known in kept.items() if known})


def _remember_habits(result: Invoice, reading: InvoiceReading) -> None:
    """A later document may show less of them, as a faded receipt does."""
    shown = {
        "currency": result.currency if reading.guess("currency").sure else None,
        "date_order": reading.date_order,
    }
    for fact, value in shown.items():
        if value and not reading.vendor.recall(fact):
            reading.vendor.remember(fact, value)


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
