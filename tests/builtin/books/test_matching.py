"""Matching bank transactions to documents."""

import datetime
import random
from collections import Counter
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.bank_year import generate
from benchmarks.matching import score
from queueloop.builtin.books.matching.matcher import match
from queueloop.builtin.books.matching.schema import Allocation, Decision, NearMiss, Payable
from queueloop.builtin.statements.schema import Transaction

D = Decimal
ACME = "Acme Tools Ltd"
IBAN = "GB29NWBK60161331926819"


def on(day):
    return datetime.date(2026, 1, 1) + datetime.timedelta(day)


def bill(name, total, day=0, party=ACME, kind="invoice", currency="GBP", terms=None, **more):
    due = None if terms is None else on(day + terms)
    return Payable(name, kind, party, D(total), currency, on(day), due, more.pop("numbers", (name,)), **more)


def paid(amount, day=3, party="ACME TOOLS", reference="", currency="GBP", **more):
    return Transaction(on(day), -D(amount), currency, party, reference, **more)


def run(transactions, documents, decisions=None):
    decided = {str(at): decision for at, decision in (decisions or {}).items()}
    return match({str(at): one for at, one in enumerate(transactions)}, documents, decided)


def told(transactions, documents, decisions=None):
    """For each transaction its documents, a question mark and the first candidates, or its status."""
    return [
        "?" + "+".join(one.candidates[0])
        if one.status == "needs_review"
        else "+".join(sorted(part.document for part in one.allocations)) or one.status
        for one in run(transactions, documents, decisions).matches
    ]


@pytest.mark.parametrize(
    ("vendor", "text"),
    [
        ("Müller Bürobedarf GmbH & Co. KG", "MUELLER BUEROBEDARF"),
        ("Müller Bürobedarf GmbH", "MLLER BROBEDARF"),
        ("Müller Bürobedarf GmbH", "M?LLER B?ROBEDARF"),
        ("Mueller Buerobedarf GmbH", "Müller Bürobedarf"),
        ("Northern Office Supplies Ltd", "NORTHERN OFFICE SU"),
        ("Northern Office Supplies Ltd", "NORTHERN OFFICE S LEEDS GB"),
        ("Northern Office Supplies Ltd", "NORTHERNOFFICESUPPLIES"),
        ("Northern Office Supplies Ltd", "NRTHRN OFFC SPPLS"),
        ("Northern Office Supplies Ltd", "NOS LTD"),
        ("Northern Office Supplies Ltd", "N O SUPPLIES"),
        ("Northern Office Supplies Ltd", "NORTHERN OFFICE LEEDS"),
        ("British Gas Services Ltd", "BRIT GAS SVCS"),
        ("Jane Whitlock", "WHITLOCK J"),
        ("Jane Whitlock", "MS J WHITLOCK"),
        ("The Corner Café", "SQ *CORNER CAFE London"),
        ("Joe's Bar & Grill", "ZETTLE_*JOES BAR AND GRI"),
        ("Canalside Workspace LLP", "GOCARDLESS CANALSIDEWO"),
        ("Canalside Workspace LLP", "PAYPAL *CANALSIDE 35314369001"),
        ("Canalside Workspace LLP", "Kortbetaling CANALSIDE WORKSPACE"),
        ("Amazon EU S.à r.l.", "AMZN Mktp UK*2K4LM9XY5"),
        ("Amazon EU S.à r.l., UK Branch", "Amazon.co.uk*AB12C3"),
        ("Amazon Web Services EMEA SARL", "AWS EMEA"),
        ("Adobe Systems Software Ireland Ltd", "ADOBE *CREATIVE CLD"),
        ("Adobe Systems Software Ireland Ltd", "ADOBE CREATIVE CLOUD"),
        ("Google Cloud EMEA Limited", "GOOGLE*GSUITE_FERNHIL"),
        ("Hetzner Online GmbH", "CARD PAYMENT TO WWW.HETZNER.COM ON 02-01-2026"),
        ("Slack Technologies Limited", "SLACK T0123ABCD DUBLIN"),
        ("Zoom Video Communications, Inc.", "ZOOM.US 888-799-9666"),
        ("Transport for London", "TFL TRAVEL CH"),
        ("Direct Line Insurance", "DD DIRECT LINE"),
        ("Stripe Payments UK Ltd", "STRIPE"),
        ("Dr. Anna Weiß", "WEISS, ANNA"),
        ("Ashby Upholstery Ltd", "SHBY PHLSTRY"),
        ("Ashby Upholstery Ltd", "ASHBY UPHOLSTERYLONDON"),
        ("Ashby Upholstery Ltd", "ASHBY UPHOLSTERY OFFICE RENT"),
        ("Ashby Upholstery Ltd", "XQ ASHBY UPHOLST"),
        ("O2", "O2 DD 0412"),
        ("123 Reg Ltd", "123-REG"),
        ("B&Q plc", "B & Q 1162"),
        ("ООО Ромашка", "РОМАШКА"),
        ("Shell U.K. Oil Products Limited", "SHELL WETHERBY 8636"),
        ("British Gas Trading Limited", "BRITISH GAS BUSINE 9927799"),
        ("Amazon EU S.à r.l.", "AMZNBusiness*AB12C3"),
        ("Wm Morrison Supermarkets Ltd", "W M MORRISON STORE RIPON"),
        ("Wm Morrison Supermarkets Ltd", "MORRISONS PETROL 2661"),
        ("Uber London Ltd", "UBR* PENDING.UBER.COM"),
        ("Deutsche Telekom AG", "TELEKOM DEUTSCHLAND"),
        ("Telekom Deutschland GmbH", "DEUTSCHE TELEKOM"),
        ("Thornbury Plumbing Ltd", "THORNBERY PLUMBING"),
        ("Thornbury Plumbing Ltd", "THONRBURY PLUMBING"),
    ],
)
def test_a_name_is_found_as_banks_write_it(vendor, text):
    documents = [bill("a", "83.17", party=vendor), bill("b", "83.17", party="Other Works Ltd")]
    assert told([paid("83.17", party=text)], documents) == ["a"]
    assert told([paid("83.17", party="", reference=text)], documents) == ["a"]


