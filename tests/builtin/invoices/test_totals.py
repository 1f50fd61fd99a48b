"""What a document charges, where its last sum holds more or less than that."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.builtin.invoices.harness import InvoiceHarness

HEAD = "Sorrel Works Ltd\n2 Weir Road, Derby DE1 3AB\n\nINVOICE\nInvoice no. 5120\nDate: 9 April 2026\n\n"
TILL = "PLOVER DINER\n40 Oak St, Salem, OR 97301\n04/19/2026 12:31\n"
TAXED = "Survey | 400.00; Subtotal | £400.00; VAT 20% | £80.00"
MEAL = "Soup | 8.00; Pie | 12.00; Subtotal | 20.00; Tax | 1.60; Total | $21.60"


def read(rows, head=HEAD, **more):
    cells = (row.strip().partition(" | ") for row in rows.split(";"))
    return InvoiceHarness().read(head + "\n".join(f"{a:<36}{b:>12}" for a, _, b in cells), **more)


@pytest.mark.parametrize(
    ("row", "last", "due"),
    [
        ("Arrears | £150.00", "Total", "630.00"),
        ("Previous balance | £150.00", "Amount due", "630.00"),
        ("Unpaid invoice 5003 | £150.00", "Total", "630.00"),
        ("Zahlungsrückstand | £150.00", "Total", "630.00"),
        ("Saldo anterior | £150.00", "Total", "630.00"),
        ("Deposit received | -£150.00", "Total", "330.00"),
        ("Acompte versé | £150.00", "Balance due", "330.00"),
    ],
)
def test_an_earlier_balance_or_a_payment_is_not_part_of_the_total(row, last, due):
    case = read(f"{TAXED}; {row}; {last} | £{due}")

    assert case.questions == []
    assert case.fields("net", "tax", "total", "amount_due") == ("400.00", "80.00", "480.00", due)


@pytest.mark.parametrize(
    ("rows", "total"),
    [
        ("Rent for April | 700.00; Balance brought forward | 250.00; Total | £950.00", "700.00"),
        ("Changes to previous drawings | 250.00; Survey | 700.00; Total | £950.00", "950.00"),
        (
            "Survey | 700.00; Übertrag | 700.00; Übertrag | 700.00; Map | 50.00; Total | £750.00",
            "750.00",
        ),
        (
            "Survey | 400.00; Subtotal | £400.00; Credit | -£100.00; VAT 20% | £60.00; Total | £360.00",
            "360.00",
        ),
        (
            "Survey | 400.00; Subtotal | £400.00; Xyzzy | £100.00; VAT 20% | £100.00; Total | £600.00",
            "600.00",
        ),
        ("Pens | 9.00; Card price saving | -1.00; Balance due | £8.00; Visa | £8.00", "8.00"),
        ("Survey | 400.00; Subtotal | £400.00; Sales tax | 3%; Total | £412.00", "412.00"),
        (f"{TAXED}; Total | £480.00; VAT in EUR | €92.00; Total in EUR | €552.00", "480.00"),
    ],
)
def test_amounts_that_only_look_like_something_else_keep_their_part(rows, total):
    case = read(rows)

    assert (case.fields("total", "currency"), case.questions) == ((total, "GBP"), [])


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (f"{TAXED}; Dyledion | £300.00; Total | £780.00", ["480.00", "780.00"]),
        (f"{TAXED}; Ardoll | £6.00; Total | £486.00", ["486.00", "480.00"]),
        ("Survey | 400.00; Subtotal | £400.00; VAT 20% | £8.00; Total | £408.00", ["408.00", "480.00"]),
        ("Survey | £400.00; Map | £50.00", ["450.00"]),
    ],
)
def test_an_amount_without_a_role_or_a_tax_off_its_rate_is_a_question_with_the_likeliest_first(rows, options):
    case = read(rows)

    assert case.asked == ["total"]
    assert list(case.questions[0].options[: len(options)]) == options
    assert case.result["total"] == options[0]


@pytest.mark.parametrize(
    ("line", "asked"),
    [("3    50.00   100.00", ["total"]), ("2    50.00   100.00", []), ("3    33.33   100.00", [])],
)
def test_quantity_times_price_must_make_the_line(line, asked):
    head = "Description     Qty    Price   Amount"
    table = f"{head}\nValves            {line}\nSeals             1    20.00    20.00\n"

    assert InvoiceHarness().read(f"{HEAD}{table}Total                        £120.00").asked == asked


@pytest.mark.parametrize(
    ("rows", "total"),
    [
        (f"{MEAL}; Tip | $4.00; VISA 0071 | $25.60", "25.60"),
        (f"{MEAL}; Fooi | $4.00; Xyzzy | $25.60", "25.60"),
        (f"{MEAL}; Card fee | $0.40; VISA 0071 | $22.00", "22.00"),
        (f"{MEAL}; Suggested tips; 15% Tip $3.00 | Total $24.60; 20% Tip $4.00 | Total $25.60", "21.60"),
        (f"{MEAL}; Feeling kind?; 15% | Total $24.60; 20% | Total $25.60", "21.60"),
        ("Total | $25.00; Fare | $21.00; Tip | $4.00", "25.00"),
    ],
)
def test_a_tip_counts_if_it_was_paid(rows, total):
    case = read(rows, TILL)

    assert (case.result["total"], case.questions) == (total, [])


def test_a_tip_that_no_payment_bears_out_is_a_question():
    assert list(read(f"{MEAL}; Tip | $4.00", TILL).questions[0].options[:2]) == ["25.60", "21.60"]


def test_a_scans_lost_points_and_misread_labels_are_mended():
    case = read("Soup | 8 00; Pie | 12..00; Tolai | $2O.OO; Cash | 50.00; Change | 30.00", TILL, ocr=True)

    assert (case.result["total"], case.questions) == ("20.00", [])


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    lines=st.lists(st.integers(100, 90_000), min_size=1, max_size=4),
    other=st.integers(-9_000, 90_000).filter(lambda cents: abs(cents) > 5),
    label=st.sampled_from(["Arrears", "Dyledion"]),
)
def test_what_is_carried_over_never_completes_as_part_of_the_total(lines, other, label):
    net = Decimal(sum(lines)) / 100
    tax = round(net / 5, 2)
    carried = max(Decimal(other) / 100, -net)
    rows = [f"Valve type {'ABCD'[n]} | {cents / 100:.2f}" for n, cents in enumerate(lines)]
    rows += [f"Subtotal | £{net:.2f}", f"VAT 20% | £{tax}", f"{label} | {carried:.2f}"]

    case = read("; ".join([*rows, f"Total | £{net + tax + carried:.2f}"]))

    offered = case.questions[0].options if case.questions else [case.result["total"]]
    assert f"{net + tax:.2f}" in offered
