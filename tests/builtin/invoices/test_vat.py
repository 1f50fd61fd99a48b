"""The amounts by rate, the reasons for charging no tax, and the countries that a document shows."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.builtin.invoices.harness import InvoiceHarness

HARNESS = InvoiceHarness()
UK = "Moorland Traders Ltd\n4 Mill Road\nDerby DE1 3AH\nVAT No: GB 123 4567 82"
IRISH = "Liffey Cloud Limited\n2 Quay Street\nDublin 2\nIreland\nVAT number: IE6388047V"
GERMAN = "Taunus Druck GmbH\nRingstraße 4\n60311 Frankfurt\nUSt-IdNr. DE136695976"
FRENCH = "Atelier Brume SARL\n8 rue Haute\n44000 Nantes\nSIRET 404 833 048 00022"
AMERICAN = "Ridge Software Inc.\n80 Pine Street\nAustin, TX 78701"
CANADIAN = "Maple Print Inc.\n20 Water Street\nVancouver, BC V6B 1A4"
INDIAN = "Lotus Prints Pvt Ltd\n12 MG Road\nPune, Maharashtra 411001\nGSTIN: 27AAPFU0939F1ZV"
AUSTRALIAN = "Wattle Foods Pty Ltd\n3 King Street\nSydney NSW 2000\nABN 51 824 753 556"
IN_YORK = "Ouse Studio Ltd\n9 Bridge Street\nYork YO1 6DD"
IN_BERLIN = "Spree Werk GmbH\nUferweg 2\n10999 Berlin\nGermany"


def bill(body, vendor=UK, customer=IN_YORK, title="INVOICE"):
    """In `body`, a semicolon ends a row and a bar ends a cell."""
    rows = [row.strip().split("|") for row in body.split(";")]
    lines = [f"{first:<44}" + "".join(f"{cell:>14}" for cell in rest).rjust(56) for first, *rest in rows]
    head = f"{vendor}\n\n{title}\nNumber: A-1001\nDate: 15 January 2026\n\nBill to:\n{customer}\n\n"
    return head + "\n".join(line.rstrip() for line in lines)


def read(*parts, **named):
    HARNESS.values.clear()
    HARNESS.claims.clear()
    return HARNESS.read(bill(*parts, **named))


def taxes(case):
    """As in "20 100.00 20.00, 0 5.00 exempt", the highest rate first."""
    parts = sorted(
        case.result["taxes"], key=lambda part: (-Decimal(part["rate"] or 0), part["untaxed"] or "")
    )
    return ", ".join(
        " ".join(
            filter(
                None, (f"{float(p['rate']):g}", p["base"], float(p["amount"]) and p["amount"], p["untaxed"])
            )
        )
        for p in parts
        if p["rate"]
    )


SUMS = "Subtotal|130.00; VAT|20.00; Total|£150.00"
MIXED = {
    "rate column": (
        f"Description|VAT|Amount; Ink|20%|100.00; Tea|0%|30.00; {SUMS}",
        "20 100.00 20.00, 0 30.00",
    ),
    "bare rates": (
        f"Description|VAT %|Amount; Ink|20.00|100.00; Tea|0.00|30.00; {SUMS}",
        "20 100.00 20.00, 0 30.00",
    ),
    "tax column": (
        "Description|Net|VAT; Ink|60.00|12.00; Gas|40.00|2.00; Tea|30.00|0.00; Subtotal|130.00; "
        "VAT|14.00; Total|£144.00",
        "20 60.00 12.00, 5 40.00 2.00, 0 30.00",
    ),
    "words in the column": (
        f"Description|VAT|Amount; Ink|20%|100.00; Tea|Zero Rated|18.00; Stamps|Exempt|12.00; {SUMS}",
        "20 100.00 20.00, 0 12.00 exempt, 0 18.00 zero_rated",
    ),
    "codes with a key": (
        f"Description|Amount|Code; Ink|100.00|S; Tea|30.00|Z; {SUMS}; Z = zero rated, E = VAT exempt",
        "20 100.00 20.00, 0 30.00 zero_rated",
    ),
    "summary": (
        f"Goods|130.00; {SUMS}; VAT summary; Rate|Net|VAT; 20%|100.00|20.00; Exempt|30.00|0.00",
        "20 100.00 20.00, 0 30.00 exempt",
    ),
    "part of the net": (
        "Goods|130.00; Subtotal|130.00; VAT 20%|20.01; Total|£150.01",
        "20 100.05 20.01, 0 29.95",
    ),
    "a line shows the part": (
        "Ink|99.99; Tea|30.00; Subtotal|129.99; VAT 20%|20.00; Total|£149.99",
        "20 99.99 20.00, 0 30.00",
    ),
    "no rate at all": (f"Ink|70.00; Pens|30.00; Tea|17.00; Milk|13.00; {SUMS}", "20 100.00 20.00, 0 30.00"),
    "the country's rate": ("Gas|200.00; Subtotal|200.00; VAT|10.00; Total|£210.00", "5 200.00 10.00"),
    "no rate of the country": ("Gas|200.00; Subtotal|200.00; VAT|14.00; Total|£214.00", ""),
    "two rates": (
        "Ink|100.03; Gas|40.07; Subtotal|140.10; VAT 20%|20.01; VAT 5%|2.00; Total|£162.11",
        "20 100.03 20.01, 5 40.07 2.00",
    ),
    "two rates under one label": (
        "Description|VAT|Amount; Ink|20%|100.00; Gas|5%|40.00; Subtotal|140.00; VAT 20%|22.00; Total|£162.00",
        "20 100.00 20.00, 5 40.00 2.00",
    ),
    "rounded lines": (
        "Pen|1.03; " * 8 + "Subtotal|8.24; VAT 20%|1.68; Total|£9.92",
        "20 8.24 1.68",
    ),
    "discount": (
        "Ink|100.00; Subtotal|100.00; Discount 10%|-10.00; Delivery|5.00; VAT 20%|19.00; Total|£114.00",
        "20 95.00 19.00",
    ),
    "tip": (
        "Lunch|50.00; Subtotal|50.00; VAT 20%|10.00; Tip|6.00; Total|£66.00",
        "20 50.00 10.00, 0 6.00 outside_scope",
    ),
    "service charge": (
        "Dinner|60.00; Service charge 12.5%|7.50; Total|£67.50; Includes VAT 20%|10.00",
        "20 50.00 10.00, 0 7.50 outside_scope",
    ),
    "disbursement": (
        "Advice|500.00; Court fee|35.00; Subtotal|535.00; VAT 20%|100.00; Total|£635.00",
        "20 500.00 100.00, 0 35.00 outside_scope",
    ),
    "gross lines with codes": (
        "Wine|12.00 A; Soap|2.40 A; Bread|1.85 B; Milk|1.20 B; Total|£17.45; Includes VAT|2.40",
        "20 12.00 2.40, 0 3.05",
    ),
    "gross table": (
        "Goods|17.45; Total|£17.45; VAT rate|Gross|VAT; A 20%|14.40|2.40; B 0%|3.05|0.00",
        "20 12.00 2.40, 0 3.05",
    ),
    "only a rate": ("Parking|12.00; Total|£12.00; Prices include VAT at 20%", "20 10.00 2.00"),
    "standing notice": (
        f"Ink|100.00; Tea|30.00; {SUMS}; Reverse charge may apply to customers abroad.",
        "20 100.00 20.00, 0 30.00",
    ),
    "notice beside charged tax": (
        "Ink|100.00; Subtotal|100.00; VAT 20%|20.00; Total|£120.00; Reverse charge",
        "20 100.00 20.00",
    ),
    "shown but not charged": (
        "Roofing|800.00; Subtotal|800.00; VAT 20% (reverse charge)|160.00; Total|£800.00; "
        "Customer to pay the VAT to HMRC",
        "0 800.00 reverse_charge",
    ),
    "shown in a sentence": (
        "Roofing|800.00; Total|£800.00; "
        "Reverse charge: customer to account to HMRC for VAT of £160.00 at 20%.",
        "0 800.00 reverse_charge",
    ),
    "income tax withheld": (
        "Labour|1000.00; Subtotal|1000.00; VAT 20% reverse charge|200.00; CIS deduction|-200.00; Due|£800.00",
        "0 -200.00 outside_scope, 0 1000.00 reverse_charge",
    ),
    "codes that could be one rate": (
        "Description|VAT|Amount; Ink|S|100.00; Tea|Z|300.00; Subtotal|400.00; VAT|20.00; Total|£420.00",
        "20 100.00 20.00, 0 300.00 zero_rated",
    ),
    "two reasons and no tax": (
        "Description|VAT|Amount; Books|Zero rated|40.00; Stamps|Exempt|10.00; VAT|0.00; Total|£50.00",
        "0 10.00 exempt, 0 40.00 zero_rated",
    ),
    "equal taxes in the total": (
        "Gas|42.00; Ink|12.00; Tea|3.00; Total|£57.00; Includes VAT 5%|2.00; Includes VAT 20%|2.00",
        "20 10.00 2.00, 5 40.00 2.00, 0 3.00",
    ),
    "insurance": ("Premium|400.00; Insurance Premium Tax 12%|48.00; Total|£448.00", "0 448.00 exempt"),
    "only the rate shown": (
        "Description|VAT|Amount; Roofing|20%|800.00; Subtotal|800.00; Total|£800.00; "
        "VAT Act 1994 Section 55A applies",
        "0 800.00 reverse_charge",
    ),
}


@pytest.mark.parametrize("name", MIXED)
def test_a_total_is_divided_by_rate(name):
    body, expected = MIXED[name]
    assert taxes(read(body)) == expected


@pytest.mark.parametrize(
    ("vendor", "body", "expected"),
    [
        (
            INDIAN,
            "Flyers|1000.00; Subtotal|1000.00; CGST 9%|90.00; SGST 9%|90.00; Total|₹1180.00",
            "18 1000.00 180.00",
        ),
        (
            CANADIAN,
            "Flyers|200.00; Subtotal|200.00; GST 5%|10.00; PST 7%|14.00; Total|$224.00",
            "12 200.00 24.00",
        ),
        (CANADIAN, "Flyers|200.00; Subtotal|200.00; GST|10.00; PST|14.00; Total|$224.00", "12 200.00 24.00"),
        (
            CANADIAN,
            "Flyers|150.00; Books|50.00; Subtotal|200.00; GST 5%|10.00; PST 7%|10.50; Total|$220.50",
            "12 150.00 18.00, 5 50.00 2.50",
        ),
        (
            AMERICAN,
            "Desk|400.00; Subtotal|400.00; State tax 6.25%|25.00; City tax 2%|8.00; Total|$433.00",
            "8.25 400.00 33.00",
        ),
        (AUSTRALIAN, "Soap|11.00 *; Bread|4.50; Total|$15.50; Includes GST|1.00", "10 10.00 1.00, 0 4.50"),
        (
            GERMAN,
            "Brot|10,70 B; Seife|11,90 A; Summe|22,60 €; MwSt|Netto|Steuer|Brutto; "
            "A|10,00|1,90|11,90; B|10,00|0,70|10,70",
            "19 10.00 1.90, 7 10.00 0.70",
        ),
        (
            "Estudio Sol SL\nCalle Mayor 3\n28013 Madrid",
            "Diseño|1.000,00; Base imponible|1.000,00; IVA 21%|210,00; Retención IRPF 15%|-150,00; "
            "Total|1.060,00 €",
            "21 1000.00 210.00, 0 -150.00 outside_scope",
        ),
    ],
)
def test_other_countries_taxes_count_each_base_once(vendor, body, expected):
    assert taxes(read(body, vendor, customer="Ouse Studio")) == expected


@pytest.mark.parametrize(
    ("note", "reason"),
    [
        ("Reverse charge, no VAT is due.", "reverse_charge"),
        ("No VAT charged - reverse charge", "reverse_charge"),
        ("Reverse charge: VAT not applicable", "reverse_charge"),
        ("Steuerfreie innergemeinschaftliche Lieferung", "reverse_charge"),
        ("Leistung nach § 13b UStG", "reverse_charge"),
        ("Exonération de TVA, article 262 ter I du CGI", "reverse_charge"),
        ("TVA non applicable, art. 283-2 du CGI", "reverse_charge"),
        ("BTW verlegd", "reverse_charge"),
        ("Article 196 of Council Directive 2006/112/EC", "reverse_charge"),
        ("Operazione non soggetta, art. 7-ter DPR 633/72", "reverse_charge"),
        ("Daň odvede zákazník", "reverse_charge"),
        ("Gemäß § 19 UStG wird keine Umsatzsteuer berechnet.", "outside_scope"),
        ("TVA non applicable, art. 293 B du CGI", "outside_scope"),
        ("We are not registered for VAT.", "outside_scope"),
        ("Insurance is exempt from VAT.", "exempt"),
        ("Umsatzsteuerfrei nach § 4 Nr. 14 UStG", "exempt"),
        ("Books are zero-rated.", "zero_rated"),
        ("Reverse charge: No", None),
        ("Reverse charge|No", None),
        ("The reverse charge does not apply to this supply.", None),
        ("This supply is not subject to the reverse charge.", None),
        ("Reverse charge may apply.", None),
        ("We are an exempt charity.", None),
        ("Tax exempt number: 4711", None),
    ],
)
def test_the_reason_for_charging_no_tax_is_read(note, reason):
    case = read(f"Work|250.00; Total|£250.00; ; {note}")

    expected = (f"0 250.00 {reason}", "250.00", "0.00") if reason else ("", None, None)
    assert (taxes(case), *case.fields("net", "tax")) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (MIXED["rate column"][0], "20 -100.00 -20.00, 0 -30.00"),
        (
            "Ink|-100.00; Tea|-30.00; Subtotal|-130.00; VAT 20%|-20.00; Total|-£150.00",
            "20 -100.00 -20.00, 0 -30.00",
        ),
        ("Work|250.00; Total|£250.00; Reverse charge", "0 -250.00 reverse_charge"),
    ],
)
def test_a_credit_note_s_parts_are_negative(body, expected):
    assert taxes(read(body, title="CREDIT NOTE")) == expected


def taxed(label, tax, sign):
    return f"Plan|100.00; Subtotal|100.00; {label}|{tax}.00; Total|{sign}{100 + tax}.00"


@pytest.mark.parametrize(
    ("vendor", "customer", "body", "expected"),
    [
        (UK, IN_YORK, taxed("VAT 20%", 20, "£"), ("GB", "GB", "GB")),
        (FRENCH, IN_YORK, taxed("TVA 20%", 20, "€"), ("FR", "GB", "FR")),
        (FRENCH, IN_YORK, taxed("TVA 20%", 20, "£"), ("FR", "GB", "FR")),
        (FRENCH, IN_YORK, taxed("TVA 20%", 20, "€") + "; ; VAT No: GB123456782", ("FR", "GB", "FR")),
        (f"{FRENCH}\nVAT No: GB123456782", IN_YORK, taxed("VAT 20%", 20, "£"), ("FR", "GB", "GB")),
        (IRISH, IN_YORK, taxed("VAT 23%", 23, "£"), ("IE", "GB", "IE")),
        (IRISH, IN_YORK, taxed("VAT", 20, "£"), ("IE", "GB", "GB")),
        (IRISH, IN_BERLIN, taxed("VAT 19%", 19, "€"), ("IE", "DE", "DE")),
        (
            f"{AMERICAN}\nVAT No: GB123456782",
            "Ouse Studio Ltd",
            taxed("VAT 20%", 20, "$"),
            ("US", None, "GB"),
        ),
        (AMERICAN, IN_YORK, taxed("VAT 20%", 20, "$"), ("US", "GB", "GB")),
        (AMERICAN, IN_YORK, taxed("Sales tax 5%", 5, "$"), ("US", "GB", "US")),
        (FRENCH, IN_YORK, taxed("VAT - United Kingdom (20%)", 20, "€"), ("FR", "GB", "GB")),
        (GERMAN, "Kiel Bau GmbH\nAm Hang 2\n24113 Molfsee", taxed("MwSt 19%", 19, "€"), ("DE", "DE", "DE")),
        (
            GERMAN,
            "Ouse Studio Ltd",
            "Plan|100.00; Total|€100.00; Your VAT number: GB123456782",
            ("DE", "GB", None),
        ),
        ("Acorn Supplies", "Ouse Studio", taxed("VAT 20%", 20, "€"), (None, None, None)),
    ],
)
def test_the_countries_of_the_parties_and_of_the_tax(vendor, customer, body, expected):
    assert (
        read(body, vendor, customer).fields("vendor_country", "customer_country", "tax_country") == expected
    )


def test_a_correction_goes_before_what_the_page_says():
    case = read("Work|120.00; Total|£120.00; Reverse charge").correct("tax", "20.00")

    assert (taxes(case), case.result["net"]) == ("20 100.00 20.00", "100.00")


def test_tax_that_is_shown_and_taken_off_again_is_not_charged():
    case = read("Roof|800.00; Subtotal|800.00; VAT 20%|160.00; Reverse charge|-160.00; Total|£800.00")

    assert taxes(case.correct("total", "800.00")) == "0 800.00 reverse_charge"


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.tuples(st.sampled_from([0, 5, 20]), st.integers(100, 90_000)), min_size=1, max_size=6))
def test_lines_with_rates_give_one_part_for_each_rate(lines):
    bases = {rate: Decimal(sum(cents for own, cents in lines if own == rate)) / 100 for rate, _ in lines}
    net, tax = sum(bases.values()), sum(round(base * rate / 100, 2) for rate, base in bases.items())
    rows = "".join(f"Part|{rate}%|{cents / 100:.2f}; " for rate, cents in lines)

    case = read(f"Description|VAT|Amount; {rows}Subtotal|{net:.2f}; VAT|{tax:.2f}; Total|£{net + tax:.2f}")

    assert {int(part["rate"]): Decimal(part["base"]) for part in case.result["taxes"]} == bases
