import datetime
import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.builtin.invoices.schema import Invoice
from queueloop.comparison.field_types import FieldType
from queueloop.comparison.labels import LabelColumn
from queueloop.core.significance import mcnemar_p, wilson_interval
from queueloop.errors import UsageError

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)


def is_right(label, got, *others, schema=None):
    return LabelColumn("gold", [label, *others]).matches(label, got, FieldType(schema))


@pytest.mark.parametrize(
    ("label", "right", "wrong"),
    [
        (" Tech  Support ", "tech support", "tech_support"),
        ("TRUE", True, False),
        ("no", False, None),
        ("1.0", True, False),
        (0, False, True),
        (True, "yes", "no"),
        ("1.0", 1, 10),
        (3.0, "3", "30"),
        ("1.5", 1.5, 15),
        ("-5", -5, 5),
        ("$1,234.50", 1234.5, 1.2345),
        ("1,234", 1234, 1.234),
        ("0,125", 0.125, 125),
        ("(3.25)", -3.25, 3.25),
        ("１２．５０", 12.5, 125),
        ("46095", "2026-03-14", "2026-03-15"),
        ("15%", 0.15, 1.5),
        ("007", "007", "7"),
        ("007", 7, 70),
        ("A+", "a+", "A-"),
        ("C#", "c#", "C++"),
        ("<18", "< 18", ">18"),
        ("2026-03-01 00:00:00", "2026-03-01", "2026-01-03"),
        ("2026-1-11", "2026-01-11", "2026-11-01"),
        ("1.3.2026", "2026-03-01", "2026-01-03"),
        ("March 1st, 2026", "2026-03-01", "2026-03-02"),
        ("25/03/26", "2026-03-25", "2025-03-26"),
        ("2026-03-01 09:30", "2026-03-01T09:30:00", "2026-03-01T09:31:00"),
        ("b, A", ["a", "b"], ["a"]),
        ("Smith, Ann; Bo", ["Bo", "Smith, Ann"], ["Bo"]),
        ('["x", "y, z"]', ["y, z", "x"], ["x", "y", "z"]),
        ("['x', 'y']", ["y", "x"], ["x", "x"]),
        ("1;2.0", [2, 1], [1, 20]),
        ("[]", [], ["x"]),
        ("x", ["x"], []),
        ('{"city": "oslo"}', {"city": "Oslo", "zip": 1}, {"city": "Rome"}),
        ("null", None, "tech"),
        ("{}", {}, {"a": "x"}),
        ('{"a": {}}', {"a": {"b": None}}, {"a": {"b": 1}}),
        ('{"total": 5, "name": "Ann"}', {"total": 5, "name": "ann"}, {"total": -5, "name": "Ann"}),
        ("15 mg", "15MG", "1.5 mg"),
        ("15 mg", "１５ mg", "1 5 mg"),
        ("E11.9", "e11.9", "E1.19"),
        ("1/2", "1 / 2", "12"),
        ("$5", "$ 5", "€5"),
        ("5%", "5 %", "5"),
        ("3.1", "3.1", "3.10"),
        ("102", "102", "10²"),
        ("a.b@x.com", "A.B@x.com", "ab@x.com"),
        ("má", "MA\u0301", "ma"),
        ("👍", "👍", "👎"),
    ],
)
def test_a_label_is_read_as_the_type_of_the_result(label, right, wrong):
    assert (is_right(label, right), is_right(label, wrong)) == (True, False)


@pytest.mark.parametrize(
    "schema", [{"anyOf": [{"type": "number"}, {"type": "string"}]}, {"pattern": r"^-?\d+(\.\d+)?$"}]
)
@pytest.mark.parametrize(
    ("label", "right", "wrong"), [("1.0", "1", "10"), ("12,5", "12.50", "125"), ("3.25-", "-3.25", "3.25")]
)
def test_text_is_a_number_only_where_the_schema_says_so(schema, label, right, wrong):
    assert (is_right(label, right, schema=schema), is_right(label, wrong, schema=schema)) == (True, False)
    assert not is_right(label, right, schema={"type": "string", "pattern": r"^\d+(\.\d+)*$"})


def test_an_invoice_s_amounts_are_numbers_and_its_number_is_text():
    fields = FieldType(Invoice.model_json_schema()).fields
    assert (fields["total"].is_decimal, fields["invoice_number"].is_decimal) == (True, False)


@seeded
@given(st.lists(st.text("aA 1.0-", min_size=1, max_size=4) | st.just("none"), min_size=2, unique=True))
def test_two_members_of_an_enum_are_never_equal(members):
    one = {"anyOf": [{"$ref": "#/$defs/e"}, {"type": "null"}]}
    defs = {"$defs": {"e": {"enum": members}}}
    for label in members:
        assert [got for got in (*members, None) if is_right(label, got, schema=one | defs)] == [label]
        assert [got for got in members if is_right([label], [got], schema={"items": one} | defs)] == [label]


def test_the_column_settles_the_decimal_mark_and_the_order_of_a_date():
    assert is_right("1.234", 1234, "7,5")
    assert not is_right("1.234", 1234, "7.5")
    assert is_right("01/02/2026", "2026-02-01", "25/02/2026")
    assert is_right("01/02/2026", "2026-01-02", "02/25/2026")
    with pytest.raises(UsageError, match="day or the month comes first in 01/02/2026"):
        is_right("01/02/2026", "2026-02-01", "03/04/2026")


@seeded
@given(st.decimals(-(10**7), 10**7, places=2), st.dates(datetime.date(1970, 1, 1), datetime.date(2060, 1, 1)))
def test_numbers_and_dates_survive_the_ways_to_write_them(number, date):
    for text in (str(number), f"{number:,}", f"{number:,}".translate(str.maketrans(",.", ".,"))):
        assert is_right(text, float(number))
        assert not is_right(text, float(number + 1))
    for form in ("%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%Y-%m-%dT00:00:00"):
        assert is_right(date.strftime(form), date.isoformat())
        assert not is_right(date.strftime(form), (date + datetime.timedelta(1)).isoformat())


VALUES = st.recursive(
    st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text("10,./-% a[²"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=4,
)


@seeded
@given(VALUES, VALUES)
def test_any_value_is_its_own_label_and_can_be_held_against_any_other(label, other):
    assert is_right(label, label)
    assert is_right(label, other) in (True, False)


def test_the_interval_is_wilson_s():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson_interval(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)
    assert wilson_interval(20, 20).high == 1


@seeded
@given(st.integers(0, 300), st.integers(0, 300))
def test_the_p_value_is_the_exact_binomial_one(first, second):
    tail = sum(math.comb(first + second, count) for count in range(min(first, second) + 1))
    assert mcnemar_p(first, second) == pytest.approx(float(min(1, Fraction(2 * tail, 2 ** (first + second)))))
