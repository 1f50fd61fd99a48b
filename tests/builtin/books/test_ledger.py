"""Which documents count."""

from dataclasses import replace
from decimal import Decimal

import pytest

from queueloop.core.job_api import Answer, Question
from queueloop.core.results import Failure
from tests.builtin.books.harness import period_of, reading, row

FIRST = row("first", invoice_number="042", total="990.00", net=None, tax=None)


def like(name, **values):
    return row(name, **{**FIRST.result, "as_read": name, **values})


def dismissed(one):
    return replace(one, status="failed", error=Failure("dismissed", "It was dismissed."))


def books(*readings):
    return {one.row.source.removesuffix(".pdf"): one for one in period_of(readings).documents}


def statuses(*readings):
    return [str(one.status) for one in books(*readings).values()]


def answered(one, text, *earlier):
    question = books(*earlier, one)[one.source.removesuffix(".pdf")].link.question
    return reading(one, [Answer(question, text)])


def test_a_copy_counts_once_its_original_is_dismissed_or_gone():
    copy = answered(like("copy"), "duplicate", FIRST)
    third = answered(like("third"), "duplicate", FIRST)

    assert statuses(FIRST, copy, third) == ["Booked", "Duplicate", "Duplicate"]
    assert statuses(dismissed(FIRST), copy, third) == ["Dismissed", "Booked", "Duplicate"]
    assert statuses(third) == ["Booked"]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "values",
    [
        {"replaces": "042"},
        {"replaces": "042", "total": "900.00"},
        {"invoice_number": "77", "replaces": "042"},
    ],
)
def test_an_invoice_that_says_what_it_replaces_does_so_whichever_came_first(values, order):
    found = books(*[FIRST, like("later", **values)][::order])

    assert (found["first"].status, found["later"].status) == ("Replaced", "Booked")


def test_the_copy_of_a_replaced_invoice_stays_out_and_both_return_with_the_replacement_dismissed():
    copy, later = (
        answered(like("copy"), "duplicate", FIRST),
        like("later", invoice_number="77", replaces="042"),
    )

    assert statuses(FIRST, copy, later) == ["Replaced", "Duplicate", "Booked"]
    assert statuses(FIRST, copy, dismissed(later)) == ["Booked", "Duplicate", "Dismissed"]


def test_another_vendors_invoice_of_that_number_is_not_replaced():
    assert statuses(FIRST, like("later", vendor="Alder Ltd", replaces="042")) == ["Booked", "Booked"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("replaces it", ["Replaced", "Booked"]),
        ("duplicate", ["Booked", "Duplicate"]),
        ("Both count", ["Booked", "Booked"]),
        ("yes", ["Booked", "In review"]),
    ],
)
@pytest.mark.parametrize(
    "values",
    [
        {},
        {"invoice_number": "042-R"},
        {"invoice_number": "51", "invoice_kind": "corrected"},
        {"invoice_number": "51", "invoice_kind": "corrected", "replaces": "51"},
        {"invoice_number": "51", "replaces": "INV-42"},
    ],
)
def test_a_doubt_shows_both_totals_and_its_answer_decides(values, text, expected):
    later = like("later", total="900.00", **values)
    question = books(FIRST, later)["later"].link.question

    assert "900.00 EUR" in question.text and "990.00 EUR" in question.text
    assert question.options == ("replaces it", "duplicate", "both count")
    assert statuses(FIRST, answered(later, text, FIRST)) == expected


def test_a_doubt_is_asked_of_the_invoice_with_the_later_date():
    assert statuses(like("later", total="900.00", issue_date="2026-03-09"), FIRST) == ["In review", "Booked"]


def test_an_answer_about_a_document_that_is_gone_does_not_replace_another():
    later = answered(like("later", invoice_number="51", invoice_kind="corrected"), "replaces it", FIRST)

    assert statuses(dismissed(FIRST), row("other"), later) == ["Dismissed", "Booked", "In review"]


def test_an_answer_that_an_earlier_release_stored_still_holds():
    answer = Answer(Question("Is this a duplicate?", key="duplicate_of"), "not a duplicate")
    older = reading(like("older", total="900.00", issue_date="2026-03-01"), [answer])

    assert statuses(FIRST, older) == ["Booked", "Booked"]


