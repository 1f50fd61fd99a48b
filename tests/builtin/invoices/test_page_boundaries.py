"""Where one document ends and the next begins."""

from itertools import pairwise

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from queueloop.builtin.invoices.page_boundaries import Start, find_starts
from queueloop.documents.read import read_document
from tests.builtin.invoices.harness import invoice

FIRST = invoice()
SECOND = invoice(number="A-1002", date="16 February 2026")
TERMS = "Terms and conditions\nGoods stay ours until they are paid for.\nA reminder costs €5.00."
CALLS = "Calls from 0151 2340\n" + "".join(
    f"{day} January 2026  10:1{day}  0.4{day}\n" for day in range(1, 9)
)
SLIP = "PAYPOINT\n15/01/2026 14:02\nVISA 4412\nAMOUNT  €119.00\nAUTH CODE 55012\nCARDHOLDER COPY"


def till(shop="Wren Bakery", when="14/03/2026 08:15", total="4.80"):
    return f"{shop}\n7 Mill Lane\n{when}\nLoaf   {total}\nTOTAL   £{total}\nCASH   £{total}\nThank you"


def bill(title, label, number, date, total_label, total, foot=""):
    rows = f"{title}\n{label} {number}\n{date}\nService   {total} €\n{total_label}   {total} €"
    return f"Orla Nord\nKai 4\n\n{rows}\n{foot}"


def starts(*pages):
    return find_starts(read_document("\f".join(pages).encode()))


@pytest.mark.parametrize(
    "later",
    [
        FIRST,
        "COPY\n" + FIRST,
        TERMS,
        SLIP,
        SLIP.replace("AMOUNT  €119.00", "SALE  €119.00\nTIP  €11.00\nTOTAL  €130.00"),
        CALLS + "Total   3.56",
        "Acorn Supplies Ltd\nInvoice number: A-1001\nMore widgets   40.00\nTotal   €40.00",
        "Page 2 of 2\n20 January 2026\nDeposit paid   10.00\nTotal   €55.00",
        "Übertrag   100,00\nDatum: 19.01.2026\nSchrauben   4,00\nSumme   104,00",
        "Annexe 1\nDate : 02/01/2026\nHeures   80,00\nTotal   80,00",
        "Payment slip\nPay by 14 February 2026\nAmount due   €119.00",
        "Acorn Supplies Ltd\nDELIVERY NOTE\nDate: 12 January 2026\nWidgets   100.00\nTotal   €100.00",
        "Acorn Supplies Ltd\nRECEIPT\nDate paid: 20 January 2026\nFor invoice A-1001\nAmount paid   €119.00",
        "RECEIVED\n2 1 JAN 2026\nAccounts",
    ],
    ids=range(14),
)
def test_a_page_that_belongs_to_the_invoice_before_it_begins_nothing(later):
    assert starts(FIRST, later) == []


def test_a_covering_letter_belongs_to_the_invoice_after_it():
    assert starts("Acorn Supplies Ltd\n10 January 2026\nDear customer, here is our invoice.", FIRST) == []


@pytest.mark.parametrize(
    "pages",
    [
        (FIRST, SECOND),
        (FIRST, invoice(number="A-1002")),
        (FIRST, invoice(vendor="Birch & Daughter", number="77", foot="Page 1 of 1")),
        (FIRST, invoice(number="A-1002", foot="Our invoice A-1001 has been paid.")),
        (FIRST, "Acorn Supplies Ltd\nCREDIT NOTE\nCredit note no. C-9\nFor invoice A-1001\nTotal   €119.00"),
        (FIRST, till()),
        (till(), FIRST),
        (till(), till(when="15/03/2026 08:15")),
        (till(), till(when="14/03/2026 16:40")),
        (till(), till(shop="Heron Tools", when="14/03/2026 09:30", total="19.20")),
    ],
    ids=range(10),
)
def test_another_document_begins(pages):
    assert starts(*pages) == [Start(2, is_sure=True)]


@pytest.mark.parametrize(
    ("title", "label", "total", "page"),
    [
        ("Rechnung", "Rechnungsnummer:", "Gesamtbetrag", "Seite 2 von 2"),
        ("Facture", "Facture n°", "Total TTC", "Page 2 sur 2"),
        ("Factuur", "Factuurnummer:", "Totaal", "Pagina 2 van 2"),
        ("Factura", "Número de factura:", "Total", "Página 2 de 2"),
        ("Fattura", "Fattura n.", "Totale", "Pag. 2 di 2"),
        ("Fatura", "Fatura n.º", "Total", "Folha 2/2"),
    ],
)
def test_numbers_and_page_numbers_in_other_languages(title, label, total, page):
    first, second = (bill(title, label, f"26-{n}", f"1{n}.03.2026", total, f"{n}0,00") for n in (4, 5))
    rest = f"{title}\n20.03.2026\n{total}   7,00 €\n{page}"

    assert starts(first, rest, second, rest) == [Start(3, is_sure=True)]


def test_the_receipt_for_an_expense_on_the_invoice_is_a_doubt():
    assert starts(FIRST, till(total="100.00"), FIRST, SECOND) == [Start(2, False), Start(4, True)]


@seed(15)
@settings(max_examples=40, deadline=None)
@given(
    st.lists(st.sampled_from([FIRST, SECOND, TERMS, SLIP, till()]) | st.text("Page of/12.,€\n"), max_size=5)
)
def test_starts_rise_and_are_pages_of_the_file(pages):
    document = read_document("\f".join([FIRST, *pages]).encode())

    numbers = [1, *(start.page for start in find_starts(document)), len(document.pages) + 1]
    assert all(one < other for one, other in pairwise(numbers))


@pytest.mark.parametrize("other", [{"vendor": "Zephyr Trading Ltd"}, {"date": "16 February 2026"}])
def test_a_whole_bill_with_the_same_number_is_never_dropped_unasked(other):
    second = invoice(total="59.50", **other).replace("100.00", "50.00").replace("19.00", "9.50")

    assert [start.page for start in starts(FIRST, second)] == [2]
