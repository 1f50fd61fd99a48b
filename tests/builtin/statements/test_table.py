import csv
import datetime
import io
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.builtin.statements import table_rows
from queueloop.builtin.statements.schema import StatementOptions, Transaction
from queueloop.builtin.statements.table import is_statement_table, read_table
from queueloop.errors import UsageError

HEADER = "Date,Description,Amount\n"


def read(content, **options):
    content = content.encode() if isinstance(content, str) else content
    statements = read_table(content, "bank.csv", StatementOptions(**options))
    return [each for statement in statements for each in statement.transactions]


def amounts(content, **options):
    return [str(each.amount) for each in read(content, **options)]


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_an_open_date_order_is_named_and_settled_by_its_option():
    text = HEADER + "01/01/2026,A,-1.00\n01/02/2026,B,-2.00\n"
    with pytest.raises(UsageError, match=r"bank.csv, line 3: the date 01/02/2026 .* --date-order mdy"):
        read(text)
    assert read(text, date_order="dmy")[1].date == datetime.date(2026, 2, 1)
    assert read(text, date_order="mdy")[1].date == datetime.date(2026, 1, 2)


@pytest.mark.parametrize("rows", ["A,5.00\n2026-01-02,B,7.00\n2026-01-02,C,-1.00", "A,5.00"])
def test_open_signs_are_named_and_settled_by_their_option(rows):
    text = f"{HEADER}2026-01-02,{rows}\n"
    with pytest.raises(UsageError, match=r"line 2: the amount 5.00 .* --money-out positive"):
        read(text)
    assert amounts(text, money_out="positive")[0] == "-5.00"
    assert amounts(text, money_out="negative")[0] == "5.00"


def test_an_open_decimal_mark_is_named_and_settled_by_its_option():
    text = HEADER + "2026-01-02,A,-1.250\n"
    with pytest.raises(UsageError, match=r"line 2: the amount -1.250 .* --decimal-mark"):
        read(text)
    assert amounts(text, decimal_mark=",") == ["-1250"]
    assert amounts(text, decimal_mark=".") == ["-1.250"]


def test_three_decimals_are_not_taken_for_thousands():
    text = "Date,Text,Amount,Currency,Exchange rate\n2026-01-02,A,-53.100,CHF,{}\n"
    assert amounts(text.format("1.000000")) == ["-53.100"]
    with pytest.raises(UsageError, match="--decimal-mark"):
        read(text.format(""))
    assert amounts("Datum;Text;Betrag (EUR)\n02.01.2026;A;-1.200\n02.01.2026;B;-7\n") == ["-1200", "-7"]


def test_no_other_column_stands_in_for_amounts_that_cannot_be_read():
    with pytest.raises(UsageError, match=r"line 2: '-1.2E\+03' is not an amount"):
        read("Date,Text,Amount,Balance\n2026-01-02,A,-1.2E+03,-80.00\n")


def test_the_currency_option_fills_in_only_a_missing_currency():
    text = HEADER + "2026-01-02,A,-€1.00\n2026-01-02,B,-$2.00\n"
    assert [each.currency for each in read(text, currency="CAD")] == ["EUR", "CAD"]
    assert read(f"Account name,RON SMITH\n{HEADER}2026-01-02,A,-1.00\n")[0].currency is None


@pytest.mark.parametrize(
    ("text", "first"),
    [
        (f"Period,01/02/2026 - 28/02/2026\n{HEADER}03/02/2026,A,-1.00", "2026-02-03"),
        (f"Period,1 Mar 2026 to 31 Mar 2026\n{HEADER}03/02/2026,A,-1.00", "2026-03-02"),
        ("Date,Value date,Text,Amount\n03/02/2026,02/27/2026,A,-1.00", "2026-03-02"),
        (f"{HEADER}03/02/2026,CARD 30/01/2026,-1.00", "2026-02-03"),
        (f"{HEADER}03/02/2026,A,-£1.00", "2026-02-03"),
        ("Date,Sort Code,Text,Amount\n03/02/2026,20-00-00,A,-1.00", "2026-02-03"),
        (
            HEADER + "".join(f"{day}/2026,A,-1\n" for day in ("01/09", "01/11", "02/03", "02/05")),
            "2026-01-09",
        ),
        (HEADER + "".join(f"26/01/{day},A,-1\n" for day in ("05", "11", "19", "28")), "2026-01-05"),
        (f"{HEADER}46056,A,-1.00", "2026-02-03"),
        (f'{HEADER}"Tue, Feb 3, 2026 9:05 PM",A,-1.00', "2026-02-03"),
        (f"{HEADER}2026-02-03T23:59:59.120+01:00,A,-1.00", "2026-02-03"),
    ],
)
def test_the_file_settles_its_dates(text, first):
    assert str(read(text)[0].date) == first


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("31/02/2026,Account fee,-5.00", "'31/02/2026' is not a date"),
        ("1x/02/2026,B,five", "'five' is not an amount"),
        ("14/01/2026,B,-5.0O", "'-5.0O' is not an amount"),
        ("01/14/2026,B,-5.00", "another order"),
        (",B,-5.00", "has no date"),
        ("14/01/2026,B,n/a", "'n/a' is not an amount"),
        ("14/01/2026,B", "ends before its amount"),
        ("14/01/2026,-5.00,", "no amount, but -5.00"),
        ("14/01/2026,B,-5,50", "has 4 cells"),
        ("14/01/2026,B,-1,250.00", "has 4 cells"),
        (",14/01/2026,B,-5.00", "other columns"),
        ('14/01/2026,"B,-5.00', "quote"),
    ],
)
def test_a_row_that_cannot_be_read_is_an_error(row, message):
    with pytest.raises(UsageError, match=f"line 4: .*{message}"):
        read(f'{HEADER}13/01/2026,"A\nB",-1.00\n{row}\n15/01/2026,C,-2.00\n16/01/2026,D,-2.00\n')


