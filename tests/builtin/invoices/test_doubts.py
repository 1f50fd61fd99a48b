"""Documents and submitted values that look fine at a glance, and must not complete."""

import pytest

from tests.builtin.invoices.harness import IBAN, OTHER_IBAN, InvoiceHarness, invoice

HEAD = "Parcelo Ltd\nInvoice no. 4410\nDate: 2 March 2026\n"


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("vendor", "Ltd"),
        ("vendor", "Invoice"),
        ("vendor", "Widgets"),
        ("vendor", "Fenland Bank plc"),
        ("invoice_number", "A-100"),
    ],
)
def test_a_models_value_is_not_accepted_just_because_its_letters_are_on_the_page(field, value):
    assert InvoiceHarness().read(invoice(foot="Bank: Fenland Bank plc")).submit(**{field: value}).asked == [
        field
    ]


def test_a_model_may_leave_out_the_letters_before_a_number():
    assert InvoiceHarness().read(invoice()).submit(invoice_number="1001").asked == []


def test_a_model_cannot_make_the_tax_the_total_where_the_total_is_in_doubt():
    case = InvoiceHarness().read(
        f"{HEAD}Subtotal  £800.00\nVAT 20%  £160.00\nDeposit  £300.00\nBalance due  £660.00"
    )

    assert case.submit(total="160.00").asked == ["total"]


def test_a_total_in_a_sentence_neither_unsettles_nor_replaces_the_printed_one():
    case = InvoiceHarness().read(
        f"{HEAD}Hosting  200.00\nTotal  £200.00\nOur total is £999.00 as we told you by phone."
    )

    assert (case.result["total"], case.asked) == ("200.00", [])
    assert case.submit(total="999.00").asked == ["total"]


def test_a_list_without_headings_must_add_up_too():
    assert InvoiceHarness().read(f"{HEAD}Hosting  200.00\nSupport  50.00\nTotal  £520.00").asked == ["total"]


def test_a_scanned_total_that_the_rounding_does_not_lead_to_is_a_question():
    case = InvoiceHarness().read(
        f"{HEAD}Subtotal  50.40\nGST  3.02\nRounding  -0.02\nTotal  RM 53.41", ocr=True
    )

    assert sorted(case.questions[0].options[:2]) == ["53.40", "53.41"]


@pytest.mark.parametrize(
    "last_line", ["Refunded to card  £13.96", "This invoice has not been paid.", "This is not an invoice."]
)
def test_a_paper_that_may_be_no_purchase_is_not_booked_without_a_question(last_line):
    assert InvoiceHarness().read(f"{HEAD}Total  £13.96\n{last_line}").asked == ["document_type"]


def test_dollars_billed_abroad_without_tax_may_be_american():
    case = InvoiceHarness().read(
        f"{HEAD}Toronto, Canada\n\nBill to:\nWeiss Media GmbH\nGermany\n\nTotal  $19.00"
    )

    assert set(case.questions[0].options) == {"CAD", "USD"}
    assert case.submit(currency="CAD").asked == []


@pytest.mark.parametrize(
    "foot",
    [
        "Please send your payment to IBAN GB29 NWBK 6016 1331 9268 19",
        "iban: gb29 nwbk 6016 1331 9268 19",
        "IBAN:  GB29  NWBK  6016  1331  9268  19",
        "Please transfer the amount to our account GB29 NWBK 6016\n1331 9268 19 within 14 days.",
    ],
)
def test_a_changed_iban_is_noticed_however_it_is_printed(foot):
    harness = InvoiceHarness()
    harness.read(invoice(foot=f"IBAN: {IBAN}"))

    assert list(harness.read(invoice(number="A-2", foot=foot)).questions[0].options) == [OTHER_IBAN, IBAN]


def test_a_credit_note_whose_own_label_is_garbled_asks_for_its_number():
    text = invoice().replace("INVOICE", "CREDIT NOTE\nCrcdil Memo No.: C-31")

    assert InvoiceHarness().read(text).asked == ["invoice_number"]


def test_the_number_of_a_quote_is_not_the_invoices():
    case = InvoiceHarness().read(invoice().replace("Invoice number:", "Quote No. 10646\nCyfeirnod:"))

    assert case.result["invoice_number"] == "A-1001"


@pytest.mark.parametrize(("date", "day"), [("16:27 Nov 14, 2026", "2026-11-14"), ("16:27Nov 14, 2026", None)])
def test_the_minutes_of_a_time_are_no_day(date, day):
    assert InvoiceHarness().read(invoice(date=date)).result["issue_date"] == day
