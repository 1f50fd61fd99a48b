import pytest
from babel import Locale
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.builtin.invoices.country_signs import countries_with
from queueloop.builtin.invoices.layout import Layout
from queueloop.builtin.invoices.lexicon import load_config
from queueloop.builtin.invoices.reading import InvoiceReading
from queueloop.builtin.invoices.vendor_locale import find_vendor_locale
from queueloop.documents.read import read_document
from tests.builtin.invoices.harness import InvoiceHarness, invoice


def till(address="", sign="$", foot="", date="2026-03-04", bought="Lunch", ocr=False, **options):
    text = f"Heron Kiosk\n{address}\n{date} 12:30\n{bought}    {sign}20.00\nTOTAL    {sign}20.00\n{foot}"
    return InvoiceReading(InvoiceHarness("receipts", **options).read(text, ocr=ocr).item)


def locale_of(text):
    return find_vendor_locale(Layout(read_document(text.encode())), (), ())


@pytest.mark.parametrize(
    ("address", "foot", "currency"),
    [
        ("", "Thank you for your order", "USD"),
        ("8 Elm St, Dayton, OH 45402", "Gracias por su compra", "USD"),
        ("(937) 555-0142", "", "USD"),
        ("Albuquerque, New Mexico", "", "USD"),
        ("Melbourne, FL", "", "USD"),
        ("12 Sydney Road", "", "USD"),
        ("(604) 555-0142", "", "CAD"),
        ("", "HST included", "CAD"),
        ("", "Includes GST 10%", "AUD"),
        ("4 Quay St, Dunedin", "EFTPOS", "NZD"),
        ("Heron Pte Ltd", "", "SGD"),
        ("Calle 5, Monterrey", "Gracias por su visita", "MXN"),
        ("Calle Madrid 5", "IVA 16% incluido\nGracias", "MXN"),
        ("RUT 77.555.010-K", "", "CLP"),
        ("Carrera 7, Medellín", "", "COP"),
        ("Av. Colón 9, Quito", "Gracias por su visita", "USD"),
        ("Toronto, Ontario", "All prices are in USD", "USD"),
    ],
)
def test_a_dollar_sign_means_the_currency_that_the_page_points_to(address, foot, currency):
    guess = till(address, foot=foot).currency

    assert (guess.value, guess.sure) == (currency, True)


@pytest.mark.parametrize(
    ("details", "first"),
    [
        ({"foot": "Gracias por su visita"}, "MXN"),
        ({"foot": "Merci pour votre visite"}, "CAD"),
        ({"foot": "EFTPOS"}, "AUD"),
        ({"foot": "GST included"}, "CAD"),
        ({"date": "24/03/2026"}, "USD"),
        ({"address": "3 Mill Lane, Leeds LS2 7AB"}, "USD"),
        ({"address": "Calgary, Alberta", "foot": "Or pay USD 14.60"}, "CAD"),
    ],
)
def test_a_dollar_sign_on_a_page_unlike_the_united_states_is_a_question(details, first):
    guess = till(**details).currency

    assert (guess.value, guess.sure) == (first, False)


@pytest.mark.parametrize(
    ("address", "tax", "currency"),
    [
        ("HERONTRADINGSDNBHD\n30000 Ipoh", "GST 6%", "MYR"),
        ("Soi 4, Bangkok\nTel +66 2 555 0100", "VAT 7%", "THB"),
    ],
)
def test_a_till_that_prints_a_dollar_sign_with_a_local_address_and_tax_charges_local_money(
    address, tax, currency
):
    paid = "CASH    $50.00\nCHANGE    $30.00"
    taxed, untaxed = (
        till(address, foot=foot, ocr=True).currency for foot in (f"{paid}\n{tax}    $1.20", paid)
    )

    assert (taxed.value, taxed.sure) == (currency, True)
    assert (untaxed.values, untaxed.sure) == ([currency, "USD"], False)


@pytest.mark.parametrize(
    ("address", "foot", "currency", "order"),
    [
        ("", "Vielen Dank für Ihren Besuch", "EUR", "dmy"),
        ("", "MwSt 8.1% inbegriffen\nVielen Dank", "CHF", "dmy"),
        ("", "Merci pour votre visite", "EUR", "dmy"),
        ("", "Dziękujemy, zapraszamy\nGotówka", "PLN", "dmy"),
        ("CIF B12345678", "Gracias por su visita", "EUR", "dmy"),
        ("CNPJ 12.345.678/0001-95", "", "BRL", "dmy"),
        ("Dayton,OH45402", "", "USD", "mdy"),
        ("937-555-0142", "", "USD", "mdy"),
        ("Otley LS213AB", "", "GBP", "dmy"),
        ("", "Gracias por su visita", None, "dmy"),
        ("", "EFTPOS", None, "dmy"),
        ("Made in China", "Order ID 45402", None, None),
    ],
)
def test_a_page_with_no_currency_takes_it_and_the_date_order_from_its_country(address, foot, currency, order):
    reading = till(address, sign="", foot=foot, date="03/04/2026")

    assert (reading.currency.value if reading.currency.sure else None, reading.date_order) == (
        currency,
        order,
    )


def test_item_lines_and_the_customers_address_say_nothing_of_the_vendor():
    abroad = invoice(sign="", bought="Flight, Singapore").replace("GmbH", "GmbH\n10115 Berlin, Germany")

    assert InvoiceHarness().read(abroad).result["currency"] is None
    assert not till(sign="", bought="Tour, Sydney", ocr=True).page.locale.countries


def test_the_currency_option_settles_only_what_the_page_leaves_open():
    assert till(sign="", foot="Vielen Dank", currency="CHF").currency.values == ["CHF"]
    assert till(foot="Gracias por su visita", currency="ARS").currency.values == ["ARS"]
    assert till("Dayton, OH 45402", currency="CAD").currency.values == ["USD"]
    assert not till(foot="GST included", currency="GBP").currency.sure


def test_letters_that_a_scan_shows_once_are_no_foreign_currency():
    assert till("3 Mill Lane, Leeds LS2 7AB", sign="", foot="Ref AOA", ocr=True).currency.values == ["GBP"]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Faktura\nSprzedawca\nData wystawienia: 3 listopada 2026", "pl"),
        ("Račun\nDatum izdavanja: 3. listopada 2026.\nUkupno", "hr"),
        ("Invoice\nAmount due", "en"),
        ("Heron Kiosk", None),
    ],
)
def test_the_language_comes_from_the_words(text, language):
    assert locale_of(text).language == language


def test_every_language_is_babels_and_has_a_country():
    languages = {str(Locale.parse(code)) for code in load_config("languages")}

    assert languages == {"en", *countries_with("speaks")}


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sampled_from(sorted(countries_with("places"))), st.integers(1, 999))
def test_a_listed_place_points_to_its_countries_but_a_street_named_after_it_does_not(place, number):
    name = place.upper()

    assert countries_with("places")[place] <= locale_of(f"Kiosk\nMill Way {number}, {name}").scores.keys()
    assert not locale_of(f"Kiosk\n{number} Old {place.title()} Crescent").countries or " " in place
