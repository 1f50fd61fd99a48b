"""Tables whose header, dates, sums or markup are out of the ordinary."""

import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.builtin.statements import table_html
from queueloop.builtin.statements.schema import StatementOptions
from queueloop.errors import UsageError
from tests.builtin.statements.bank_files import read_statements

HEADER = "Date,Description,Amount\n"
BOTH_WAYS = ["2026-03-02 -12.50", "2026-03-03 80.00"]


def read(text, encoding="utf-8"):
    (statement,) = read_statements(text.encode(encoding), "bank.xls", StatementOptions())
    return statement


def entries(text, encoding="utf-8"):
    return [f"{each.date} {each.amount}" for each in read(text, encoding).transactions]


@pytest.mark.parametrize(
    "header",
    [
        "Date,Details,Amount,\n,,Debit,Credit",
        "Booking,Transaction,Money,Money\ndate,details,out,in",
        "Datum,Text,Umsatz,\n,,Soll,Haben",
        "Date,Details,Debit,Credit\n,,EUR,EUR",
        "Holder,Ada\nDate,Details,Debit,Credit",
    ],
)
def test_a_header_may_have_two_rows(header):
    assert entries(f"{header}\n2026-03-02,Kiosk,12.50,\n2026-03-03,Kranich,,80.00\n") == BOTH_WAYS


@pytest.mark.parametrize(
    "text",
    [
        "Day,Month,Year,Text,Debit,Credit\n2,3,26,Kiosk,12.50,\n3,Mar,2026,Kranich,,80.00\n",
        "取引日(年),取引日(月),取引日(日),摘要,出金,入金\n2026,3,2,店,12.50,\n2026,3,3,客,,80.00\n",
        "Date,Year,Month,Day,Debit,Credit\n2026-03-02,2026,3,Mon,12.50,\n2026-03-03,2026,3,Tue,,80.00\n",
    ],
)
def test_a_date_may_have_three_columns(text):
    assert entries(text) == BOTH_WAYS


def test_parts_that_make_no_date_are_refused():
    with pytest.raises(UsageError, match="line 3"):
        read("Year,Month,Day,Text,Amount\n2026,3,2,A,-1.00\n2026,13,2,B,-2.00\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_web_page_is_read_with_its_merged_cells(encoding):
    page = """<meta name=x><style>td {color: red}</style><table><tr><td><table>
        <tr><td colspan=4>Account 12345678
        <tr><th rowspan=2>Date<th rowspan=2>Details<th colspan=2>Amount
        <tr><th>Debit<th>Credit
        <tr><td>2026-03-02<td rowspan="2"><b>Müller</b><br>&amp; Söhne<td>12.50<td>&nbsp;
        <tr><td>2026-03-03<td><td><font>80.00</table></table>"""
    assert entries(page, encoding) == BOTH_WAYS
    statement = read(page, encoding)
    assert (statement.account, statement.transactions[0].party) == ("12345678", "Müller & Söhne")


def test_a_web_page_with_too_many_cells_is_refused(monkeypatch):
    monkeypatch.setattr(table_html, "MAX_CELLS", 100)
    with pytest.raises(UsageError, match="100 cells"):
        read("<table><tr><td colspan=101>x")


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.text("aü1<>&\"' ").map(str.strip), min_size=1, max_size=4), max_size=4),
    st.booleans(),
)
def test_cells_are_read_back_from_a_web_page(rows, is_closed):
    cell_end, row_end = ("</td>", "</tr>") if is_closed else ("", "")
    lines = ("<tr>" + "".join(f"<td>{html.escape(cell)}{cell_end}" for cell in row) + row_end for row in rows)
    assert table_html.html_lines(f"<table>{''.join(lines)}</table>") == rows


@pytest.mark.parametrize(
    ("footer", "warning"),
    [
        (",Total,-6.00", ""),
        (",Total,7.00", ""),
        (",Total,-9.00", "line 5: the total is -9.00, but the rows make 6.00"),
        ("2026-03-31,Yhteenveto,-6.00", "line 5: -6.00 is the sum of the rows above"),
    ],
)
def test_the_total_is_compared(footer, warning):
    found = read(f"{HEADER}2026-03-02,A,-2.00\n2026-03-03,B,-5.00\n2026-03-04,C,1.00\n{footer}\n").warnings
    assert [warning in each for each in found] == [True] * bool(warning)