@pytest.mark.parametrize(
    ("vendor", "text"),
    [
        ("Smith Plumbing Ltd", "SMITH ROOFING"),
        ("Smith Plumbing Ltd", "SMITH UPHOLSTERY"),
        ("Smith Plumbing Ltd", "JONES PLUMBING LTD"),
        ("Northern Office Supplies", "NORTHERN OFFICE CLEANING"),
        ("Ashby Upholstery Ltd", "ASHBY UPHOLSTERY SUPPLIES LTD"),
        ("Wharfedale Cycle Distribution Ltd", "WHARFEDALE GOLF CL"),
        ("Ingleby Electrical Services Ltd", "DR T INGLEBY"),
        ("Baker Plumbing Ltd", "BARKER PLUMBING"),
        ("Apple", "APPLEBY GARAGE"),
        ("Baker Ltd", "BOOKER"),
        ("Leeds Print Ltd", "COSTA LEEDS"),
        ("Stripe Payments UK Ltd", "STRIPE *KESTREL"),
        ("PayPal (Europe) S.à r.l.", "PAYPAL *KESTREL"),
        ("Card Factory", "CARD PAYMENT 1234"),
    ],
)
def test_another_business_with_the_same_amount_is_no_match(vendor, text):
    assert told([paid("83.17", party=text)], [bill("a", "83.17", party=vendor)]) == ["?a"]


@pytest.mark.parametrize(
    ("number", "text"),
    [
        ("INV-001042", "inv001042"),
        ("INV-001042", "1042"),
        ("INV-001042", "INV 00 10 42"),
        ("RE-2026-0042", "SVWZ+RechnungRE-2026-\n0042vom 02.01.2026"),
        ("RE-2026-0042", "2026/42"),
        ("RE-2026-0042", "202600420001"),
        ("2026-01-02", "Invoice 2026-01-02"),
        ("A1B2C3D4-0007", "A1B2C3D4 0007"),
        ("77120045", "PAYMENT 771200"),
        ("42", "Invoice 42"),
        ("42", "42"),
    ],
)
def test_a_number_singles_out_one_of_two_equal_bills(number, text):
    documents = [bill("a", "50", 0, numbers=(number,)), bill("b", "50", 19, numbers=("9",))]
    assert told([paid("50", 20, reference=text)], documents) == ["a"]


