"""MT940, with the layouts of its :86: field."""

import re

import pytest

from queueloop.errors import UsageError
from tests.builtin.statements.bank_files import OTHER, OWN, amounts, mt940, read, transactions

ENTRY = ":61:2610051005D12,50NTRFNONREF//B7"
PLAIN = mt940(ENTRY, ":86:Rent", closing="C261031EUR87,50")


@pytest.mark.parametrize(
    ("entry", "day", "amount"),
    [
        ("261005C12,NTRFNONREF", "2026-10-05", "12"),
        ("2610051006DR000012,5NTRFNONREF", "2026-10-06", "-12.5"),
        ("261005    D12,50 NTRF", "2026-10-05", "-12.50"),
        ("2610051005RC12,50NTRF", "2026-10-05", "-12.50"),
        ("2610051005RDR12,50NTRF", "2026-10-05", "12.50"),
        ("261005D12.50NTRF", "2026-10-05", "-12.50"),
        ("261005D12,50", "2026-10-05", "-12.50"),
        ("2612310102D1,NTRF", "2027-01-02", "-1"),
        ("2701021231D1,NTRF", "2026-12-31", "-1"),
        ("260230D1,NCHG", "2026-02-28", "-1"),
    ],
)
def test_an_entry_has_its_booking_date_and_sign(entry, day, amount):
    (read_entry,) = transactions(mt940(f":61:{entry}"))
    assert (str(read_entry.date), str(read_entry.amount), read_entry.currency) == (day, amount, "EUR")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "166?00GUTSCHRIFT?20EREF+NOTPROVIDED?21SVWZ+Lieferung Rechnung 202?226-0417?3\n"
            f"1{OTHER}?32Eichenhof Maschinen und Anl?33agen GmbH",
            ("Eichenhof Maschinen und Anlagen GmbH", OTHER, "Lieferung Rechnung 2026-0417"),
        ),
        (
            "008?00DAUERAUFTRAG?20Miete?21Mai?3012030000?31555666?32Lind",
            ("Lind", "12030000 555666", "Miete Mai"),
        ),
        (
            f"/EREF/E-9//CNTP/{OTHER}/NWBKGB2L/Eik Kant\noor BV///REMI/USTD//Factuur 2026/17/",
            ("Eik Kantoor BV", OTHER, "Factuur 2026/17 E-9"),
        ),
        (f"/TRTP/SEPA/IBAN/{OTHER}/NAME/Eik BV/REMI/F 17/EREF/NOTPROVIDED", ("Eik BV", OTHER, "F 17")),
        (
            "/BENM//NAME/Beuk NV/REMI/STRD/BBA/+++090/9337/55493+++",
            ("Beuk NV", "", "+++090/9337/55493+++"),
        ),
        (f"SEPA OVERBOEKING IBAN: {OTHER}\nNAAM: EIK BV OMSCHRIJVING: F 17", ("EIK BV", OTHER, "F 17")),
        (f"Factuur 17\nREK: {OTHER}/NAAM: EIK BV", ("EIK BV", OTHER, "Factuur 17")),
        (
            f"020~00TRF~20FV 12/2026~21\xff~29123~32DAB SP. Z O.O.~38{OTHER}",
            ("DAB SP. Z O.O.", OTHER, "FV 12/2026"),
        ),
        (f"0510<00Przelew<20FV 12<27Dab SA<29ul. Polna 1<38{OTHER}", ("Dab SA", OTHER, "FV 12")),
        ("911 PRZELEW; Z RACH.: 5611; OD: DAB SA; TYT.: FV 12; TNR: 1", ("DAB SA", "5611", "FV 12")),
        ("Card 12 Oct at 09\n:15:00 Cafe", ("", "", "Card 12 Oct at 09 :15:00 Cafe")),
        (f"{'x' * 58} INV-20\n26-17 {OTHER}", ("", OTHER, f"{'x' * 58} INV-2026-17 {OTHER}")),
    ],
)
def test_each_layout_gives_the_party_its_account_and_the_reference(text, expected):
    (entry,) = transactions(mt940(ENTRY, f":86:{text}"))
    assert (entry.party, entry.party_account, entry.reference) == expected


def test_the_entry_itself_may_name_the_party_or_a_foreign_amount():
    named, foreign = transactions(mt940(":61:261005D1,N0600123456789      EIK BV", ENTRY, "/OCMT/USD14,/"))
    assert (named.party, named.party_account) == ("EIK BV", "0123456789")
    assert (foreign.foreign_amount, foreign.foreign_currency) == (-14, "USD")


@pytest.mark.parametrize(
    "text",
    [
        "{1:F01BANK}{2:O940X}{3:{108:1}}{4:\n" + PLAIN.replace("-\n", "-}{5:{CHK:0}}"),
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "@@"),
        f"\x01{PLAIN}\x03" * 3,
        "BANKNL2A\n940\n" + PLAIN.replace(OWN, f"{OWN}EUR").replace("-\n", ":86:Our rates change\n"),
    ],
    ids=range(5),
)
def test_what_surrounds_a_message_is_passed_over(text):
    (statement,) = read(text)
    assert (statement.account, statement.warnings) == (OWN, ())
    assert [(str(each.amount), each.reference) for each in statement.transactions] == [("-12.50", "Rent")]


def test_a_statement_must_open_as_the_last_closed_in_whichever_order_they_stand():
    november = mt940(opening="C261031EUR87,50", closing="C261130EUR87,50")
    assert read(november + PLAIN)[0].warnings == ()
    (warning,) = read(PLAIN + november.replace("87,50", "80,00"))[0].warnings
    assert re.search(r"closes with 87.50, .* opens with 80.00, a difference of -7.50", warning)


def test_provisional_reports_are_not_read():
    report = f":20:R\n:25:{OWN}\n:34F:EUR0,\n:13D:2611011200+0100\n:61:261101D3,NTRF\n:90D:1EUR3,\n-\n"
    (statement,) = read(PLAIN + report)
    assert amounts(statement.transactions) == ["-12.50"]
    assert "MT942" in statement.warnings[0]
    with pytest.raises(UsageError, match="MT942 reports are provisional"):
        read(report)


@pytest.mark.parametrize("entry", ["261305D1,NTRF", "261005X1,NTRF", "261005D1.234,50NTRF", "261005D12"])
def test_an_entry_that_cannot_be_read_is_refused_with_its_line(entry):
    with pytest.raises(UsageError, match=r"bank\.dat: Line 5 has"):
        read(mt940(f":61:{entry}"))