def test_an_unknown_direction_or_side_is_an_error():
    with pytest.raises(UsageError, match="line 3: X does not say"):
        read("Date,Text,Amount,D/C\n2026-01-02,A,1.00,D\n2026-01-02,B,1.00,X\n")
    with pytest.raises(UsageError, match=r"line 3: .* 7.00 stands under 'Takings'"):
        read("Date,Text,Paid out,Takings\n2026-01-02,A,1.00,0.00\n2026-01-02,B,0.00,7.00\n")


def test_payments_that_sound_like_balances_count():
    text = "Date,Name,Reference,Amount\n2026-01-02,ACME,Final balance,-5.00\n2026-01-03,NEW BALANCE,,-7.00\n"
    assert amounts(text) == ["-5.00", "-7.00"]


def test_a_firms_fees_and_salaries_do_not_flip_its_signs():
    rows = ["Consulting fee,900.00", "Design fee,300.00", "Sale 17,40.00", "Salary,-500.00"]
    with pytest.raises(UsageError, match="--money-out"):
        read(HEADER + "".join(f"2026-01-02,{row}\n" for row in rows))


def test_a_section_of_pending_rows_is_left_out():
    text = f"{HEADER}Pending Transactions\n2026-01-03,A,-1.00\nPosted Transactions\n2026-01-02,B,-2.00\n"
    assert amounts(text) == ["-2.00"]


@pytest.mark.parametrize("names", ["Amount (Dr),Amount (Cr)", "Amount (-),Amount (+)", "D\ufffdbit,CrÃ©dit"])
def test_the_two_sides_are_known_by_other_names(names):
    assert amounts(f'Date,Text,{names}\n2026-01-02,A,"1.00"\t,\n2026-01-02,B,,2.00\n') == ["-1.00", "2.00"]


@pytest.mark.parametrize(
    ("names", "cells"),
    [
        ("Interest amount (EUR),Amount", "-0.10,-12.00"),
        ("Gross,VAT,Net", "-12.00,-2.00,-10.00"),
        ("Gross,Fee,Net", "-11.00,-1.00,-12.00"),
        ("Amount (USD),Amount (EUR),Balance (EUR)", "-13.00,-12.00,5.00"),
    ],
)
def test_the_amount_is_what_left_the_account(names, cells):
    assert amounts(f"Date,Text,{names}\n2026-01-02,A,{cells}\n") == ["-12.00"]


def test_a_dated_total_is_no_transaction():
    text = f"{HEADER}2026-01-02,A,-1.00\n2026-01-03,B,-2.00\n2026-01-31,Total,"
    assert amounts(f"{text}-3.00") == ["-1.00", "-2.00"]
    assert amounts(f"{text}-60.00") == ["-1.00", "-2.00", "-60.00"]


def test_every_particular_is_read():
    text = (
        "Booking Date,Partner Name,Partner Iban,Reference,Transaction ID,Amount (EUR),Original Amount,"
        "Original Currency\n2026-01-02,Orbit Inc,GB33BUKB20201555555555,INV 7,T1,-9.20,10.00,USD\n"
    )
    particulars = ("EUR", "Orbit Inc", "INV 7", "GB33BUKB20201555555555", "T1", Decimal("-10.00"), "USD")
    assert read(text) == [Transaction(datetime.date(2026, 1, 2), Decimal("-9.20"), *particulars)]


def test_a_workbook_has_a_statement_for_each_sheet():
    header = ["Date", "Description", "Amount"]
    content = workbook(
        Notes=[["Thank you for banking with us"]],
        Current=[
            ["Account", "12345678"],
            [],
            [None, *header],
            [None, datetime.datetime(2026, 2, 3, 9), "A", -0.1 - 0.2],
        ],
        Savings=[header, [datetime.date(2026, 2, 4), "B", -1250]],
    )
    current, savings = read_table(content, "bank.xlsx", StatementOptions())
    assert current.account == "12345678"
    assert current.transactions == (Transaction(datetime.date(2026, 2, 3), Decimal("-0.3"), party="A"),)
    assert savings.transactions == (Transaction(datetime.date(2026, 2, 4), Decimal(-1250), party="B"),)


