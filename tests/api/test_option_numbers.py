import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.api.option_numbers import meant_by
from queueloop.core.job_api import Question
from queueloop.core.results import numbered
from queueloop.errors import UsageError

TOTALS = ["880.00", "808.00"]


@pytest.mark.parametrize(
    ("typed", "options", "meant"),
    [
        *((typed, TOTALS, "808.00") for typed in ("2", " 2. ", "2)", "Option 2", "2) 808.00", "\uff12")),
        *((typed, TOTALS, typed) for typed in ("2.00", "0", "02", "-2", "40", "1) this, 2) that", "tax=2")),
        ("total=2", TOTALS, "2"),
        ("=3", TOTALS, "3"),
        ("2", [], "2"),
        ("BIRCH", ["Alder", "Birch"], "Birch"),
        ("2", ["1", "2", "3"], "2"),
        ("3", ["3", "7"], "3"),
        ("3", ["3.00", "7.00"], "3"),
        ("option 2", ["2", "1"], "1"),
        ("=2", ["2", "1"], "2"),
        ("1", ["4100", "4200"], "4100"),
    ],
)
def test_a_number_names_an_option_and_anything_else_is_a_value(typed, options, meant):
    assert meant_by(typed, Question("Which?", options, "total")) == meant


@pytest.mark.parametrize(
    ("typed", "options", "advice"),
    [
        ("3", TOTALS, "write 3.00 or total=3"),
        ("3", ["Alder", "Birch"], "write total=3"),
        ("option 9", TOTALS, "no option 9"),
        ("2", ["2", "1"], "“option 2” or “total=2”"),
        ("2", ["2.00", "9.50"], "“option 2” or “total=2”"),
        ("1", ["7", "12"], "“option 1” or “total=1”"),
    ],
)
def test_a_number_that_could_mean_two_things_is_refused_with_advice(typed, options, advice):
    with pytest.raises(UsageError, match=advice):
        meant_by(typed, Question("Which?", options, "total"))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("0129.,=ab \n", min_size=1, max_size=5), min_size=1, max_size=12))
def test_a_listed_entry_names_its_option_and_its_number_names_no_other(options):
    question = Question("Which?", options)
    for number, (option, entry) in enumerate(zip(options, numbered(options), strict=True), 1):
        assert meant_by(entry, question) == option
        try:
            assert meant_by(str(number), question) == option
        except UsageError as refusal:
            assert f"option {number}" in str(refusal)
