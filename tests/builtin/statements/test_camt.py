"""CAMT.052, 053 and 054."""

import datetime
import re
from decimal import Decimal

import pytest

from queueloop.builtin.statements.schema import Transaction
from queueloop.errors import UsageError
from tests.builtin.statements.bank_files import (
    OTHER,
    OWN,
    amounts,
    camt,
    ntry,
    paid_to,
    party,
    read,
    stmt,
    transactions,
)

PLAIN = camt(stmt(ntry("-12.50", paid_to("Acorn & Co", "A-1"), more="<AcctSvcrRef>B7</AcctSvcrRef>")))


def instructed(amount, currency):
    return f'<AmtDtls><InstdAmt><Amt Ccy="{currency}">{amount}</Amt></InstdAmt></AmtDtls>'


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        re.sub(r' xmlns="[^"]*"', "", PLAIN),
        re.sub(r"<(/?)(?=[A-Z])", r"<\1c:", PLAIN).replace("xmlns", "xmlns:c"),
        PLAIN.replace("BOOK", "<Cd>BOOK</Cd>").replace("<Nm>", "<Pty><Nm>").replace("</Nm>", "</Nm></Pty>"),
        PLAIN.replace("BkToCstmrStmt", "BkToCstmrAcctRptV01").replace("Stmt>", "Rpt>"),
        PLAIN.replace("BkToCstmrStmt", "BkToCstmrDbtCdtNtfctn").replace("Stmt>", "Ntfctn>"),
        PLAIN.replace("<Dt>2026-10-05</Dt>", "<DtTm>2026-10-05T23:30:00-08:00</DtTm>"),
        PLAIN.replace("BookgDt", "ValDt"),
        PLAIN.encode("utf-16"),
        f"{PLAIN}\n{PLAIN}",
    ],
    ids=range(10),
)
def test_every_version_and_spelling_reads_alike(text):
    day = datetime.date(2026, 10, 5)
    assert transactions(text) == [
        Transaction(day, Decimal("-12.50"), "EUR", "Acorn & Co", "A-1", OTHER, "B7")
    ]


def test_only_booked_entries_count_and_each_account_is_a_statement():
    first = stmt(ntry("1"), ntry("2", status="PDNG"), ntry("3", status="<Cd>INFO</Cd>"))
    statements = read(camt(first, stmt(ntry("4"), account=OTHER), stmt(ntry("5"))))
    assert [(each.account, amounts(each.transactions)) for each in statements] == [
        (OWN, ["1", "5"]),
        (OTHER, ["4"]),
    ]


def test_a_reversal_keeps_its_sign_and_names_the_other_party():
    parties = f"<RltdPties>{party('Dbtr', 'Us', OWN)}{party('Cdtr', 'Acorn')}</RltdPties>"
    (back,) = transactions(camt(stmt(ntry("9.00", parties, more="<RvslInd>true</RvslInd>"))))
    assert (back.amount, back.party, back.party_account) == (9, "Acorn", OTHER)


def test_a_collective_entry_counts_once_and_keeps_its_payments():
    credit = '<Amt Ccy="EUR">5</Amt><CdtDbtInd>CRDT</CdtDbtInd>'
    (entry,) = transactions(camt(stmt(ntry("-25", instructed(30, "EUR") + paid_to("Acorn", "A-1"), credit))))
    assert (entry.amount, entry.party, amounts(entry.details)) == (-25, "", ["-30", "5"])
    assert (entry.details[0].party, entry.details[0].reference) == ("Acorn", "A-1")


def test_payments_without_amounts_give_only_their_texts():
    (entry,) = transactions(camt(stmt(ntry("-25", paid_to("Acorn", "A-1"), paid_to("Birch", "B-2")))))
    assert (entry.reference, entry.details) == ("Acorn A-1 Birch B-2", ())


def test_a_foreign_amount_is_kept_and_included_charges_are_split_off():
    charged = instructed("100.00", "EUR") + '<Chrgs><Rcrd><Amt Ccy="EUR">7.50</Amt></Rcrd></Chrgs>'
    foreign, with_fee = transactions(
        camt(stmt(ntry("-92", instructed(100, "USD")), ntry("-107.50", charged)))
    )
    assert (foreign.amount, foreign.foreign_amount, foreign.foreign_currency) == (-92, -100, "USD")
    assert amounts([with_fee, *with_fee.details]) == ["-107.50", "-100.00", "-7.50"]


def test_every_part_of_the_remittance_is_in_the_reference():
    payment = (
        "<Refs><EndToEndId>NOTPROVIDED</EndToEndId></Refs><RmtInf><Ustrd>Rent</Ustrd><Ustrd>May</Ustrd>"
        "<Strd><CdtrRefInf><Ref>RF18539007547034</Ref></CdtrRefInf></Strd></RmtInf>"
    )
    assert transactions(camt(stmt(ntry("-1", payment))))[0].reference == "Rent May RF18539007547034"


def test_balances_that_do_not_agree_are_reported_with_their_figures():
    assert read(camt(stmt(ntry("-30.00"), balances=("10.00", "-20.00"))))[0].warnings == ()
    (warning,) = read(camt(stmt(ntry("-30.00"), balances=("10.00", "-25.00"))))[0].warnings
    assert re.search(r"^bank.dat: .* 10.00 .* -30.00 .* -20.00, .* -25.00, .* -5.00", warning)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("12.50", "1.250,00", "Entry 1 .* amount"),
        ("12.50", "NaN", "Entry 1 .* amount"),
        ("<CdtDbtInd>DBIT</CdtDbtInd>", "", "no direction"),
        ("2026-10-05", "05.10.2026", "date"),
        ("BOOK", "HELD", "status"),
        ("</Document>", "", "incomplete"),
        ("<Document", '<!DOCTYPE d [<!ENTITY a "b">]><Document', "entities"),
    ],
)
def test_what_cannot_be_read_is_refused(old, new, cause):
    with pytest.raises(UsageError, match=f"^bank.dat: .*{cause}"):
        read(PLAIN.replace(old, new))
