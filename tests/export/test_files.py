import csv
import errno
import io
import json
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from queueloop.core.atomic import replacing
from queueloop.core.results import Export, Failure, Incomplete, Row, Summary
from queueloop.errors import BatchStop, QueueloopError
from queueloop.export import table
from queueloop.export.cells import CUT_MARK, MAX_CELL_LENGTH, csv_cell
from queueloop.export.overwrite_guard import OutputFolder
from queueloop.export.result_files import write_results

SUMMARY = Summary("b", 2, 1, 1, 0, 0, 0, 0.5, 10, None, None, 0, False)
OWN = [
    "status",
    "error",
    "question",
    "incomplete",
    "source",
    "id",
    "cost",
    "model",
    "job_version",
    "outdated",
]


def export(out, *rows, xlsx=False):
    with OutputFolder(out, "b").guarding():
        return write_results(Export(out, SUMMARY, {}, lambda: iter(rows)), ["xlsx"] * xlsx)


def row(columns=None, result=None, **rest):
    return Row("i", "t.csv:1", "completed", result, input=columns, **rest)


def read_csv(out):
    with (out / "results.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_the_three_files_hold_every_row_and_the_summary(tmp_path):
    cut = Incomplete("source_cut_off", "document", "Page 9 was not read.")
    done = row({"z": "Zoë", "a": "x\ny"}, {"tags": ["é"], "ok": True}, cost=1e-6, incomplete=[cut])
    done = replace(done, model="m", job_version="v1", outdated=True)
    failed = Row("j", "b.pdf", "failed", error=Failure("unreadable", "Empty."), cost=None)
    jsonl, sheet, summary = export(tmp_path, done, failed)
    first, second = map(json.loads, jsonl.read_text().splitlines())
    absent = {"parent": None, "job": None, "ended": None}
    assert first | absent == asdict(done)
    assert second | absent | {"input": None} == asdict(failed) and "input" not in second
    assert json.loads(summary.read_text()) == asdict(SUMMARY)
    assert sheet.read_bytes().startswith(b"\xef\xbb\xbfz,a,")
    note = "source_cut_off: Page 9 was not read."
    assert read_csv(tmp_path) == [
        ["z", "a", "tags", "ok", *OWN],
        [
            "Zoë",
            "x\ny",
            '["é"]',
            "true",
            "completed",
            "",
            "",
            note,
            "t.csv:1",
            "i",
            "0.000001",
            "m",
            "v1",
            "true",
        ],
        ["", "", "", "", "failed", "unreadable: Empty.", "", "", "b.pdf", "j", "", "", "", "false"],
    ]


def test_no_column_is_lost_to_a_clash_of_names(tmp_path):
    export(tmp_path, row({"id": "1", "result.id": "2", "=a": "3", "'=a": "4"}, {"id": "5", "status": "6"}))
    header, cells = read_csv(tmp_path)
    assert header[:6] == ["id", "result.id", "'=a", "input.'=a", "result.result.id", "result.status"]
    assert cells[:6] == list("123456")
    assert cells[header.index("queueloop.id")] == "i"


def test_a_result_field_named_model_keeps_its_column(tmp_path):
    export(tmp_path, row(result={"model": "Golf"}, model="m"))
    named = dict(zip(*read_csv(tmp_path), strict=True))
    assert (named["model"], named["queueloop.model"]) == ("Golf", "m")


@settings(derandomize=True, deadline=None, database=None, max_examples=400)
@given(
    st.lists(st.lists(st.text(';\t\r\n", =-@1a', max_size=7), min_size=2, max_size=2), min_size=1, max_size=3)
)
@example([["a;=1", "b\n@a"], ['a;"=1', "a\t -a"], ["-1", "1+a;"]])
def test_no_separator_that_excel_may_expect_splits_off_a_formula(rows):
    header, *rest = rows = [[*cells, "end"] for cells in rows]
    table.write_csv(file := io.BytesIO(), header, rest)
    text = file.getvalue().decode("utf-8-sig")

    for separator in ",;\t":
        for cells in csv.reader(io.StringIO(text, newline=""), delimiter=separator):
            for cell in cells:
                # A whole line that starts with a negative number ends in our own columns, and is no formula.
                is_harmless = re.fullmatch(r"-[1,]*1(,[^;\t\r\n]*,end)?", cell)
                assert is_harmless or not cell.lstrip(" ").startswith(("=", "+", "-", "@")), (separator, text)
    read = csv.reader(io.StringIO(text, newline=""))
    assert [[cell.replace("'", "") for cell in cells] for cells in read] == rows


def test_harmless_text_and_numbers_are_written_as_they_are(tmp_path):
    cells = ["-12.50", "a; b", "x\r\ny", "a-b=c", "me@example.com", "-3"]
    export(tmp_path, row(dict(zip("abcde", cells[1:], strict=True))), row({"a": cells[0]}))
    _, first, second = read_csv(tmp_path)
    assert [second[0], *first[:5]] == cells


def test_text_never_becomes_a_formula_and_negative_amounts_stay_numbers():
    for text in ("=1+1", "+1", "-1+1", "@SUM(A1)", "\tx", " =1", "＝1", "-A1"):
        assert csv_cell(text) == "'" + text
    assert [csv_cell(amount) for amount in ("-12.50", "-1.234,56", -3)] == ["-12.50", "-1.234,56", "-3"]


def test_odd_values_still_give_one_valid_json_line(tmp_path):
    jsonl, *_ = export(tmp_path, row(result={"a": float("nan"), "b": "\ud800\u2028"}), xlsx=True)
    [line] = jsonl.read_text().splitlines()
    assert json.loads(line)["result"] == {"a": None, "b": "\ud800\u2028"}


def test_the_workbook_keeps_text_as_text(tmp_path):
    columns = {"=h": "=1+1", "b": "007", "c": "-12.50", "d": "a\x01", "e": "#N/A", "f": "😀" * 20_000}
    *_, path = export(tmp_path, row(columns), xlsx=True)
    header, cells = openpyxl.load_workbook(path).active.rows
    assert [cell.value for cell in cells[:5]] == ["=1+1", "007", -12.5, "a\ufffd", "#N/A"]
    assert [cell.data_type for cell in (header[0], *cells[:5])] == list("sssnss")
    assert (
        cells[5].value.endswith(CUT_MARK) and len(cells[5].value.encode("utf-16-le")) <= 2 * MAX_CELL_LENGTH
    )


def test_rows_past_the_end_of_a_sheet_go_on_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "MAX_SHEET_ROWS", 3)
    *_, path = export(tmp_path, *(row({"n": n}) for n in range(4)), xlsx=True)
    sheets = openpyxl.load_workbook(path)
    assert [[cells[0] for cells in sheet.values] for sheet in sheets] == [["n", 0, 1], ["n", 2, 3]]


def test_a_full_disk_stops_the_batch_and_keeps_the_old_file(tmp_path):
    (path := tmp_path / "report").write_text("old")
    with pytest.raises(BatchStop) as stop, replacing(path) as file:
        file.write(b"new")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert stop.value.cause == "storage"
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_a_folder_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "out").touch()
    with pytest.raises(QueueloopError, match=r"Cannot write .*out"):
        export(tmp_path / "out")


def test_two_writers_leave_files_that_belong_together(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: export(tmp_path, *[row({"n": str(n)})] * 300), range(4)))
    written = [
        json.loads(line)["input"]["n"] for line in (tmp_path / "results.jsonl").read_text().splitlines()
    ]
    assert [cells[0] for cells in read_csv(tmp_path)[1:]] == written == written[:1] * 300
