"""A row that changes its form is not paid for again, and keeps its corrections."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.api import questions
from queueloop.ingest.changed_rows import ChangedRows
from queueloop.ingest.entries import Entry
from queueloop.jobs.job import Job
from tests.support.model_server import submit
from tests.support.project import JOB

ROWS = [{"id": "a", "text": "ticket 1"}, {"id": "b", "text": "ticket 2"}]
CHECK = (
    "def not_vip(result, item):\n    return not (item.row.get('vip') == 'yes' and result['team'] == 'tech')\n"
)


def answer_tech(_):
    return submit({"team": "tech"})


def run_and_correct(rig, **job):
    rig.run(answer_tech, ROWS, **job)
    questions.correct(rig.session, rig.batch, "rows.jsonl:2", {"team": "billing"})
    rig.wait()
    assert len(rig.model.calls) == 2


def teams(rows):
    return [(row.status, row.result["team"]) for row in rows]


@pytest.mark.parametrize(
    "change",
    [
        lambda row: row | {"note": "new"},
        lambda row: {"text": row["text"]},
        lambda row: {"key": row["id"], "text": row["text"]},
        lambda row: row | {"id": row["id"].upper()},
    ],
    ids=["added", "removed", "renamed", "edited"],
)
def test_a_change_to_unused_columns_costs_nothing_and_keeps_corrections(rig, change):
    run_and_correct(rig, input="{{ text }}")
    ids = [row.id for row in rig.rows]

    for rows in ([change(row) for row in ROWS], ROWS):
        found = rig.run(answer_tech, rows, input="{{ text }}")
        assert teams(found) == [("completed", "tech"), ("completed", "billing")]
        assert ([row.id for row in found], [row.input for row in found]) == (ids, rows)
    assert len(rig.model.calls) == 2


def test_a_new_column_that_the_model_sees_is_paid_for_and_the_correction_stays(rig):
    run_and_correct(rig)

    rows = rig.run(answer_tech, [row | {"note": "new"} for row in ROWS])

    assert teams(rows) == [("completed", "tech"), ("completed", "billing")]
    assert ["new" in call.text for call in rig.model.calls] == [False, False, True, True]


def test_an_edit_of_what_the_model_sees_drops_the_correction(rig):
    run_and_correct(rig, input="{{ text }}")

    rows = rig.run(answer_tech, [ROWS[0], {"id": "b", "text": "ticket 3"}], input="{{ text }}")

    assert teams(rows) == [("completed", "tech")] * 2


def test_the_checks_see_a_changed_column_and_only_what_they_refuse_is_paid_for(rig):
    job = {"input": "{{ text }}", "checks": ["rules:not_vip"], "code": CHECK}
    rig.run(answer_tech, ROWS, **job)

    rows = rig.run(
        lambda _: submit({"team": "billing"}), [ROWS[0] | {"vip": "no"}, ROWS[1] | {"vip": "yes"}], **job
    )

    assert teams(rows) == [("completed", "tech"), ("completed", "billing")]
    assert len(rig.model.calls) == 3


def test_a_job_that_acts_does_so_for_another_row_with_the_same_text_and_not_for_a_new_column(rig):
    log = rig.files.folder / "acted"
    code = f"def act(outcome, item):\n    print(item.row['id'], end='', file=open({str(log)!r}, 'a'))\n"
    job = {"input": "{{ text }}", "act": "rules:act", "code": code}

    for row in (ROWS[0], ROWS[0] | {"note": "x"}, ROWS[0] | {"note": "x", "id": "z"}):
        rig.run(answer_tech, [row], **job)

    assert (log.read_text(), len(rig.model.calls)) == ("az", 1)


def test_an_equal_row_is_free_unless_the_job_says_otherwise(rig):
    rig.run(answer_tech, ROWS[:1])
    first, second = rig.run(answer_tech, ROWS[:1] * 2)
    assert (first.cost > 0, second.cost, second.model, len(rig.model.calls)) == (True, 0, first.model, 1)
    assert rig.trace(second)[0]["input"] == rig.trace(first)[0]["input"]

    rig.run(answer_tech, ROWS[:1] * 3, reuse=False)
    assert len(rig.model.calls) == 2


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from("xyz"), min_size=1, max_size=8), st.data())
def test_a_corrected_row_is_matched_among_rows_with_the_same_text(texts, data):
    old = [{"id": number, "text": text, "seen": "monday"} for number, text in enumerate(texts)]
    lookalikes = [{"id": 100 + number, "text": text, "seen": "monday"} for number, text in enumerate("xyz")]
    new = data.draw(st.permutations([row | {"seen": "friday"} for row in (*old, *lookalikes)]))
    answered = data.draw(st.sets(st.sampled_from(range(len(old)))))
    changed = ChangedRows(Job(**JOB, input="{{ text }}"), Path("t"))
    for position, row in enumerate(new, 1):
        changed.add(Entry(f"t:{position}", Path("t"), position, row=row))

    missing = [(f"item {row['id']}", json.dumps(row), row["id"] in answered, None) for row in old]
    pairs = list(changed.paired(missing, is_whole=True))

    assert [entry.row for entry, _ in pairs] == new
    found = {earlier.item: entry.row for entry, earlier in pairs if earlier}
    assert [found[item]["text"] for item, *_ in missing] == texts
    assert all(found[f"item {number}"]["id"] == number for number in answered)
