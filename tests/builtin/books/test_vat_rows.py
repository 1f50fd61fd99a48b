"""A bill's rows by VAT treatment, their tax types and dates, and the firm's country."""

import datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from queueloop.builtin.books.firm_country import firm_country
from queueloop.builtin.books.vat import VatRow, bill_date, tax_type, vat_rows
from queueloop.builtin.invoices.bill_options import BillOptions, Treatment
from queueloop.builtin.invoices.schema import Invoice, Tax

PLAIN = {"net": "100", "tax": "20", "total": "120", "taxes": [{"rate": "20", "base": "100", "amount": "20"}]}
UNTAXED = {"net": "100", "tax": "0", "total": "100"}
GB, FR = {"vendor_tax_id": "GB123456782"}, {"vendor_tax_id": "FR40303265045"}


def untaxed(reason, **values):
    return UNTAXED | {"taxes": [{"rate": "0", "base": "100", "amount": "0", "untaxed": reason}]} | values


def short(rows):
    numbers = ((row.treatment, row.rate, row.net, row.tax) for row in rows)
    return ", ".join(
        " ".join([name, *(f"{n.normalize():f}" for n in rest if n is not None)]) for name, *rest in numbers
    )


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (PLAIN | GB, "standard 20 100 20"),
        (PLAIN | FR, "foreign 20 120 0"),
        (PLAIN | {"vendor_country": "FR", "tax_country": "GB"}, "standard 20 100 20"),
        (PLAIN | {"vendor_country": "IE"}, "standard 20 100 20"),
        (PLAIN | {"currency": "GBP"}, "standard 20 100 20"),
        (PLAIN | {"currency": "EUR"}, "unknown 20 100 20"),
        (
            {"total": "119", "tax": "19", "taxes": [{"rate": "19", "amount": "19"}], "currency": "EUR"},
            "foreign 19 119 0",
        ),
        (PLAIN | GB | {"net": "130", "total": "150"}, "standard 20 100 20, zero_rated 0 30 0"),
        (
            GB | {"total": "150", "tax": "20", "taxes": [{"rate": "20", "amount": "20"}]},
            "standard 20 100 20, zero_rated 0 30 0",
        ),
        (PLAIN | GB | {"net": "-100", "tax": "-20", "total": "-120"}, "standard 20 -100 -20"),
        (PLAIN | GB | {"total": "120.02"}, "standard 20 100.02 20"),
        (PLAIN | GB | {"total": "105"}, "standard 20 100 20, no_vat 0 -15 0"),
        (PLAIN | GB | {"net": "200", "tax": "10", "total": "210"}, "standard 5 200 10"),
        (GB | {"net": "100", "tax": "7", "total": "107"}, "unknown 100 7"),
        (GB | {"total": "105", "taxes": [{"rate": "5"}]}, "standard 5 100 5"),
        (PLAIN | GB | {"taxes": [{"rate": "0"}]}, "zero_rated 0 120 0"),
        (GB | {"total": "100"}, "unknown 100 0"),
        (GB | UNTAXED, "no_vat 0 100 0"),
        (FR | {"total": "100"}, "no_vat 0 100 0"),
        (untaxed(None, **FR), "no_vat 0 100 0"),
        (untaxed(None, **GB), "zero_rated 0 100 0"),
        (untaxed("reverse_charge", **FR), "reverse_charge 0 100 0"),
        (untaxed("exempt"), "exempt 0 100 0"),
        (untaxed("outside_scope"), "no_vat 0 100 0"),
        ({}, ""),
    ],
)
def test_the_rows_of_a_british_firm(values, expected):
    assert short(vat_rows(Invoice(**values), "GB")) == expected


def test_foreign_tax_is_kept_apart_and_the_bill_may_show_the_firm_s_country():
    (row,) = vat_rows(Invoice(**PLAIN, **FR, customer_country="GB"), None)

    assert (row.treatment.label, row.gross, row.foreign_tax) == ("Foreign VAT", 120, 20)


def test_taxes_on_one_base_are_one_row():
    half = Tax(rate=9, base=100, amount=9)

    assert short(vat_rows(Invoice(total=118, tax=18, taxes=[half, half]), "IN")) == "standard 18 100 18"