def test_a_long_number_needs_no_name_and_a_short_one_does():
    documents = [bill("INV-77120", "83.17"), bill("42", "61.13"), bill("2026", "29.41")]
    payments = [
        paid(one.total, party=payee, reference=one.id)
        for one, payee in zip(documents, ("OWL", "EMU", "JAY"), strict=True)
    ]
    assert told(payments, documents) == ["INV-77120", "?42", "?2026"]


def test_two_vendors_may_use_one_number():
    documents = [bill(name, "90", party=name, numbers=("INV-1001",)) for name in ("Kestrel", "Osprey")]
    assert told([paid("90", party="OSPREY", reference="INV-1001")], documents) == ["Osprey"]
    assert told([paid("90", party="", reference="INV-1001")], documents) == ["?Kestrel"]


def test_an_account_or_a_customer_number_stands_in_for_the_name():
    documents = [bill("a", "83.17", accounts=(IBAN,)), bill("b", "20.10", references=("C-8812004",))]
    payments = [
        paid("83.17", party="X", party_account="60-16-13 31926819"),
        paid("20.10", 4, "Y", "C8812004"),
    ]
    assert told(payments, documents) == ["a", "b"]


@pytest.mark.parametrize("reference", ["INV 1041/1042/43", "1041 1042 10", "", "1041-1043"])
def test_one_payment_for_several_bills(reference):
    totals = {"1040": "77.70", "1041": "120.10", "1042": "64.35", "1043": "300"}
    documents = [bill(number, total, at) for at, (number, total) in enumerate(totals.items())]
    assert told([paid("484.45", 20, reference=reference)], documents) == ["1041+1042+1043"]


@pytest.mark.parametrize("reference", ["INV-1041 CN-7", "INV-1041", ""])
def test_a_credit_note_is_set_against_a_bill(reference):
    documents = [bill("INV-1041", "120.10"), bill("CN-7", "-20", 2, kind="credit_note")]
    assert told([paid("100.10", 20, reference=reference)], documents) == ["CN-7+INV-1041"]


@pytest.mark.parametrize("reference", ["INV-1041", ""])
def test_instalments_settle_their_parts_and_confirm_nothing(reference):
    payments = [paid(part, day, reference=reference) for part, day in (("1000", 3), ("200", 33))]
    result = run(payments, [bill("INV-1041", "1200")])
    assert [one.allocations[0].amount for one in result.matches] == [1000, 200]
    assert not result.confirmed and not result.near_misses


@pytest.mark.parametrize("reference", ["INV-1041", ""])
@pytest.mark.parametrize(
    ("kind", "amount"), [("invoice", "486.57"), ("invoice", "511.50"), ("receipt", "546.15")]
)
def test_a_discount_fee_or_tip_settles_the_whole(kind, amount, reference):
    result = run([paid(amount, reference=reference)], [bill("INV-1041", "496.50", kind=kind)])
    assert result.matches[0].allocations == (Allocation("INV-1041", D("496.50"), D(amount)),)
    assert not result.confirmed


def test_refunds():
    documents = [bill("note", "-30.20", kind="credit_note"), bill("till", "18.40", kind="receipt")]
    payments = [
        paid("-30.20"),
        paid("18.40", 1),
        paid("-18.40", 9),
        paid("-7.77"),
        paid("-5", party="X"),
        paid("0"),
    ]
    assert told(payments, documents) == ["note", "till", "till", "no_document", "ignored", "ignored"]


@pytest.mark.parametrize("text", ["RETURNED DD", ""])
def test_a_returned_debit_and_its_repeat_pay_one_month(text):
    payments = [paid("49", 3), paid("-49", 5, reference=text), paid("49", 15), paid("49", 34)]
    matches = run(payments, [bill("jan", "49"), bill("feb", "49", 31)]).matches
    parts = [(one.allocations[0].document, one.allocations[0].amount) for one in matches]
    assert parts == [("jan", 49), ("jan", -49), ("jan", 49), ("feb", 49)]


@pytest.mark.parametrize("reference", ["INV-1041", ""])
def test_a_bill_paid_twice_is_one_question(reference):
    payments, documents = (
        [paid("83.17", day, reference=reference) for day in (3, 9)],
        [bill("INV-1041", "83.17")],
    )
    assert told(payments, documents) == ["INV-1041", "?INV-1041"]
    assert "twice" in run(payments, documents).matches[1].reason
    assert told(payments, documents, {1: Decision(("INV-1041",))}) == ["INV-1041"] * 2