def test_dates_that_a_spreadsheet_swapped_are_refused():
    rows = [["Date", "Text", "Amount"], [datetime.date(2026, 11, 3), "A", -1], ["13/03/2026", "B", -1]]
    with pytest.raises(UsageError, match=r"row 2: .* swapped"):
        read(workbook(Sheet1=rows))


def test_a_broken_quote_in_the_preamble_does_no_harm():
    assert amounts(f'"Your statement\n{HEADER}2026-01-02,A,-1.00\n') == ["-1.00"]


def test_a_month_without_transactions_is_an_empty_statement():
    assert [each.transactions for each in read_table(HEADER.encode(), "a.csv", StatementOptions())] == [()]


@pytest.mark.parametrize(
    "content", [b"", b"PK\x03\x04x", b"\xd0\xcf\x11\xe0", b"<html>", b"a,b\n1,2\n", b"\1" * 99]
)
def test_other_files_are_refused_by_name(content):
    with pytest.raises(UsageError, match=r"^bank\.csv"):
        read(content)


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(table_rows, "MAX_ROWS", 3)
    with pytest.raises(UsageError, match="may have 3 rows"):
        read(HEADER + "2026-01-02,A,-1.00\n" * 3)


@pytest.mark.parametrize(
    "text",
    [
        f"Invoice 17\nBill to,Orbit Ltd\n{HEADER}2026-01-02,Design,400.00\n,Total,400.00",
        "Date,Description,Hours,Rate,Amount\n2026-01-02,Design,4,100.00,400.00",
        "Date,Supplier,Invoice number,Amount\n2026-01-02,Orbit,17,400.00",
        "Date,Invoice no,Debit,Credit,Balance\n2026-01-02,17,400.00,,400.00",
        "Belegdatum,Lieferant,Netto,USt,Brutto\n02.01.2026,Roth,100,19,119",
        "Item,Price\nPen,1.20",
        "2026-01-02,Pen,1.20\n2026-01-03,Ink,4.00",
        "",
    ],
)
def test_other_tables_are_no_statements(text):
    assert not is_statement_table(list(csv.reader(text.splitlines())))


ENTRIES = st.lists(
    st.tuples(
        st.dates(datetime.date(2025, 11, 1), datetime.date(2026, 2, 28)),
        st.integers(-500_000, 200_000).filter(bool).map(lambda cents: Decimal(cents).scaleb(-2)),
        st.sampled_from(["Café Roy", 'Smith, "Bob"; Ltd', "TOTAL", "Ink 24"]),
    ),
    min_size=1,
    max_size=8,
).map(sorted)
MONEY_COLUMNS = {
    "Amount": lambda amount, text: [f"-{text}" if amount < 0 else text],
    "Amount (EUR)": lambda amount, text: [f"({text})" if amount < 0 else text],
    "Debit,Credit": lambda amount, text: [text, ""] if amount < 0 else ["", text],
    "Money in,Money out": lambda amount, text: ["0", f"{text}-"] if amount < 0 else [text, "0"],
    "Amount,D/C": lambda amount, text: [text, "D" if amount < 0 else "C"],
}


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(
    ENTRIES,
    st.sampled_from(sorted(MONEY_COLUMNS)),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %y", "%Y%m%d"]),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8-sig", "utf-16"]),
    st.sampled_from([1, -1]),
)
def test_a_statement_is_read_back_in_any_style(entries, money, date_form, marks, separator, encoding, way):
    def printed(amount):
        return f"{amount:,.2f}".translate(str.maketrans(",.", marks))

    rows, balance = [], Decimal(100)
    for date, amount, party in entries:
        balance += amount
        cells = MONEY_COLUMNS[money](amount, printed(abs(amount)))
        rows.append([date.strftime(date_form), party, *cells, printed(balance)])
    text = io.StringIO()
    header = ["Date", "Description", *money.split(","), "Balance"]
    csv.writer(text, delimiter=separator).writerows([["Your statement"], header, *rows[::way]])
    options = StatementOptions("mdy" if date_form.startswith("%m") else "dmy", "negative")
    (statement,) = read_table(text.getvalue().encode(encoding), "bank.csv", options)
    assert [(each.date, each.amount, each.party) for each in statement.transactions] == entries[::way]
    assert not statement.warnings


CELLS = [
    "",
    "Date",
    "Amount",
    "Debit",
    "Balance",
    "Fee",
    "Status",
    "13/01/2026",
    "01/02/03",
    "-1.00",
    "1,234",
    "0",
]


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(
    st.lists(st.lists(st.sampled_from([*CELLS, "CR", "Pending", "EUR", '"']), max_size=5), max_size=5),
    st.booleans(),
)
def test_any_table_is_read_or_refused_by_name(rows, has_header):
    rows = [["Date", "Debit", "Credit", "Balance"]] * has_header + rows
    assert is_statement_table(rows) in (True, False)
    try:
        assert len(read("\n".join(map(";".join, rows)))) <= len(rows)
    except UsageError as error:
        assert str(error).startswith("bank.csv")
