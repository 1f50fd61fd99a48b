"""OFX and QFX, versions 1 and 2."""

import re

import pytest

from queueloop.errors import UsageError
from tests.builtin.statements.bank_files import amounts, ofx, read, stmttrn, transactions

SGML = ofx(
    stmttrn("-4.20", "<CHECKNUM>\n<NAME>Café M&S &amp; Co\n<MEMO>a < b\n", "20261005233000.000[-8:PST]")
)
XML = '<?xml version="1.0"?><?OFX OFXHEADER="200"?>' + re.sub(
    r"<(TRNTYPE|DTPOSTED|TRNAMT|FITID|NAME|MEMO)>(.*)", r"<\1>\2</\1>", SGML[SGML.index("<OFX>") :]
).replace("<CHECKNUM>", "<CHECKNUM/>").replace("a < b", "<![CDATA[a < b]]>")


@pytest.mark.parametrize("content", [SGML, SGML.encode("cp1252"), SGML.replace("\n", ""), XML], ids=range(4))
def test_both_versions_read_alike(content):
    (statement,) = read(content)
    (entry,) = statement.transactions
    assert (statement.account, statement.warnings) == ("4000123412341234", ())
    assert (str(entry.date), str(entry.amount), entry.currency) == ("2026-10-05", "-4.20", "GBP")
    assert (entry.party, entry.reference) == ("Café M&S & Co", "a < b")


def test_amounts_have_either_decimal_mark():
    written = ["-4,20", "+.50", "1.234,56", "-1,234.56", "-0007"]
    assert amounts(transactions(ofx(*map(stmttrn, written)))) == [
        "-4.20",
        "0.50",
        "1234.56",
        "-1234.56",
        "-7",
    ]


def test_corrections_apply_and_pending_entries_are_left_out():
    def correcting(bank_id, action):
        return f"<CORRECTFITID>{bank_id}\n<CORRECTACTION>{action}\n"

    entries = [stmttrn(-n, bank_id=n) for n in (1, 2, 3)] + [
        stmttrn(-10, correcting(1, "REPLACE"), bank_id=4),
        stmttrn(-2, correcting(2, "DELETE"), bank_id=5),
        stmttrn(-20, correcting(99, "REPLACE"), bank_id=6),
    ]
    pending = "<BANKTRANLISTP><STMTTRNP><DTTRAN>20261006<TRNAMT>-8</STMTTRNP></BANKTRANLISTP>"
    (statement,) = read(ofx(*entries, after=pending))
    assert amounts(statement.transactions) == ["-3", "-10", "-20"]
    assert "transaction 99, which is not in this file" in statement.warnings[0]


@pytest.mark.parametrize(("tag", "amount"), [("CURRENCY", "-100.00"), ("ORIGCURRENCY", "-80.00")])
def test_a_foreign_amount_is_given_in_both_currencies(tag, amount):
    (entry,) = transactions(ofx(stmttrn(amount, f"<{tag}><CURRATE>0.8<CURSYM>USD</{tag}>")))
    assert (entry.amount, entry.currency, entry.foreign_amount, entry.foreign_currency) == (
        -80,
        "GBP",
        -100,
        "USD",
    )


def test_signs_that_contradict_the_types_are_never_taken_silently():
    (unsigned,) = read(ofx(stmttrn(5, kind="DEBIT"), stmttrn(7, kind="CREDIT")))
    assert (amounts(unsigned.transactions), len(unsigned.warnings)) == (["-5", "7"], 1)
    inverted = ofx(stmttrn(5, kind="DEBIT"), stmttrn(-7, kind="CREDIT"))
    with pytest.raises(UsageError, match="--money-out positive"):
        read(inverted)
    assert amounts(transactions(inverted, money_out="positive")) == ["-5", "7"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (ofx(stmttrn("ten")), "Transaction 1 has 'ten' as its amount"),
        (ofx(stmttrn(1), stmttrn(2, day="20261305")), "Transaction 2 has '20261305' as its date"),
        (ofx(stmttrn(1), stmttrn(2).replace("<STMTTRN>", "")), "amount 2 is in no entry"),
        ("<OFX><STATUS><CODE>2000<SEVERITY>ERROR<MESSAGE>Try later</STATUS></OFX>", "Try later"),
    ],
    ids=range(4),
)
def test_what_cannot_be_read_is_refused(content, cause):
    with pytest.raises(UsageError, match=cause):
        read(content)