def test_a_collective_entry_is_matched_by_its_details():
    details = (paid("83.17"), paid("20.10", party="KESTREL"), paid("5", party="NOBODY"))
    entry = paid("108.27", party="", reference="BULK", details=details)
    (one,) = run([entry], [bill("a", "83.17"), bill("b", "20.10", party="Kestrel")]).matches
    assert (one.status, [part.document for part in one.allocations]) == ("matched", ["a", "b"])
    assert one.undocumented == details[2:]


@pytest.mark.parametrize(
    ("more", "confirmed"),
    [
        ({"foreign_amount": D(-120), "foreign_currency": "USD"}, {"a": (120, "USD")}),
        ({"reference": "USD 120,00 RATE 1.3100"}, {"a": (120, "USD")}),
        ({}, {}),
    ],
)
def test_a_foreign_bill_gets_its_amount_in_the_banks_currency(more, confirmed):
    result = run([paid("91.60", **more)], [bill("a", "120", currency="USD")])
    assert result.matches[0].allocations == (Allocation("a", D(120), D("91.60")),)
    assert result.confirmed == confirmed


def test_a_rate_is_learned_nearby():
    payments, documents = [paid("84")], [bill("a", "100", currency="USD"), bill("b", "120", currency="USD")]
    other = paid("7", party="KESTREL", foreign_amount=D(-10), foreign_currency="USD")
    assert told(payments, documents)[0].startswith("?")
    assert told([*payments, other], documents)[0] == "b"


def test_an_amount_due_pays_the_arrears_too():
    documents = [bill("old", "106.02"), bill("new", "114.24", 31, amount_due=D("220.26"))]
    assert told([paid("220.26", 40)], documents) == ["new+old"]
    result = run([paid("220.26", 40)], documents[1:])
    assert (result.matches[0].allocations[0].amount, result.confirmed) == (D("114.24"), {})


@pytest.mark.parametrize(("lag", "terms"), [(0, None), (2, 14), (14, 14), (30, 30), (25, None), (-2, None)])
@pytest.mark.parametrize(
    ("months", "missing"), [(range(12), 5), (range(4, 8), 4), (range(4, 7), 5), ((4, 5), 9)]
)
@pytest.mark.parametrize(("currency", "amount"), [("GBP", "20"), ("USD", "15.40")])
def test_each_payment_of_a_subscription_gets_its_own_month(lag, terms, months, missing, currency, amount):
    days = [(datetime.date(2026, month + 1, 1) - on(0)).days for month in range(12)]
    documents = [bill(f"m{at}", "20", day, terms=terms, currency=currency) for at, day in enumerate(days)]
    del documents[missing]
    expected = ["no_document" if month == missing else f"m{month}" for month in months]
    found = told([paid(amount, days[month] + lag) for month in months], documents)
    if lag == 30 and missing in months and len(months) < 12:
        # Paying each bill on its day of issue explains as many of these payments.
        assert len(set(found)) == len(found)
    else:
        assert found == expected


def test_equal_payments_and_bills_pair_in_date_order():
    assert told([paid("50", 25), paid("50", 12)], [bill("b", "50", 10), bill("a", "50")]) == ["b", "a"]


@pytest.mark.parametrize(
    ("kind", "every", "lag"), [("receipt", 1, 2), ("invoice", 7, 30), ("invoice", 3, 20)]
)
def test_bills_that_come_faster_than_they_are_paid_keep_their_order(kind, every, lag):
    documents = [bill(f"b{at}", "3.20", at * every, kind=kind) for at in range(40)]
    assert told([paid("3.20", at * every + lag) for at in range(40)], documents) == [
        one.id for one in documents
    ]


def test_the_day_of_a_card_purchase_picks_its_receipt():
    documents = [bill(name, "3.20", day, kind="receipt") for name, day in (("a", 1), ("b", 3))]
    assert told([paid("3.20", 4, "CARD PAYMENT TO ACME TOOLS ON 02-01-2026")], documents) == ["a"]


def test_a_refund_may_quote_the_invoice_of_its_credit_note():
    documents = [bill("INV-1041", "90"), bill("note", "-30.20", 9, kind="credit_note")]
    payments = [paid("90", reference="INV-1041"), paid("-30.20", 12, reference="INV-1041")]
    assert told(payments, documents) == ["INV-1041", "note"]