def test_rows_without_a_balance_and_a_second_date_are_pending():
    booked = "Bolt;2026-03-03;2026-03-03;-5,00;90,00\nKiosk;2026-03-02;2026-03-02;-5,00;95,00\n"
    booked += "Bolt;2026-03-01;2026-03-01;-7,00;100,00\n"
    text = f"Hotel;2026-03-04;-;-70,00;-\n{booked}"
    assert entries(text) == ["2026-03-03 -5.00", "2026-03-02 -5.00", "2026-03-01 -7.00"]
    assert "line 1: rows with no balance" in read(text).warnings[0]
    assert len(entries(f"Hotel;2026-03-04;2026-03-04;-70,00;\n{booked}")) == 4


def test_a_column_of_unknown_name_may_hold_the_converted_amounts():
    found = read(
        "Date,Text,Amount,Currency,Veloitus,Account currency\n"
        "2026-03-02,A,-10.00,USD,-9.10,EUR\n2026-03-03,B,-4.00,EUR,-4.00,EUR\n"
    ).transactions[0]
    assert f"{found.amount} {found.currency} {found.foreign_amount} {found.foreign_currency}" == (
        "-9.10 EUR -10.00 USD"
    )


def test_a_balance_is_known_although_rows_are_missing():
    text = "2026-03-02;Kiosk;-12,50;900,00\n2026-03-03;Kranich;-8,00;700,00\n"
    assert entries(text) == ["2026-03-02 -12.50", "2026-03-03 -8.00"]
    assert "the balance is" in read(text).warnings[0]
    with pytest.raises(UsageError, match="which columns"):
        read(text.replace(";900", ";-900").replace(";700", ";-700"))


def test_unsigned_amounts_take_the_direction_that_every_row_states():
    text = f"{HEADER}2026-03-02,Purchase Kiosk,12.50\n2026-03-03,Transfer from Kranich,80.00\n"
    assert entries(text) == BOTH_WAYS
    assert "no signs" in read(text).warnings[0]
    with pytest.raises(UsageError, match="money in or money out"):
        read(f"{text}2026-03-04,Bolt,3.00\n")


def test_a_direction_may_be_given_in_two_languages():
    assert (
        entries("Date,Amount,D/C\n2026-03-02,12.50,Soll/Debit\n2026-03-03,80.00,Haben/Credit\n") == BOTH_WAYS
    )


def test_booking_follows_a_payment_by_days_and_not_by_months():
    header = "Transaction Date,Post Date,Description,Amount\n"
    assert entries(f"{header}06/01/2026,06/02/2026,A,-1.00\n06/02/2026,06/04/2026,B,-2.00\n")[0] == (
        "2026-06-02 -1.00"
    )
    with pytest.raises(UsageError, match="--date-order"):
        read(f"{header}06/01/2026,06/01/2026,A,-1.00\n06/02/2026,06/02/2026,B,-2.00\n")


def test_a_time_zone_in_brackets_is_dropped():
    assert entries(f"{HEADER}20260302120000[-5:EST],A,-1.00\n") == ["2026-03-02 -1.00"]


@pytest.mark.parametrize("name", ["Amount in EUR", "Amount (in EUR)", "Amount in €", "Amount(in Rs)"])
def test_an_amount_in_a_currency_is_not_money_in(name):
    with pytest.raises(UsageError, match="money in or money out"):
        read(f"Date,Description,{name}\n2026-03-02,Kiosk,12.50\n")


@pytest.mark.parametrize("names", ["Amount out EUR,Amount in EUR", "Amount (out),Amount (in)"])
def test_an_amount_in_is_money_in_beside_an_amount_out(names):
    assert entries(f"Date,Text,{names}\n2026-03-02,Kiosk,12.50,\n2026-03-03,Kranich,,80.00\n") == BOTH_WAYS
