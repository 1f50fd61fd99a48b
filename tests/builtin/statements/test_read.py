"""Telling formats apart, archives, refusals, and properties of all readers."""

import datetime
import io
import zipfile
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.builtin.statements.overlap import distinct_transactions
from queueloop.builtin.statements.read import read_statement_files
from queueloop.builtin.statements.schema import StatementOptions
from queueloop.errors import UsageError
from tests.builtin.statements.bank_files import camt, mt940, ntry, ofx, paid_to, read, stmt, stmttrn
from tests.support.pages import text_pdf

PDF = text_pdf(["Statement"])
ROWS = st.lists(
    st.tuples(
        st.dates(datetime.date(2025, 12, 25), datetime.date(2026, 1, 5)),
        st.integers(-(10**8), 10**8).filter(bool).map(lambda cents: Decimal(cents).scaleb(-2)),
    ),
    min_size=1,
    max_size=5,
)


def zipped(**members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def in_each_format(rows):
    def swift(amount, day=""):
        return f"{'D' if amount < 0 else 'C'}{day}{abs(amount)}".replace(".", ",")

    total = sum(amount for _, amount in rows)
    entries = (f":61:{day:%y%m%d}{swift(amount)}NTRF\n:86:Acorn" for day, amount in rows)
    return [
        camt(stmt(*(ntry(amount, paid_to("Acorn"), day=day) for day, amount in rows), balances=(0, total))),
        mt940(*entries, opening="C251201EUR0,", closing=swift(total, "260131EUR")),
        ofx(*(stmttrn(amount, "<NAME>Acorn", f"{day:%Y%m%d}") for day, amount in rows)),
    ]


def rows_of(statements):
    return [(each.date, each.amount) for statement in statements for each in statement.transactions]


def test_an_archive_gives_its_statements_and_balances_are_checked_from_file_to_file():
    first = camt(stmt(ntry("5"), balances=("0", "5")))
    third = camt(stmt(ntry("1", day="2026-10-07"), balances=("8", "9"), day="2026-10-07"))
    table = "Date,Description,Amount\n2026-10-05,Acorn,-4.00\n2026-10-06,Birch,9.00\n"
    statements = read(zipped(a=first, b=third, c=table, d=PDF))
    assert [each.name for each in statements] == ["bank.dat/a", "bank.dat/b", "bank.dat/c"]
    assert statements[0].warnings == ("bank.dat/d is a PDF, and is left out.",)
    assert "may be missing" in statements[1].warnings[0]
    apart = read_statement_files([("a", first.encode()), ("b", third.encode())], StatementOptions())
    assert [len(each.warnings) for each in apart] == [0, 1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n", "empty"),
        (PDF, "PDF.* Download"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), r"\.xls.* Save it as"),
        ("!Type:Bank\nD1/2/26\nT-4.00\n^\n", "QIF"),
        ('<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"/>', "an invoice"),
        ("<Document><CstmrCdtTrfInitn/></Document>", "order to pay"),
        (zipped(a=camt(stmt()))[:-30], "cut off"),
    ],
    ids=range(8),
)
def test_another_kind_of_file_is_refused_with_the_cause(content, cause):
    with pytest.raises(UsageError, match=f"^bank.dat: .*{cause}"):
        read(content)


@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(ROWS)
def test_every_format_gives_back_what_was_written(rows):
    statements = [statement for text in in_each_format(rows) for statement in read(text)]
    assert [(rows_of([each]), each.warnings) for each in statements] == [(rows, ())] * 3
    assert len(distinct_transactions(statements[:2])) == len(rows)


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(ROWS, st.floats(0, 1))
def test_a_file_cut_anywhere_is_whole_or_says_so(rows, share):
    for text in in_each_format(rows):
        with suppress(UsageError):
            statements = read(text[: int(len(text) * share)])
            assert rows_of(statements) == rows[: len(rows_of(statements))]
            assert rows_of(statements) == rows or statements[0].warnings