def test_a_short_payment_leaves_the_rest_of_a_certain_total_open():
    result = run([paid("1000", reference="INV-1041")], [bill("INV-1041", "1200", is_total_certain=True)])
    assert result.matches[0].allocations[0].amount == 1000


def test_a_decision_for_a_short_payment_leaves_the_rest_open():
    result = run([paid("1000", party="X")], [bill("a", "1200")], {0: Decision(("a",))})
    assert (result.matches[0].allocations[0].amount, result.confirmed) == (1000, {})


def test_an_absurd_amount_is_only_a_payment_without_a_document():
    assert told([paid("1e30")], [bill("a", "1200")]) == ["no_document"]


def test_an_unlisted_phrase_of_the_bank_is_no_payee():
    shops = ["OWL", "EMU", "JAY", "TERN", "WREN", "ROOK", "OWL"]
    found = told([paid("9", 3, "Pirkums", shop) for shop in shops], [], {0: Decision(ignores="payee")})
    assert found == ["ignored", *["no_document"] * 5, "ignored"]


def test_a_standing_order_may_keep_its_first_reference():
    documents = [bill(f"INV-104{month}", "900", 30 * month) for month in range(4)]
    payments = [paid("900", 30 * month + 2, reference="INV-1040") for month in range(4)]
    assert told(payments, documents) == [one.id for one in documents]


def test_a_sale_is_paid_by_money_in():
    documents = [bill("FD-1051", "-1800", party="Kestrel plc", kind="sale")]
    assert told([paid("1800", party="KESTREL"), paid("-1800", 30, "KESTREL")], documents) == [
        "no_document",
        "FD-1051",
    ]


@pytest.mark.parametrize("amount", ["50", "83.17"])
def test_a_payment_to_another_known_vendor_is_no_question(amount):
    documents = [bill("a", amount), bill("b", "7.12", party="Kestrel")]
    assert told([paid(amount, party="KESTREL")], documents) == ["no_document"]


def test_money_from_a_person_is_not_from_a_supplier_with_that_surname():
    assert told([paid("-61", party="DR T ACME INV-1871")], [bill("a", "83.17")]) == ["ignored"]


def test_a_name_that_is_in_doubt_is_not_said_to_have_rounded():
    (one,) = run([paid("254", party="ACME GOLF")], [bill("a", "254")]).matches
    assert one.status == "needs_review" and "leaves a doubt" in one.reason


@pytest.mark.parametrize(("count", "others", "mark"), [(3, 0, ""), (2, 0, "?"), (3, 4, "?")])
def test_a_payee_that_mostly_fits_one_vendors_bills_is_that_vendor(count, others, mark):
    documents = [bill(f"b{at}", f"8{at}.17", 30 * at) for at in range(count)]
    payments = [paid(one.total, 30 * at + 2, "OWL") for at, one in enumerate(documents)]
    payments += [paid("7.31", day, "OWL") for day in range(others)]
    assert told(payments, documents)[:count] == [mark + one.id for one in documents]


@pytest.mark.parametrize(
    ("text", "terms", "amount", "day", "expected"),
    [
        ("SQ *ACME TOOLS", None, "51.40", 2, "a"),
        ("ACME TOOLS LEEDS", 0, "51.40", 2, "a"),
        ("SQ *ACME TOOLS", None, "57.12", 2, "?a"),
        ("ACME TOOLS", None, "57.12", 2, "?a"),
        ("SQ *ACME TOOLS", None, "67.12", 2, "no_document"),
        ("SQ *ACME TOOLS", None, "57.12", 20, "no_document"),
        ("ACME TOOLS", 30, "57.12", 2, "no_document"),
    ],
)
def test_a_card_payment_may_add_a_tip_to_an_invoice(text, terms, amount, day, expected):
    assert told([paid(amount, day, text)], [bill("a", "46.73", terms=terms)]) == [expected]


@pytest.mark.parametrize("terms", [None, 0])
def test_a_card_charge_does_not_take_an_old_bill(terms):
    (found,) = told([paid("65.60", 190, "ACME TOOLS*X1")], [bill("a", "65.60", terms=terms)])
    assert found in ("no_document", "?a")


