"""Which parts of a mail are documents, and how a receipt in its body is read."""

from dataclasses import replace

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from queueloop.builtin.invoices.mail_body import as_printed, count_receipts, receipt_total
from queueloop.builtin.invoices.mail_pieces import mail_pieces
from queueloop.documents.read import read_document
from queueloop.errors import ItemError
from tests.builtin.invoices.harness import InvoiceHarness, invoice
from tests.builtin.triage.harness import TriageHarness
from tests.support.mails import mail
from tests.support.pages import text_pdf

RIDE = "Thanks for travelling with us.\n\nFare   £21.00\nToll   £2.40\nTotal   £23.40\nPaid by Visa 9001"
VENDOR = {"sender": "Tern Cabs <mail@terncabs.example>", "subject": "Your receipt"}
BILL = text_pdf(["Harbour Press", "Invoice 12", "Total 119.00 EUR"])
TERMS = text_pdf(["Terms and conditions", "A reminder costs 5.00 EUR."])
FORWARDS = [
    "-------- Forwarded message --------\nFrom: Tern Cabs <mail@terncabs.example>\n"
    f"Date: Sat, 2 Mar 2024 at 23:50\nSubject: Your receipt\nTo: <ada@example.com>\n\n{RIDE}",
    "Von: Tern Cabs [mailto:mail@terncabs.example]\nGesendet: Samstag, 2. März 2024 23:50\n"
    f"An: Ada Byron\nBetreff: Ihre Quittung\n\n{RIDE}",
    "Début du message réexpédié :\n\n> De: Tern Cabs <mail@terncabs.example>\n> Objet: Votre trajet\n"
    "> Date: 2 mars 2024 à 23:50:11 UTC+1\n> À: Ada Byron <ada@example.com>\n>\n> "
    + RIDE.replace("\n", "\n> "),
    "From: Bo Lind <bo@example.com>\nSent: 4 March 2024 08:00\nSubject: FW: Your receipt\n\nYours?\n\n"
    f"From: Tern Cabs <mail@terncabs.example>\nSent: 2 March 2024 23:50\nSubject: Your receipt\n\n{RIDE}",
]


def names(content):
    return [piece.name for piece in mail_pieces(read_document(content), lambda: content) if not piece.spare]


@pytest.mark.parametrize("forwarded", FORWARDS, ids=range(4))
def test_a_forwarded_receipt_has_its_first_sender_and_date(forwarded):
    content = mail(f"For the books, 5 March 2024.\n\n{forwarded}", subject="Fwd: Your receipt")

    read = InvoiceHarness().read(content)

    assert read.fields("vendor", "issue_date", "total") == ("Tern Cabs", "2024-03-02", "23.40")
    assert read.asked == []
    assert TriageHarness().read(content).enqueued_bills() == ["message.eml"]


@pytest.mark.parametrize(
    ("line", "day"),
    [("", "2024-03-05"), ("Date: 1 March 2024", "2024-03-01"), ("Next renewal: 5 April 2024", "2024-03-05")],
)
def test_the_date_of_the_mail_counts_only_if_the_body_has_none(line, day):
    assert InvoiceHarness().read(mail(f"{line}\n{RIDE}", **VENDOR)).result["issue_date"] == day


def test_a_mail_that_only_speaks_of_an_invoice_is_none():
    note = "Your invoice N-31 for GBP 480.00 can now be seen in your account on our website."
    with pytest.raises(ItemError, match="none attached"):
        InvoiceHarness().read(mail(note, subject="Invoice N-31"))


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("Your invoice is ready", "Amount due: £30.00\nSee it online."),
        ("Quotation", "Design   £400.00\nVAT   £80.00\nTotal   £480.00"),
        ("Order confirmation", RIDE),
        ("Lunch", "I make it\nTotal £23.40\nso you owe me half."),
        (
            "Re: Your receipt",
            "Thanks!\n\nOn 2 Mar 2024 Tern <a@terncabs.example> wrote:\n> " + RIDE.replace("\n", "\n> "),
        ),
    ],
)
def test_triage_books_no_notice_offer_or_reply(subject, body):
    assert receipt_total(read_document(mail(body, subject=subject))) is None


@pytest.mark.parametrize(
    ("body", "files", "expected"),
    [
        ("Hello.", {"a.pdf": BILL, "b.pdf": TERMS}, ["a.pdf"]),
        ("Invoice 12\nVAT  19.00\nTotal  119.00", {"a.pdf": BILL}, ["a.pdf"]),
        (RIDE, {"a.pdf": BILL}, ["", "a.pdf"]),
        (RIDE, {"b.pdf": TERMS}, [""]),
        ("Hello.", {"a": BILL, "c.pdf": text_pdf(["Rechnung 4", "Summe 500 CHF"])}, ["a.pdf", "c.pdf"]),
        ("Hello.", {"a.pdf": text_pdf(["Agreement", "We agree."], ["Invoice 3", "Total 9.00"])}, ["a.pdf"]),
        ("Hello.", {"a.pdf": text_pdf(["Motor policy", "Invoice no. 3", "Total 9.00"])}, ["a.pdf"]),
        (
            "Hello.",
            {"invoice.pdf": BILL, "invoice.docx": b"PK", "inv 2.docx": b"PK"},
            ["invoice.pdf", "inv 2.docx"],
        ),
    ],
    ids=range(8),
)
def test_what_may_be_a_bill_is_a_piece(body, files, expected):
    assert names(mail(body, files=files, **VENDOR)) == expected


def test_triage_hands_on_the_bills_of_attached_mails_with_both_notes():
    inner = mail("We have a new bank account.", files={"a.pdf": BILL}, subject="Invoice")
    case = TriageHarness().read(mail("Please pay.", files={"1.eml": inner, "2.eml": mail(RIDE, **VENDOR)}))

    assert case.enqueued_bills() == ["1.eml/a.pdf", "2.eml/message.eml"]
    note = case.item.services.children["1.eml/a.pdf"][2]["covering_note"]
    assert "new bank account" in note
    assert "Please pay." in note


@seed(15)
@settings(max_examples=60, deadline=None)
@given(st.lists(st.sampled_from([*"\n".join(FORWARDS).split("\n"), "From:", "Date:", "Subject: Fwd:", ">"])))
def test_the_printed_form_keeps_the_boxes_of_the_mail(lines):
    document = read_document(mail("\n".join(lines)))

    boxes = [
        {cell.box for line in each.pages[0].lines for cell in line.cells}
        for each in (document, as_printed(document))
    ]
    assert boxes[1] <= boxes[0]


def test_an_attachment_that_its_mail_calls_cancelled_is_a_question():
    harness = InvoiceHarness()
    note = {"covering_note": "Cancelled invoice - do not pay\n\nIt was issued in error."}

    (question,) = harness.judge(replace(harness.read(invoice()).item, facts=note, proposal=None)).questions

    assert list(question.options) == ["invoice", "void"]


def test_two_forwarded_receipts_are_counted_and_a_quoted_copy_is_not():
    other = FORWARDS[0].replace("21.00", "11.00").replace("23.40", "13.40")

    assert count_receipts(read_document(mail(f"{FORWARDS[0]}\n\n{other}"))) == 2
    assert count_receipts(read_document(mail(f"{FORWARDS[0]}\n\n{FORWARDS[0]}"))) == 1
