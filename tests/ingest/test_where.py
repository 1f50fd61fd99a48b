import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.errors import UsageError
from queueloop.ingest.where import Where

ROW = {
    "team": "billing",
    "count": 3,
    "big": 2**53 + 1,
    "total": "84.10",
    "zip": "007",
    "code": "1e3",
    "urgent": True,
    "sheet": "FALSE",
    "note": None,
    "blank": "",
    "tags": ["a", "b"],
    "none": [],
    "who": {"name": "Zoë", "a.b": 1},
    "lines": [{"sku": "x"}, {"sku": "y"}],
    "formula": "a!=b=c",
}


@pytest.mark.parametrize(
    "condition",
    [
        "team=billing",
        "team == billing",
        "team='billing'",
        "count=3",
        "count=3.0",
        "total=84.1",
        "zip=007",
        "urgent=True",
        "urgent=yes",
        "sheet=false",
        "note=null",
        "note=",
        "blank=null",
        "tags=b",
        "none=null",
        "who.name=Zoë",
        "who.a.b=1",
        "lines.sku=y",
        "note.deep=null",
        "formula=a!=b=c",
        "big=9007199254740993",
    ],
)
def test_these_match(condition):
    assert Where.parse([condition]).matches(ROW)


@pytest.mark.parametrize(
    "condition",
    [
        "team=Billing",
        "team=bill",
        "team=null",
        "count=true",
        'count="3"',
        'total="84.1"',
        "zip=7",
        "code=1000",
        "urgent=false",
        "note=0",
        'note="null"',
        "tags=c",
        "tags!=a",
        "who=Zoë",
        "lines.sku=z",
        "big=9007199254740992",
        "count=1e+99999999999999999999",
    ],
)
def test_these_do_not(condition):
    assert not Where.parse([condition]).matches(ROW)


@pytest.mark.parametrize("cell", ["1234.50", "1234,5", "1,234.50", "1.234,50", "1.2345E+03"])
def test_a_number_matches_however_a_spreadsheet_spells_it(cell):
    assert Where.parse(["n=1234.5"]).matches({"n": cell})


def test_an_ambiguous_number_is_text():
    matched = [Where.parse([f"n={value}"]).matches({"n": "1,234"}) for value in ("1234", "1.234", "1,234")]
    assert matched == [False, False, True]


def test_all_fields_must_match_and_one_value_of_each():
    assert Where.parse(["team=tech", "count=3", "team=billing"]).matches(ROW)
    assert not Where.parse(["team=billing", "count=4"]).matches(ROW)
    assert not Where.parse(["team!=tech", "team!=billing"]).matches(ROW)
    assert Where.parse(["a=1", "b = 2"]) == Where.parse(["b=2", "a=1", "a=1"])


@pytest.mark.parametrize("condition", ["team", "=x", "total>5", "total>=5", ""])
def test_another_form_is_refused(condition):
    with pytest.raises(UsageError, match="takes FIELD=VALUE"):
        Where.parse([condition])


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False), st.text()
)
def test_a_value_matches_its_own_json_and_negation_is_the_opposite(cell, text):
    assert Where.parse([f"x={json.dumps(cell)}"]).matches({"x": cell})
    for row in ({"x": cell}, {"x": text}, {}):
        assert Where.parse([f"x={text}"]).matches(row) != Where.parse(
            [f"x!= {text.removeprefix('=')}"]
        ).matches(row)