def test_two_invoices_that_replace_each_other_do_not_both_vanish():
    found = statuses(like("a", invoice_number="1", replaces="2"), like("b", invoice_number="2", replaces="1"))

    assert sorted(found) == ["Booked", "Replaced"]


def test_an_invoice_that_a_credit_note_cancels_is_not_taken_off_twice():
    credit = like(
        "credit", document_type="credit_note", invoice_number="C1", total="-990.00", refers_to=["042"]
    )
    found = books(FIRST, credit, like("later", invoice_number="043", replaces="042", total="900.00"))

    assert sum(one.values.total for one in found.values() if one.status == "Booked") == 900


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("values", [{}, {"invoice_number": "R-1", "refers_to": ["042"]}])
def test_an_invoice_and_its_receipt_are_one_document_that_is_paid(values, order):
    receipt = like("receipt", document_type="receipt", issue_date="2026-03-20", **values)
    found = books(*[FIRST, receipt][::order])

    assert (found["first"].status, found["receipt"].status) == ("Booked", "Receipt of an invoice")
    assert (found["first"].unpaid, str(found["first"].paid_on)) == (0, "2026-03-20")
    assert statuses(dismissed(FIRST), receipt) == ["Dismissed", "Booked"]


def test_a_receipt_for_a_part_leaves_the_rest_unpaid():
    receipt = like("receipt", document_type="receipt", invoice_number=None, refers_to=["042"], total="400.00")

    assert books(FIRST, receipt)["first"].unpaid == 590


def test_a_receipt_that_names_no_invoice_but_fits_one_is_a_question():
    receipt = like("receipt", document_type="receipt", invoice_number=None, issue_date="2026-03-10")
    next_quarter = replace(receipt, result=receipt.result | {"issue_date": "2026-06-10"})

    assert statuses(FIRST, receipt) == ["Booked", "In review"]
    assert statuses(FIRST, answered(receipt, "its receipt", FIRST)) == ["Booked", "Receipt of an invoice"]
    assert statuses(FIRST, answered(receipt, "both count", FIRST)) == ["Booked", "Booked"]
    assert statuses(FIRST, next_quarter) == ["Booked", "Booked"]


def test_receipts_that_an_earlier_release_told_apart_by_their_time_stay_apart():
    slips = [like(name, document_type="receipt", invoice_number=None, as_read=None) for name in "abc"]
    original = {"batch": "march", "id": "id-a", "source": "a.pdf"}
    slips[2] = replace(slips[2], result=slips[2].result | {"duplicate_of": original})

    assert statuses(*slips) == ["Booked", "Booked", "In review"]


def taxed(name, net, **values):
    net = Decimal(net)
    amounts = {"net": f"{net:.2f}", "tax": f"{net / 5:.2f}", "total": f"{net * 6 / 5:.2f}"}
    return row(
        name, taxes=[{"rate": "20", "base": amounts["net"], "amount": amounts["tax"]}], **amounts, **values
    )


@pytest.mark.parametrize(
    "final",
    [
        {"prepaid": "360.00"},
        {"prepaid": "360.00", "refers_to": ["N-one", "N-two"]},
        {"prepaid": "500.00", "refers_to": ["N-one", "N-two"]},
        {"amount_due": "840.00"},
    ],
)
def test_a_final_invoice_books_what_its_prepayment_invoices_have_not(final):
    deposits = [taxed(name, net, invoice_kind="prepayment") for name, net in (("one", 100), ("two", 200))]
    found = books(taxed("final", 1000, issue_date="2026-04-01", **final), *deposits)

    assert [(one.net, one.tax) for one in found["final"].vat] == [(700, 140)]
    assert sum(one.values.total for one in found.values()) == 1200


def test_an_advance_without_an_invoice_stays_in_the_total():
    found = books(taxed("other", 300), taxed("final", 1000, prepaid="360.00", amount_due="840.00"))

    assert (found["final"].values.total, found["final"].unpaid) == (1200, 840)


def test_two_clients_may_each_have_a_bill_of_one_number():
    def of(company, one):
        own = reading(one)
        return replace(own, entry=replace(own.entry, company=company))

    assert statuses(of("Tern Studio Ltd", FIRST), of("Wren Ltd", like("same"))) == ["Booked", "Booked"]
    assert statuses(of("Tern Studio Ltd", FIRST), of("Tern Studio", like("same"))) == ["Booked", "In review"]
