"""A bank statement among the invoices is recognised, and no bill is taken for one."""

import datetime
import io

import openpyxl
import pytest

from queueloop.builtin.invoices.splitting import _page_pieces
from queueloop.core.job_api import Piece
from queueloop.errors import ItemError
from tests.builtin.invoices.harness import InvoiceHarness, invoice
from tests.builtin.statements.bank_files import camt, mt940, ntry, ofx, paid_to, stmt, stmttrn
from tests.support.pages import text_pdf


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


DAY = datetime.date(2026, 10, 5)
ENTRIES = [
    ("Date", "Paid out", "Paid in", "Balance"),
    ("01 Oct Opening balance", "", "", "900.00"),
    ("05 Oct Acorn invoice 17", "119.00", "", "781.00"),
    ("HMRC VAT", "81.00", "", "700.00"),
    ("Total", "200.00", "0.00", ""),
]
BANK = ["Northgate Bank plc", "Your Statement", "Business current account", *ENTRIES]
CARD = [
    "Meridian Cards",
    "Billing period 1 to 31 October 2026",
    ("Previous balance", "$80.00"),
    ("New balance", "$119.00"),
    ("Minimum payment due", "$25.00"),
    ("Credit limit", "$5,000.00"),
    ("Cash advances", "$0.00"),
    ("10/05 ACORN SUPPLIES", "119.00"),
]
GERMAN = [
    "Stadtbank Lindau",
    "Kontoauszug 10/2026",
    ("05.10. Rechnung 17", "119,00 S"),
    ("Neuer Kontostand", "7,00 H"),
]
BILL = ["Acorn Ltd", "INVOICE", "Invoice number: A-1", "Date: 15 January 2026", ("Total", "€119.00")]


def outcome(content):
    read = InvoiceHarness().read(content)
    return *read.fields("document_type", "vendor", "total"), read.asked, read.item.proposal.exact, read


@pytest.mark.parametrize(
    "content",
    [
        camt(stmt(ntry("-119.00", paid_to("Acorn", "Invoice 17")))),
        mt940(":61:261005D119,00NTRF", ":86:Invoice 17 total EUR 119,00"),
        '<?xml version="1.0"?>' + ofx(stmttrn("-119.00", "<NAME>M&S")),
        "Date,Description,Amount,Balance\n" + "05/10/2026,Acorn invoice 17,-119.00,781.00\n" * 5000,
        "Date,Details,Debit,Credit,Balance\n05/10/2026,Gas bill,12.50,,100\n",
        workbook(["Date", "Description", "Amount", "Balance"], [DAY, "Acorn", -119, 781]),
    ],
    ids=["camt", "mt940", "ofx", "csv", "csv naming a bill", "xlsx"],
)
def test_a_download_completes_as_a_statement_that_match_reads(content):
    *fields, read = outcome(content)
    assert fields == ["statement", None, None, [], True]
    assert "`queueloop match` reads it" in read.result["notes"][0]


@pytest.mark.parametrize("page", [BANK, CARD, GERMAN], ids=["bank", "card", "german"])
def test_a_printed_statement_is_one_document_and_match_needs_its_download(page):
    *fields, read = outcome(text_pdf(page, page))
    assert fields == ["statement", None, None, [], True]
    assert "download as CSV" in read.result["notes"][0]
    assert _page_pieces(read.item.document, read.item) == [Piece()]


def test_a_bill_behind_a_statement_is_split_off():
    item = InvoiceHarness().read(text_pdf(BANK, ENTRIES, BILL)).item
    assert [piece.first_page for piece in _page_pieces(item.document, item)] == [1, 3]


def test_the_user_can_have_it_read_as_a_bill():
    corrected = InvoiceHarness().read(text_pdf(CARD)).correct("document_type", "invoice")
    assert corrected.fields("document_type", "total", "notes") == ("invoice", "119.00", [])


@pytest.mark.parametrize(
    "content",
    [
        invoice(foot="It shows on your bank statement as ACORN. Credit limit 500.00. Opening balance 0.00"),
        "Invoice,A-17\nDate,Description,Amount\n05/10/2026,Design,100.00\n06/10/2026,Discount,-10.00\n",
        "Acorn Ltd\nDate,Description,Amount\n05/10/2026,Design,100.00\n,VAT 20%,20.00\n,Total,120.00\n",
        text_pdf(["Fleetfuel", "Tax invoice", *CARD[2:]]),
        text_pdf(["Fleetfuel", "Card statement", *CARD[2:], ("VAT 20%", "19.83"), ("Total", "119.00")]),
        text_pdf(["Telefonia", "Statement", *CARD[1:6], ("Total", "$119.00")]),
    ],
    ids=range(6),
)
def test_a_bill_that_lists_transactions_is_read_as_before(content):
    read = InvoiceHarness().read(content)
    assert (read.item.proposal.exact, read.result["notes"]) == (False, [])


@pytest.mark.parametrize("rows", [[["Name"], ["Acorn"]], [["Invoice", "A-17"], [DAY, "Design", 100]]])
def test_another_workbook_is_still_refused(rows):
    with pytest.raises(ItemError, match="Excel workbook"):
        InvoiceHarness().read(workbook(*rows))
