import csv
import datetime
import re
from collections import defaultdict
from dataclasses import replace
from decimal import Decimal

import pytest
from openpyxl import load_workbook

from queueloop.api.books import ExportRequest
from queueloop.builtin.books.export_log import next_record
from queueloop.builtin.books.webpage import page
from queueloop.builtin.books.workbook import workbook
from queueloop.builtin.books.xero import bills
from queueloop.builtin.statements.schema import Transaction
from queueloop.core.job_api import Answer, Question
from queueloop.core.results import Failure, Incomplete, OpenQuestion, Row
from tests.builtin.books.harness import RESULT, export_of, period_of, reading, row
from tests.builtin.invoices.harness import InvoiceHarness, invoice


def sample_rows():
    return [
        row(
            "plain",
            invoice_number="007",
            lines=[{"description": "Paper", "quantity": "2.5", "unit_price": "40", "amount": "100"}],
        ),
        row("credit", document_type="credit_note", net="-10.00", tax="-1.90", total="-11.90"),
        row(
            "april",
            vendor="Alder",
            invoice_number="007",
            issue_date="2026-04-01",
            category="travel",
            net=None,
            tax=None,
            total="0.10",
        ),
        row("dollars", currency="USD", due_date="2026-04-03"),
        row("bare", **dict.fromkeys(RESULT.keys() - {"document_type", "total"})),
        reading(row("twice", invoice_number="007"), [Answer(Question("?", key="copy_of"), "duplicate")]),
        row("quote", document_type="quote"),
        row("empty", total=None),
        replace(
            row("asks", "needs_review", issue_date="?"),
            questions=[OpenQuestion("Which date?", ["May", "June"]), OpenQuestion("Whose?")],
        ),
        Row("id-locked", "locked.pdf", "failed", error=Failure("needs_password", "It needs a password.")),
        Row("id-waits", "waits.pdf", "pending"),
        replace(
            row("long", currency="USD"), incomplete=[Incomplete("source_cut_off", "document", "3 pages.")]
        ),
    ]


def sheets(export):
    book = load_workbook(workbook(export))
    return {
        sheet.title: [dict(zip(next(sheet.values), cells, strict=True)) for cells in list(sheet.values)[1:]]
        for sheet in book
    }


def page_text(export):
    html = page(export).read_text("utf-8").partition("<body>")[2]
    return " ".join(re.sub("<[^>]*>|&nbsp;", " ", html).split())


def lines_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_the_workbook_accounts_for_every_file(tmp_path):
    book = sheets(export_of(tmp_path, sample_rows()))
    assert list(book) == [
        "Documents",
        "Lines",
        "Summary",
        "To review",
        "VAT",
        "Suppliers",
        "Paid",
        "Unpaid",
        "Payments without a document",
    ]
    assert [one["File"] for one in book["Documents"]] == [
        getattr(one, "row", one).source for one in sample_rows()
    ]
    assert [(one["File"], one["Question or cause"], one["Options"]) for one in book["To review"]] == [
        ("asks.pdf", "Which date?", "1) May\n2) June"),
        ("asks.pdf", "Whose?", None),
        ("locked.pdf", "It needs a password. (needs_password)", None),
        ("long.pdf", "3 pages.", None),
        ("bare.pdf", "Not found: vendor, date, currency.", None),
        ("empty.pdf", "Not found: total.", None),
    ]
    left_out = {one["Currency"]: one["Documents"] for one in book["Summary"] if one["Sum"] == "Left out"}
    reasons = ("In review", "Failed", "Pending", "Duplicate", "Not bookable", "Without a total")
    assert {reason: count for reason, count in left_out.items() if count} == dict.fromkeys(reasons, 1)


def test_cells_hold_real_numbers_and_dates_and_invoice_numbers_stay_text(tmp_path):
    book = sheets(export_of(tmp_path, sample_rows()))
    first = book["Documents"][0]
    assert (first["Number"], first["Date"], first["Total"]) == ("007", datetime.datetime(2026, 3, 4), 119)
    assert [(line["Quantity"], line["Amount"]) for line in book["Lines"]] == [(2.5, 100)]
    sheet = load_workbook(tmp_path / "documents.xlsx")["Documents"]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", "A1:X13")


def test_workbook_and_page_show_the_same_sums_and_never_mix_currencies(tmp_path):
    export = export_of(tmp_path, sample_rows())
    sums = [
        one for one in sheets(export)["Summary"] if one["Sum"] in ("By currency", "By category", "By month")
    ]
    assert {(one["Currency"], one["Month"] or one["Category"]): one["Total"] for one in sums} == {
        ("EUR", None): 107.2,
        ("EUR", "office"): 107.1,
        ("EUR", "travel"): 0.1,
        ("EUR", "2026-03"): 107.1,
        ("EUR", "2026-04"): 0.1,
        ("USD", None): 238,
        ("USD", "office"): 238,
        ("USD", "2026-03"): 238,
        ("Unknown currency", None): 119,
        ("Unknown currency", "No category"): 119,
        ("Unknown currency", "No date"): 119,
    }
    assert (sums[0]["Net"], sums[0]["Tax"], sums[0]["Not split"]) == (90, 17.1, 0.1)
    text = page_text(export)
    assert "EUR 107.20 3 documents USD 238.00 2 documents Unknown currency 119.00 1 document" in text
    assert "office 2 17.10 107.10 travel 1 – 0.10" in text
    assert "Mar 2026 2 17.10 107.10 Apr 2026 1 – 0.10" in text
    assert "in review 1 , failed 1 , pending 1 , duplicate 1 , not bookable 1" in text
    assert text.index("Which date?") < text.index("It needs a password.") < text.index("107.20")


