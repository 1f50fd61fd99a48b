import datetime
from decimal import Decimal

import pytest
from babel.dates import format_date
from babel.numbers import format_currency
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.builtin.invoices.amounts import find_numbers, parse_amount
from queueloop.builtin.invoices.dates import find_dates
from queueloop.builtin.invoices.identifiers import has_valid_check_digit, is_iban
from queueloop.builtin.invoices.lexicon import lexicon

quick = settings(derandomize=True, max_examples=150, deadline=None)
LOCALES = ["en_US", "en_IN", "de_DE", "de_CH", "fr_FR", "nl_NL", "es_ES", "it_IT", "pt_BR", "sv_SE", "da_DK"]


@pytest.mark.parametrize(
    ("written", "amount"),
    [
        ("1.234,56", "1234.56"),
        ("1 234,56 €", "1234.56"),
        ("1'234.50", "1234.50"),
        ("1,47,500.00", "147500.00"),
        ("1.234.567", "1234567"),
        ("12,-", "12"),
        ("12€50", "12.50"),
        ("0,125", "0.125"),
        ("1.234.56", "1234.56"),
        (".59", "0.59"),
        ("0,59-", "-0.59"),
        ("(25.00)", "-25.00"),
        ("($25.00)", "-25.00"),
        ("$(25.00)", "-25.00"),
        ("25.00 CR", "-25.00"),
        ("25.00CR", "-25.00"),
        ("CR 25.00", "-25.00"),
        ("<25.00>", "-25.00"),
        ("./. 25,00", "-25.00"),
        ("£25.00 in credit", "-25.00"),
        ("12 500:50 kr", "12500.50"),
        ("−25,00 €", "-25.00"),
        ("- €14.00", "-14.00"),
        ("€ -14,00", "-14.00"),
        ("€ 189,00-", "-189.00"),
        ("▲1,200", "-1200"),
        ("Rs. 500/-", "500"),
        ("١٢٣.٥٠", "123.50"),
    ],
)
def test_an_amount_is_read_in_its_national_spelling(written, amount):
    assert parse_amount(written) == Decimal(amount)


@quick
@given(st.decimals(-9_999_999, 9_999_999, places=2), st.sampled_from(LOCALES))
def test_money_formatted_for_any_locale_reads_back(amount, locale):
    assert parse_amount(format_currency(amount, "EUR", locale=locale)) == amount


def test_three_digits_after_the_documents_decimal_mark_are_a_fraction():
    assert (parse_amount("1.234", "."), parse_amount("1.234", ",")) == (Decimal("1.234"), 1234)


@pytest.mark.parametrize(
    "text", ["Tax 19.00%", "at 10:42", "on 05.03.2026", "SDN BHD (126926-H)", "165.80.12"]
)
def test_rates_times_and_codes_are_not_money(text):
    assert [number for number in find_numbers(text) if number.is_money] == []


@quick
@given(
    st.dates(datetime.date(1990, 1, 1), datetime.date(2050, 1, 1)),
    st.sampled_from(
        [*LOCALES, "ja_JP", "zh_CN", "ko_KR", "hu_HU", "ru_RU", "fi_FI", "tr_TR", "el_GR", "vi_VN"]
    ),
)
def test_a_long_date_of_any_locale_reads_back(day, locale):
    assert [found.days(None) for found in find_dates(format_date(day, "long", locale))] == [[day]]


@pytest.mark.parametrize(
    ("written", "days"),
    [
        ("03/04/2026", ["2026-04-03", "2026-03-04"]),
        ("13/04/26", ["2026-04-13"]),
        ("27-Feb-2019", ["2019-02-27"]),
        ("20-06-201821:36", ["2018-06-20"]),
        ("REG #19-18/03/2018", ["2018-03-18"]),
        ("15/01/2569", ["2026-01-15"]),
        ("5 listopada 2026", ["2026-10-05", "2026-11-05"]),
        ("5. Mrz 2026", ["2026-03-05"]),
        ("5. Jänner 2026", ["2026-01-05"]),
        ("5 de gener de 2026", ["2026-01-05"]),
        ("5 เมย 2569", ["2026-04-05"]),
        ("5 มีค 2569", []),
        ("XE11-22 - 30", []),
        ("version 2.4.10", []),
        ("31/02/2026", []),
    ],
)
def test_a_date_has_every_reading_that_it_allows_and_no_other(written, days):
    assert [str(day) for found in find_dates(written) for day in found.days(None)] == days


@quick
@given(st.text("0123456789.,-/:()' €$%CRMay年月²½", max_size=30))
def test_whatever_is_found_in_any_text_lies_within_it(text):
    for found in (*find_numbers(text), *find_dates(text), *lexicon("amounts").find(text)):
        assert 0 <= found.start < found.end <= len(text)


@pytest.mark.parametrize("label", ["T O T A L", "T0TAL", "TOTAI", "Total:", "TOTALRM"])
def test_a_label_survives_spacing_and_ocr(label):
    assert "total" in lexicon("amounts").tags(label)


@pytest.mark.parametrize(
    "tax_id", ["DE136695976", "FR40303265045", "IT00743110157", "BE0403019261", "GB980780684", "PL8567346215"]
)
def test_a_vat_number_with_one_wrong_digit_fails_its_check(tax_id):
    wrong = tax_id[:-1] + str((int(tax_id[-1]) + 1) % 10)

    assert (has_valid_check_digit(tax_id), has_valid_check_digit(wrong)) == (True, False)


@pytest.mark.parametrize("tax_id", ["DE053679638", "DK00488526", "IT85086051696", "FR62533046962"])
def test_a_vat_number_that_cannot_be_issued_fails_though_its_check_digit_fits(tax_id):
    assert not has_valid_check_digit(tax_id)


def test_an_iban_of_a_country_outside_the_swift_registry_is_valid():
    assert is_iban("MA64 0115 1900 0001 2050 0053 4921")