def test_a_sum_leaves_a_bill_that_was_paid_with_a_discount():
    documents = [
        bill("a", "324", terms=30),
        bill("b", "189.35", 52, terms=30),
        bill("c", "324", 73, terms=30),
    ]
    assert told([paid("317.52"), paid("513.35", 82)], documents) == ["a", "b+c"]


@pytest.mark.parametrize(("day", "expected"), [(70, "?b"), (87, "b")])
def test_equal_bills_months_apart_are_a_question_unless_one_falls_due(day, expected):
    documents = [bill("a", "356.39", terms=30), bill("b", "356.39", 57, terms=30)]
    assert told([paid("356.39", day)], documents) == [expected]


def test_a_bill_of_weeks_later_was_not_paid_twice():
    assert told([paid("9.99", 0), paid("9.99", 21)], [bill("a", "9.99", 20)]) == ["no_document", "a"]


def test_a_returned_debit_without_a_bill_needs_no_document():
    payments = [paid("49"), paid("-49", 4, reference="UNPAID DD"), paid("49", 12)]
    assert told(payments, []) == ["ignored", "ignored", "no_document"]


def test_a_decision_or_a_reference_teaches_the_name():
    documents = [bill("INV-77120", "83.17"), bill("b", "20.10", 30)]
    later = paid("20.10", 33, "JH HOLDINGS 0302")
    assert (
        told([paid("83.17", party="JH HOLDINGS 0401"), later], documents, {0: Decision(("INV-77120",))})[1]
        == "b"
    )
    assert told([paid("83.17", 3, "JH HOLDINGS", "INV-77120"), later], documents)[1] == "b"


@pytest.mark.parametrize(
    ("decision", "expected"),
    [
        (Decision(("b", "gone")), "b"),
        (Decision(("gone",)), "a"),
        (Decision(), "no_document"),
        (Decision(ignores="payment"), "ignored"),
    ],
)
def test_a_decision_wins(decision, expected):
    assert told([paid("83.17")], [bill("a", "83.17"), bill("b", "90", party="Kestrel")], {0: decision}) == [
        expected
    ]


@pytest.mark.parametrize(
    ("first", "same", "other"),
    [
        (("HMRC VAT 0126", ""), ("HMRC VAT 0426", "Q1"), ("HMRC PAYE", "")),
        (("", "SALARY JAN J SMITH"), ("", "SALARY FEB J SMITH"), ("", "SALARY FEB K JONES")),
        (("PAYPAL *SPOTIFY 4029", ""), ("PAYPAL *SPOTIFY P1A2B3", ""), ("PAYPAL *EBAY", "")),
        (("PayPal Europe S.a.r.l. et Cie S.C.A", "1 Spotify"), ("PayPal", "2 Spotify"), ("PayPal", "3 eBay")),
        (
            ("CARD PAYMENT", "TFL ON 02 JAN"),
            ("CARD PAYMENT", "TFL ON 09 MAR"),
            ("CARD PAYMENT", "PRET ON 02 JAN"),
        ),
        (("A VESPER WAGES SEP", ""), ("A VESPER", "WAGES OCT"), ("B LARK", "WAGES OCT")),
        (("Kortbetaling", "DSB 0201"), ("Kortbetaling", "DSB 0903"), ("Kortbetaling", "NETTO")),
        (("", "BANK CHARGES 01/26"), ("", "BANK CHARGES 02/26"), ("", "")),
        (("TESCO STORES 3297 LEEDS", ""), ("TESCO STORES 2041 YORK", ""), ("TESLA", "")),
    ],
)
def test_a_payee_that_needs_no_document_is_remembered(first, same, other):
    payments = [paid("9", 20, *first), paid("11", 3, *same), paid("9", 21, *other)]
    assert told(payments, [], {0: Decision(ignores="payee")}) == ["ignored", "ignored", "no_document"]


def test_a_payment_that_is_short_for_no_reason_leaves_the_rest_open():
    documents = [bill("INV-1041", "1481.40", is_total_certain=True)]
    (found,) = run([paid("1418.40", reference="INV-1041")], documents).matches

    assert [part.amount for part in found.allocations] == [D("1418.40")]