def test_a_credit_note_is_subtracted_whatever_its_sign(tmp_path):
    assert "EUR −119.00" in page_text(export_of(tmp_path, [row("credit", document_type="credit_note")]))


def test_an_export_of_what_is_new_says_how_much_came_before(tmp_path):
    earlier = next_record(period_of(sample_rows()[:3]), 0)
    export = export_of(tmp_path, sample_rows(), records=[earlier], request=ExportRequest(only_new=True))
    assert "in an earlier export 3" in page_text(export)


def test_an_export_of_a_month_sums_that_month_and_lists_all_that_is_owed_by_then(tmp_path):
    rows = [row("feb", issue_date="2026-02-01"), row("mar"), row("apr", issue_date="2026-04-01")]
    export = export_of(tmp_path, rows, request=ExportRequest(month="2026-03"))

    assert "EUR 119.00 1 document" in page_text(export) and "of another month 2" in page_text(export)
    assert [one["File"] for one in sheets(export)["Unpaid"]] == ["feb.pdf", "mar.pdf"]


def test_vat_is_summed_by_rate_and_foreign_vat_is_no_input_tax(tmp_path):
    mixed = [
        {"rate": "20", "base": "214.00", "amount": "42.80"},
        {"rate": "0", "base": "12.40", "amount": "0"},
    ]
    french = {"vendor": "Lumière", "tax_country": "FR", "tax": "20.00", "total": "120.00"}
    rows = [
        row(name, taxes=mixed, net="226.40", tax="42.80", total="269.20", tax_country="GB") for name in "ab"
    ]
    export = export_of(tmp_path, [*rows, row("c", **french)], country="UK")
    book = sheets(export)

    assert [(one["Treatment"], one["Rate"], one["Net"], one["VAT"]) for one in book["VAT"]] == [
        ("Input VAT", 20, 428, 85.6),
        ("Zero-rated", 0, 24.8, 0),
        ("Foreign VAT", 20, 120, 0),
    ]
    assert [(one["Supplier"], one["Total"]) for one in book["Suppliers"]] == [
        ("Birch & Sons", 538.4),
        ("Lumière", 120),
    ]
    assert "Input VAT 20% 428.00 85.60 513.60" in page_text(export)
    assert [line["*TaxType"] for line in lines_of(bills(export))][2:] == [
        "20% (VAT on Expenses)",
        "Zero Rated Expenses",
        "No VAT",
    ]


@pytest.mark.parametrize(("rate", "expected"), [("20", "Reverse Charge Expenses (20%)"), ("5", "")])
def test_a_reverse_charge_at_a_reduced_rate_does_not_get_the_standard_rates_type(tmp_path, rate, expected):
    note = f"Domestic reverse charge applies at {rate}%. Customer to pay the VAT to HMRC."
    text = re.sub("VAT 19%.*", "", invoice(total="100.00", sign="£", foot=note))
    result = InvoiceHarness().read(text).result

    (line,) = lines_of(bills(export_of(tmp_path, [row("works", **result)], country="GB")))

    assert (line["*UnitAmount"], line["*TaxType"]) == ("100.00", expected)


def test_the_bank_gives_the_lists_of_paid_unpaid_and_payments_without_a_document(tmp_path):
    def paid(amount, party, reference=""):
        return Transaction(datetime.date(2026, 3, 9), Decimal(amount), "EUR", party, reference)

    rows = [
        row("later", invoice_number="8801", due_date="2026-05-01", total="500.00"),
        row("sooner", vendor="Alder", due_date="2026-04-01"),
        row("dollars", vendor="Cedar Inc", invoice_number="C-4410", currency="USD"),
    ]
    bank = [
        paid("-200.00", "BIRCH SONS", "8801 part"),
        paid("-104.20", "CEDAR", "C-4410"),
        paid("-7.00", "=KIOSK"),
    ]
    export = export_of(tmp_path, rows, paid=bank)
    book = sheets(export)

    assert [(one["File"], one["Bank amount"], one["Bank currency"]) for one in book["Paid"]] == [
        ("dollars.pdf", 104.2, "EUR")
    ]
    assert [(one["File"], one["Unpaid"]) for one in book["Unpaid"]] == [
        ("sooner.pdf", 119),
        ("later.pdf", 300),
    ]
    assert [(one["Party"], one["Amount"]) for one in book["Payments without a document"]] == [("=KIOSK", -7)]
    assert "2026-03-09 =KIOSK −7.00 EUR" in page_text(export) and "paid as 104.20 EUR" in page_text(export)