MONEY = st.integers(-30_000, 30_000).map(lambda cents: Decimal(cents) / 100)
TAXES = st.builds(
    Tax,
    rate=st.sampled_from([None, 0, 5, 20, -100]),
    base=st.none() | MONEY,
    amount=st.none() | MONEY,
    untaxed=st.sampled_from([None, "exempt"]),
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    MONEY,
    st.none() | MONEY,
    st.none() | MONEY,
    st.lists(TAXES, max_size=3),
    st.sampled_from([None, "GB", "FR"]),
)
def test_any_values_give_rows_that_add_up_to_the_total(total, net, tax, taxes, vendor):
    rows = vat_rows(Invoice(total=total, net=net, tax=tax, taxes=taxes, vendor_country=vendor), "GB")

    assert sum(row.gross for row in rows) == total
    assert len({(row.treatment, row.rate) for row in rows}) == len(rows) > 0


@pytest.mark.parametrize(
    ("treatment", "rate", "country", "types", "expected"),
    [
        ("standard", 20, "GB", {}, "20% (VAT on Expenses)"),
        ("standard", 10, "AU", {}, "GST on Expenses"),
        ("standard", 19, "DE", {}, ""),
        ("standard", 20, "GB", {"20%": "Own", "standard": "Other"}, "Own"),
        ("standard", 20, "GB", {"standard": "Own"}, "Own"),
        ("standard", 5, "GB", {"standard": "Own"}, "5% (VAT on Expenses)"),
        ("foreign", 20, "GB", {20: "Own"}, "No VAT"),
        ("foreign", 20, None, {20: "Own"}, ""),
        ("exempt", 0, "GB", {0: "Own"}, "Own"),
        ("exempt", 0, "GB", {0: "Other", "Exempt": "Own"}, "Own"),
        ("reverse_charge", 0, "GB", {0: "Own"}, "Reverse Charge Expenses (20%)"),
        ("reverse_charge", 0, None, {"reverse charge": "Own"}, "Own"),
        ("unknown", None, "GB", {0: "Own"}, ""),
    ],
)
def test_the_tax_type(treatment, rate, country, types, expected):
    row = VatRow(Treatment(treatment), rate and Decimal(rate), Decimal(1), Decimal(0))

    assert tax_type(row, country, BillOptions(tax_types=types)) == expected


@pytest.mark.parametrize(
    ("country", "order", "expected"),
    [
        ("GB", "auto", "04/03/2026"),
        ("US", "auto", "03/04/2026"),
        ("CA", "auto", "2026-03-04"),
        ("SE", "auto", "2026-03-04"),
        (None, "auto", "2026-03-04"),
        ("US", "dmy", "04/03/2026"),
    ],
)
def test_the_order_of_a_date(country, order, expected):
    assert bill_date(datetime.date(2026, 3, 4), country, BillOptions(bill_dates=order)) == expected


def bought_in(*countries):
    return [Invoice(vendor=f"Shop {number}", vendor_country=code) for number, code in enumerate(countries)]


@pytest.mark.parametrize(
    ("documents", "options", "expected"),
    [
        (bought_in("FR", "FR", "FR"), {"country": "uk"}, "GB"),
        ([], {"country": "Deutschland"}, "DE"),
        ([], {"country": False}, "NO"),
        ([*bought_in("FR", "FR", "FR"), Invoice(customer_country="GB")], {}, "GB"),
        ([Invoice(document_type="sale", vendor_country="IE", customer_country="US")], {}, "IE"),
        (bought_in("DE", "DE", "US"), {}, "DE"),
        (bought_in("DE", "FR", "US"), {}, None),
        (bought_in("US") * 5, {}, None),
        (bought_in("US", "US", "US"), {"company": "Ouse Studio Ltd"}, None),
        (bought_in("GB"), {"company": "Ouse Studio Ltd"}, "GB"),
        (bought_in("FR"), {"currency": "GBP"}, "GB"),
        (bought_in("FR"), {"tax_types": {20: "20% (VAT on Expenses)"}}, "GB"),
    ],
)
def test_the_firm_s_country(documents, options, expected):
    assert firm_country(iter(documents), BillOptions(**options)) == expected


@pytest.mark.parametrize("options", [{"country": "Atlantis"}, {"country": "EU"}, {"tax_types": {"nan": "A"}}])
def test_a_wrong_option_is_refused(options):
    with pytest.raises(ValidationError, match=min(options)):
        BillOptions(**options)