def test_a_payment_settles_a_doubt_about_total_and_currency():
    documents = [bill("a", "38.17", currency="USD", other_totals=(D("83.17"),), other_currencies=("CAD",))]
    assert run([paid("83.17", currency="CAD")], documents).confirmed == {"a": (D("83.17"), "CAD")}
    assert run([paid("38.17", currency=None)], documents).confirmed == {"a": (D("38.17"), None)}
    assert told([paid("38.17", currency="EUR")], documents) == ["?a"]


@pytest.mark.parametrize("reference", ["INV-1041", ""])
@pytest.mark.parametrize("amount", ["783.17", "138.17", "1831.70", "18317", "181.42"])
def test_a_near_miss_questions_a_total_unless_it_is_certain(amount, reference):
    payments = [paid(amount, reference=reference)]
    result = run(payments, [bill("INV-1041", "183.17")])
    assert result.near_misses == {"INV-1041": NearMiss("0", D(amount))}
    assert result.matches[0].candidates == (("INV-1041",),)
    certain = run(payments, [bill("INV-1041", "183.17", is_total_certain=True)])
    assert not certain.near_misses
    assert str(abs(D(amount) - D("183.17"))) in certain.matches[0].reason


def test_a_generated_year_meets_the_targets():
    year = generate(1000, seed=11)
    shares = score(year, match(year.transactions, year.documents, {}).matches)
    assert shares["found"] >= 0.95 and shares["wrong"] < 0.005


AMOUNTS = st.sampled_from(["100", "50", "98", "150", "115", "10", "77", "0", "-50", "-100", "33.33"]).map(D)
DAYS = st.integers(0, 70).map(on)
CURRENCIES = st.sampled_from(["GBP", "GBP", "USD", None])
BILLS = st.builds(
    dict,
    kind=st.sampled_from(["invoice", "invoice", "receipt", "credit_note", "sale"]),
    party=st.sampled_from([ACME, ACME, "Acme", "Kestrel", ""]),
    total=AMOUNTS,
    currency=CURRENCIES,
    issue_date=st.none() | DAYS,
    due_date=st.none() | DAYS,
    amount_due=st.none() | AMOUNTS,
    numbers=st.sampled_from([(), ("INV-1041",), ("INV-1042",), ("43",)]),
)
DOCUMENTS = st.lists(BILLS, max_size=6).map(
    lambda each: [Payable(f"d{n}", **one) for n, one in enumerate(each)]
)
TEXTS = st.sampled_from(["", "INV-1041", "INV 1041/42 43", "RETURNED", "part USD 50.00", "REFUND"]) | st.text(
    "A1 0/*.,$üİ²٣\n", max_size=9
)
PAYEES = st.sampled_from(["ACME TOOLS", "ACME TOOLS", "ACME", "KESTREL", ""])
PAYMENTS = st.lists(
    st.builds(Transaction, DAYS, AMOUNTS.map(D.copy_negate), CURRENCIES, PAYEES, TEXTS), max_size=6
)
DECISIONS = st.builds(Decision, st.lists(st.sampled_from(["d0", "d1", "d2"])).map(tuple))
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=80)


@seeded
@given(PAYMENTS, DOCUMENTS)
def test_no_document_is_settled_beyond_its_total_without_a_decision(payments, documents):
    settled = Counter()
    for one in run(payments, documents).matches:
        for part in one.allocations:
            settled[part.document] += part.amount
    assert all(abs(settled[document.id]) <= abs(document.total) for document in documents)


@seeded
@given(PAYMENTS, DOCUMENTS, st.dictionaries(st.integers(0, 5), DECISIONS, max_size=2))
def test_allocations_add_up_whatever_the_order_of_documents(payments, documents, decisions):
    result = run(payments, documents, decisions)
    assert result == run(payments, random.Random(1).sample(documents, len(documents)), decisions)
    for one in result.matches:
        assert bool(one.allocations) == (one.status == "matched")
        assert bool(one.candidates) == (one.status == "needs_review") and len(one.candidates) <= 4
        assert (
            not one.allocations
            or sum(part.bank_amount for part in one.allocations) == -one.transaction.amount
        )


@seeded
@given(
    st.lists(st.builds(Transaction, DAYS, AMOUNTS, CURRENCIES, st.sampled_from(["", "OSPREY"]))), DOCUMENTS
)
def test_an_equal_amount_alone_never_matches(payments, documents):
    result = run(payments, documents)
    assert not result.confirmed and all(one.status != "matched" for one in result.matches)
