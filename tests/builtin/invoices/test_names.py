"""The vendor's name among others, and as OCR spells it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.builtin.invoices.guess import Mention
from queueloop.builtin.invoices.name_spelling import mend_name
from queueloop.builtin.invoices.ranking import DOUBTED, weigh
from tests.builtin.invoices.harness import InvoiceHarness

SALE = "8 High Street, Ely CB7 4LJ\n14/03/2026 09:12\nTea   3.00\nTOTAL   £3.00\nVISA   £3.00\n"


@pytest.mark.parametrize(
    ("read", "printed"),
    [
        ("Be11 Garage", "Bell Garage"),
        ("C0BB & SONS LT0", "COBB & SONS LTD"),
        ("Lipa d.0.0.", "Lipa d.o.o."),
        ("Sosna Sp. z 0.0.", "Sosna Sp. z o.o."),
        ("TERATAI SON BHD", "TERATAI SDN BHD"),
        ("Ulme GrnbH", "Ulme GmbH"),
        *((name, name) for name in ("B2B Print", "A1 Cabs", "Studio 101", "Smith & Son", "3M")),
    ],
)
def test_ocrs_slips_in_a_name_are_mended(read, printed):
    assert mend_name(read) == printed


@pytest.mark.parametrize(
    ("head", "foot", "vendor"),
    [
        ("Zettle\nCorner Cafe\n", "", "Corner Cafe"),
        ("Elm Merchant Services\nCorner Cafe\n", "", "Corner Cafe"),
        ("CUSTOMER COPY\nMarket Square Bakery\n", "", "Market Square Bakery"),
        ("Datoso\n", "", "Datoso"),
        ("HARTWLCK\n", "www.hartwick.co.uk", "HARTWICK"),
    ],
)
def test_a_receipts_vendor_is_the_shop(head, foot, vendor):
    case = InvoiceHarness().read(head + SALE + foot, ocr=True)

    assert (case.result["vendor"], case.questions) == (vendor, [])


def test_the_addressee_of_a_payment_slip_is_the_vendor():
    text = (
        "Totara Joinery Ltd\n8 Port Rd, Derby DE1 3AB\n\nFern Cafe Ltd\n1 Cuba St, York YO1 9TA\n\n"
        "Invoice no. 77\nDate: 2 May 2026\nTotal   £90.00\n\nPAYMENT ADVICE\nTo: Totara Joinery Ltd\n"
    )

    assert InvoiceHarness().read(text).fields("vendor", "customer") == ("Totara Joinery Ltd", "Fern Cafe Ltd")


@pytest.mark.parametrize(
    ("lines", "day"),
    [
        (
            "Faktura VAT\nSprzedawca: Jawor Sp. z o.o.\nData wystawienia: 3 listopada 2026\nRazem  9,00 zł",
            "2026-11-03",
        ),
        ("Račun\nJasen d.o.o., Zagreb\nDatum izdavanja: 3. listopada 2026.\nUkupno  9,00 EUR", "2026-10-03"),
        ("Corner Cafe\nDate:2026-03-14,6:14 PM\n1 dag 12\nTotal  £9.00", "2026-03-14"),
        ("Corner Cafe\nDate: 14032026\nTotal  £9.00", "2026-03-14"),
    ],
)
def test_a_date_is_read_in_the_pages_language_and_a_tills_forms(lines, day):
    case = InvoiceHarness().read(lines)

    assert case.result["issue_date"] == day
    assert "issue_date" not in case.asked


@settings(derandomize=True, max_examples=100)
@given(
    st.lists(st.tuples(st.sampled_from(["a", "b", "c"]), st.frozensets(st.sampled_from(["x", "y", DOUBTED]))))
)
def test_probabilities_are_ordered_and_leave_room_for_no_value(found):
    mentions = [*(Mention(value, None, names) for value, names in found), Mention(None, None, frozenset())]

    guess = weigh(mentions, {"x": 4, "y": -3}, threshold=0.8)

    scores = [one.score for one in guess.candidates]
    assert scores == sorted(scores, reverse=True) and sum(scores) < 1
    assert not guess.sure or (scores[0] >= 0.8 and any(DOUBTED not in names for _, names in found))
