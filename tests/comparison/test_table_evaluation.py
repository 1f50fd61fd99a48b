import json
import random

import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from queueloop.cli.main import cli
from queueloop.comparison.table_evaluation import evaluate_table
from queueloop.errors import UsageError
from queueloop.export.evaluation import Score


def jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def results(folder, *rows):
    """Each row is its input, its team, and perhaps other keys of its line."""
    lines = (
        {"source": f"t.csv:{n}", "status": "completed", "input": given, "result": {"team": team}}
        | dict(*more)
        for n, (given, team, *more) in enumerate(rows, 1)
    )
    return jsonl(folder / "results.jsonl", lines)


def csv(folder, text):
    (path := folder / "labelled.csv").write_text(text)
    return path


def test_rows_find_their_results_by_content_and_only_the_model_s_own_count(tmp_path):
    ran = results(
        tmp_path,
        ({"id": 1, "text": "=a"}, "tech"),
        ({"id": 2.0, "text": "b"}, "billing"),
        ({"id": 3, "text": None}, "tech"),
        ({"id": 4, "text": "d"}, "tech", {"answered": True}),
        ({"id": 5, "text": "e"}, "tech"),
    )
    table = csv(
        tmp_path, "Gold;Text;ID\ntech;d;4\n#N/A;e;5\nbilling;;3\nBilling;b;2\nTECH;'=a;1\ntech;new;6\n"
    )

    found = evaluate_table(ran, table, ["gold=team"])

    assert found.fields == {"team": Score(2, 5)}
    assert [(miss.source[-1], miss.status) for miss in found.misses] == [
        ("1", "answered"),
        ("3", "completed"),
        ("6", "missing"),
    ]
    assert found.intervals["team"] == pytest.approx((0.1176, 0.7693), abs=1e-4)
    assert [note.split(":")[0] for note in found.notes] == [
        "Left out for having no label",
        "Wrong for having no result",
        "Wrong because a person answered or corrected the result",
    ]


@settings(derandomize=True, deadline=None, database=None, max_examples=30)
@given(st.lists(st.tuples(*[st.sampled_from("xy")] * 3), min_size=1, max_size=9), st.integers(0, 99))
def test_the_order_of_a_table_with_equal_rows_does_not_change_the_score(tmp_path_factory, rows, seed):
    folder = tmp_path_factory.mktemp("order")
    ran = results(folder, *(({"text": text, "team": label}, got) for text, label, got in rows))
    shuffled = random.Random(seed).sample(rows, len(rows))
    table = jsonl(folder / "t.jsonl", ({"text": text, "team": label} for text, label, _ in shuffled))

    right = sum(label == got for _, label, got in rows)
    assert evaluate_table(ran, table, "team").overall == Score(right, len(rows))


def test_a_workbook_of_ids_and_labels_is_enough_and_a_label_that_the_model_saw_is_named(tmp_path):
    ran = results(tmp_path, *(({"id": str(n), "text": f"t{n}", "team": "tech"}, "tech") for n in (1, 2)))
    book = Workbook()
    for row in (["id", "team"], [2, "billing"], [1, "tech"]):
        book.active.append(row)
    book.save(table := tmp_path / "labels.xlsx")

    shown = CliRunner().invoke(cli, ["eval", str(ran), str(table), "--label", "team"]).stdout

    assert "50.0%" in shown
    assert "9.5-90.5%" in shown
    assert "The label column team was in the rows that the job was given" in shown


def test_typed_cells_in_parquet_find_the_rows_of_a_csv_file(tmp_path):
    ran = results(
        tmp_path, *(({"id": str(n), "day": f"2026-03-0{n}", "paid": "TRUE"}, "tech") for n in (1, 2))
    )
    days = pd.to_datetime(["2026-03-02", "2026-03-01"])
    frame = pd.DataFrame({"id": [2.0, 1.0], "day": days, "paid": True, "team": [None, "tech"]})
    frame.to_parquet(table := tmp_path / "labels.parquet")
    assert evaluate_table(ran, table, "team").overall == Score(1, 1)


@pytest.mark.parametrize(
    ("field", "label", "got"),
    [("team_name", "billing", "non-billing"), ("name", "Ann", "Joanna"), ("total", 5, -5)],
)
def test_a_field_s_name_does_not_loosen_the_rule(tmp_path, field, label, got):
    ran = results(tmp_path, ({"id": 1}, None, {"result": {field: got}}))
    assert evaluate_table(ran, csv(tmp_path, f"id,{field}\n1,{label}\n"), field).overall == Score(0, 1)


def test_without_a_schema_members_that_differ_in_case_and_a_misspelled_label_still_show(tmp_path):
    results(tmp_path, *(({"id": n}, got) for n, got in enumerate(["mW", "MW", "MW", "billing"])))
    found = evaluate_table(tmp_path, csv(tmp_path, "id,team\n0,mW\n1,MW\n2,mW\n3,Biling\n"), "team")
    assert found.overall == Score(2, 4)
    assert "'Biling'" in found.notes[0]


def test_a_folder_of_parquet_files_is_one_table_and_other_sources_are_explained(tmp_path):
    ran = results(tmp_path, *(({"id": n}, "tech") for n in (1, 2)))
    pd.DataFrame({"id": [1, 2], "team": ["tech", "hr"]}).to_parquet(tmp_path / "t", partition_cols=["team"])
    assert evaluate_table(ran, tmp_path / "t", "team").overall == Score(1, 2)
    with pytest.raises(UsageError, match=r"Give the run's results\.jsonl"):
        evaluate_table(tmp_path / "results.parquet", tmp_path / "t", "team")
    with pytest.raises(UsageError, match="a batch cannot be the labelled table"):
        evaluate_table(ran, "batch:a", "team")


def test_documents_are_found_by_a_column_of_file_names(tmp_path):
    lines = [
        {"source": f"may/{name}.pdf", "status": "completed", "result": {"total": "7.50"}} for name in "ab"
    ]
    table = csv(tmp_path, "file,total\nb.pdf,7.5\na.pdf,75\n")
    assert evaluate_table(jsonl(tmp_path / "r", lines), table, "total").overall == Score(1, 2)


@pytest.mark.parametrize(
    ("table", "label", "message"),
    [
        ("channel,team\nmail,tech\n", "team", "fits 2 different rows .* such as text"),
        ("note,team\na,tech\n", "team", "no column by which to find"),
        ("text,team\nz,tech\n", "team", "No labelled row"),
        ("text,team\na,\n", "team", "is empty"),
        ("text,team\na,tech\n", "teem", r"no column 'teem' \(did you mean team"),
        ("text,gold\na,tech\n", "gold", "no field 'gold'"),
        ("text,gold\na,tech\n", "team=gold", "COLUMN=FIELD in that order"),
    ],
)
def test_what_cannot_be_scored_soundly_is_refused(tmp_path, table, label, message):
    ran = results(tmp_path, *(({"channel": "mail", "text": text}, "tech") for text in "ab"))
    with pytest.raises(UsageError, match=message):
        evaluate_table(ran, csv(tmp_path, table), label)
