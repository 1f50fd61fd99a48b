"""Python's values as JSON rows."""

import datetime
import enum
import json
import uuid
from collections import namedtuple
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from queueloop.errors import ItemError
from queueloop.ingest.python_values import given_id, json_row


@pytest.mark.parametrize(
    ("value", "stored"),
    [
        (float("nan"), None),
        (pd.NA, None),
        (pd.NaT, None),
        (np.datetime64("NaT", "ns"), None),
        (float("-inf"), "-inf"),
        (np.float32(0.1), 0.1),
        (np.int64(2**60 + 1), 2**60 + 1),
        (np.bool_(True), True),
        (np.array([[1, 2]]), [[1, 2]]),
        (np.datetime64("2026-03-01T09:00", "ns"), "2026-03-01T09:00:00"),
        (pd.Timestamp("2026-03-01"), "2026-03-01T00:00:00"),
        (pd.Period("2026-03"), "2026-03"),
        (pd.Interval(0, 5), "(0, 5]"),
        (datetime.timedelta(hours=2), "PT2H"),
        (Decimal("1.10"), "1.10"),
        (uuid.UUID(int=1), "00000000-0000-0000-0000-000000000001"),
        (enum.Enum("Kind", {"A": "a"}).A, "a"),
        ({"b", "a"}, ["a", "b"]),
        (namedtuple("Point", "x")(1), {"x": 1}),
        ({1: b"abc"}, {"1": "abc"}),
        ("half \ud83d", "half \ufffd"),
    ],
)
def test_a_value_is_stored_as_its_reader_would_write_it(value, stored):
    assert json.dumps(json_row({"a": value})) == json.dumps({"a": stored})


def test_what_json_cannot_hold_is_refused():
    circular = {}
    circular["self"] = circular

    for row in (circular, {"a": b"\xff"}, {1: 1, "1": 2}, {"a": iter([1])}, [1]):
        with pytest.raises(ItemError):
            json_row(row)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@seed(18)
@settings(max_examples=100, deadline=None)
@given(st.dictionaries(st.text(), JSON, max_size=4))
def test_a_row_that_is_json_already_is_unchanged(row):
    assert json.dumps(json_row(row)) == json.dumps(row)


def test_an_id_is_the_same_in_any_type_of_column():
    assert {given_id(each) for each in (7, 7.0, "7", np.int64(7))} == {"7"}
    for unusable in (None, True, " ", "a\nb", "x" * 201, [1]):
        with pytest.raises(ItemError):
            given_id(unusable)
