import io
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.ingest.sources import limits
from queueloop.ingest.sources.tables import table_entries

ROWS = [{"id": 1, "text": "Zoë", "lines": [{"n": 1.5}]}, {"id": 2, "text": "a\u2028b", "lines": []}]
LINES = [json.dumps(row, ensure_ascii=False) for row in ROWS]
SAVED_AS = {
    "lines": "\n".join(LINES),
    "blank lines and crlf": "\r\n\r\n".join(LINES),
    "array": json.dumps(ROWS),
    "indented array": json.dumps(ROWS, indent=2),
    "concatenated": "".join(LINES),
    "indented objects": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "comment and trailing comma": f"// export\n[{LINES[0]},{LINES[1]},]",
    "fence": f"```json\n{json.dumps(ROWS)}\n```",
    "utf-16": "\n".join(LINES).encode("utf-16"),
}


@pytest.mark.parametrize("name", ["t.json", "t.jsonl"])
@pytest.mark.parametrize("way", SAVED_AS)
def test_rows_are_the_same_however_they_are_laid_out(table, name, way):
    assert table(name, SAVED_AS[way]) == ROWS


@pytest.mark.parametrize("wrapper", [{"n": 2, "tags": ["x"], "data": ROWS}, {"reply": {"rows": ROWS}}])
def test_an_object_around_one_array_gives_its_rows(table, wrapper):
    assert table("t.json", json.dumps(wrapper)) == ROWS


def test_the_only_line_of_a_jsonl_file_is_a_row_whatever_it_holds(table):
    assert table("t.jsonl", LINES[0]) == ROWS[:1]


@pytest.mark.parametrize("content", [{"a": ROWS, "b": ROWS}, {"1": {"a": 1}, "2": {"a": 2}}])
def test_an_object_that_could_be_read_two_ways_is_refused(table, content):
    [error] = table("t.json", json.dumps(content))
    assert error.startswith("0 unreadable")


@pytest.mark.parametrize(
    "bad",
    ['{"a": ', '{"a": "cut', "not json", "12 apples", "[1, 2]", '[{"a": 1}]', '"text"', '{\n  "a": oops\n}'],
)
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_bad_line_fails_alone(table, bad, place):
    rows = table("t.jsonl", "\n".join([*LINES[:place], bad, *LINES[place:]]) + "\n")
    assert rows.pop(place).startswith(f"{place + 1} unreadable")
    assert rows == ROWS


@pytest.mark.parametrize("bad", ['{"a": oops, "b": "],"}', "7", "[" * 5000 + "]" * 5000], ids=len)
def test_a_bad_element_fails_alone(table, bad):
    first, error, last = table("t.json", f"[{LINES[0]}, {bad}, {LINES[1]}]")
    assert [first, last] == ROWS and error.startswith("2 ")


@pytest.mark.parametrize("start", ["[", '{"data": ['])
def test_an_array_that_is_cut_off_gives_its_rows_and_says_so(table, start):
    row, error = table("t.json", f"{start}{LINES[0]}, {LINES[1][:20]}")
    assert row == ROWS[0] and error.startswith("0 unreadable: The table breaks off after row 1.")


def test_values_that_json_cannot_carry_are_made_safe(table):
    huge = "9" * 5000
    line = f'{{"a": NaN, "b": 1e999, "c": {huge}, "d": "\\ud800", "e": -Infinity, "e": 0.0}}'
    assert table("t.jsonl", line) == [
        {"a": None, "b": "1e999", "c": huge, "d": "\ufffd", "e": "-Infinity", "e_2": 0.0}
    ]


def test_a_row_past_a_limit_fails_alone(table, monkeypatch):
    monkeypatch.setattr(limits, "ROW_CHARACTERS", 100_000)
    lines = ['{"a":' * 101 + "1" + "}" * 101, json.dumps({"a": "x" * 200_000}), LINES[0]]
    deep, long, last = table("t.jsonl", "\n".join(lines))
    assert (deep[:11], long[:11], last) == ("1 too_large", "2 too_large", ROWS[0])


TEXT = st.text('a"\\{}[],:\né', max_size=6)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**17), 10**17) | st.floats(-1e300, 1e300) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(VALUES, max_size=4), st.integers(1990, 2050), st.sampled_from([None, 1]))
def test_any_array_of_objects_is_read_back_wherever_the_reader_pauses(values, padding, indent):
    rows = [{"pad": "x" * padding, "value": value} for value in values]
    found = table_entries(io.BytesIO(json.dumps(rows, indent=indent).encode()), "t.json", Path("t.json"))
    assert [entry.row for entry in found] == rows