def test_text_never_becomes_a_formula_or_markup(tmp_path):
    text = '=1+1<script src="x">\0\udc80'
    rows = [
        row(
            text, vendor=text, category=text, invoice_number=text, lines=[{"description": text}], notes=[text]
        ),
        replace(row("asks", "needs_review"), questions=[OpenQuestion(text, [text])]),
    ]
    export = export_of(tmp_path, rows)
    book = load_workbook(workbook(export))
    cells = (cell for sheet in book for cells in sheet.rows for cell in cells)
    assert {cell.data_type for cell in cells if str(cell.value).startswith("=")} == {"s"}
    html = page(export).read_text("utf-8")
    assert "<svg" in html and "&lt;script" in html
    assert not re.search(r"<script|<link|<img|url\(|https?:", html)
    (line,) = lines_of(bills(export))
    assert line["*ContactName"].startswith("'=1+1") and not any(cell[:1] == "=" for cell in line.values())


def test_an_empty_batch_gives_all_three_files(tmp_path):
    export = export_of(tmp_path, [])
    assert sheets(export)["Documents"] == []
    assert "no documents" in page_text(export)
    assert bills(export).read_text().startswith("*ContactName,")


def test_the_page_of_a_large_batch_stays_short_and_exact(tmp_path):
    rows = [
        row(str(n), total="0.10", category=f"kind {n % 300}", issue_date=f"{1990 + n % 30}-01-01")
        for n in range(4000)
    ]
    rows += [
        replace(row(f"asks {n}", "needs_review"), questions=[OpenQuestion("Which?")]) for n in range(1000)
    ]
    text = page_text(export_of(tmp_path, rows))
    assert "EUR 400.00" in text and "1,000 questions" in text and "995 more" in text and "281 more" in text
    assert len(text) < 9000


def test_each_booked_document_is_one_bill_with_its_own_total(tmp_path):
    totals = defaultdict(Decimal)
    lines = lines_of(bills(export_of(tmp_path, sample_rows(), country="DE")))
    for line in lines:  # as Xero does it: by number alone
        totals[line["*InvoiceNumber"]] += Decimal(line["*Quantity"]) * Decimal(line["*UnitAmount"])
    assert list(map(str, totals.values())) == ["119.00", "-11.90", "0.10", "119.00", "119.00", "119.00"]
    assert [line["*DueDate"] for line in lines[:4]] == [
        "04/03/2026",
        "04/03/2026",
        "01/04/2026",
        "03/04/2026",
    ]


@pytest.mark.parametrize(
    ("total", "expected"),
    [
        ("129.70", [("119.00", "Full"), ("10.70", "Reduced")]),
        ("129.72", [("119.02", "Full"), ("10.70", "Reduced")]),
        ("140.00", [("140.00", "")]),
    ],
)
def test_a_bill_is_split_by_tax_rate_only_where_the_parts_add_up(tmp_path, total, expected):
    taxes = [{"rate": "7.0", "base": "10", "amount": "0.70"}, {"rate": "19", "base": "100", "amount": "19"}]
    options = {
        "account_codes": {"Office": 461},
        "tax_types": {19: "Full", "7%": "Reduced"},
        "bill_dates": "mdy",
    }
    lines = lines_of(bills(export_of(tmp_path, [row("mixed", total=total, taxes=taxes)], **options)))
    assert [(line["*UnitAmount"], line["*TaxType"]) for line in lines] == expected
    assert {(line["*AccountCode"], line["*InvoiceDate"]) for line in lines} == {("461", "03/04/2026")}


def test_a_long_list_of_bills_also_comes_in_parts_and_no_old_part_stays(tmp_path):
    whole = lines_of(bills(export_of(tmp_path, [row(str(n)) for n in range(501)])))
    first, second = (lines_of(tmp_path / f"bills-part-{number}.csv") for number in (1, 2))
    assert (len(first), first + second) == (500, whole)
    bills(export_of(tmp_path, sample_rows()))
    assert [path.name for path in tmp_path.iterdir()] == ["bills.csv"]


def test_a_supplier_s_account_and_tax_type_go_before_the_options(tmp_path):
    taxes = [{"rate": "19", "base": "100.00", "amount": "19.00"}]
    rows = [row("a", supplier="renamed"), row("released"), row("other", vendor="Alder", taxes=taxes)]
    memory = {"account:renamed": "700", "tax_type:renamed": "Exempt", "account:birchsons": "710"}

    lines = lines_of(
        bills(
            export_of(
                tmp_path, rows, memory=memory, account_codes={"office": "461"}, tax_types={19: "Standard"}
            )
        )
    )

    assert [(line["*AccountCode"], line["*TaxType"]) for line in lines] == [
        ("700", "Exempt"),
        ("710", ""),
        ("461", "Standard"),
    ]
