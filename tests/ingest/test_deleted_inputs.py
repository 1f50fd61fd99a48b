"""Which rows a scan takes for deleted ones."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.ingest.deleted_inputs import DeletedInputs, tombstones_of
from queueloop.jobs.job import Job
from queueloop.runtime.blobs import digest_of
from queueloop.tracker.records import ItemRecord
from tests.support.project import JOB

PLAIN = Job.model_validate(JOB | {"input": None})


def fields_of(row, **more):
    return {"row": json.dumps(row), "content": digest_of(json.dumps(row).encode()), "place": "1"} | more


def after_deleting(rows, job=PLAIN, *, is_named=False, **more):
    stored = {}
    for number, row in enumerate(rows):
        stored |= tombstones_of(ItemRecord(str(number), fields_of(row, **more)), job, is_named=is_named)
    assert "secret" not in json.dumps(stored)
    return DeletedInputs(((name, json.loads(text)) for name, text in stored.items()), job)


ROWS = st.lists(st.sampled_from([{"text": f"secret {number}"} for number in range(3)]), max_size=6)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(ROWS, ROWS, st.booleans())
def test_an_expired_row_stands_for_one_copy_and_a_named_one_for_all(deleted, scanned, is_named):
    inputs = after_deleting(deleted, is_named=is_named)

    assert [inputs.holds(fields_of(row), 0) for row in scanned] == [
        row in deleted if is_named else scanned[:rank].count(row) < deleted.count(row)
        for rank, row in enumerate(scanned)
    ]


def test_an_edit_under_the_same_id_is_left_out_only_if_a_user_has_deleted_that_id():
    edited = fields_of({"text": "other"}, given_id="T1")
    scans = (after_deleting([{"text": "secret"}], is_named=named, given_id="T1") for named in (True, False))

    assert [inputs.holds(edited, 0) for inputs in scans] == [True, False]


def test_a_row_is_known_under_renamed_columns_and_with_cells_that_the_model_does_not_see():
    row, job = {"text": "secret", "seen": 1}, Job.model_validate(JOB | {"input": "{{ text }}"})

    assert after_deleting([row]).holds_changed({"body": "secret", "n": 1}, None, 0)
    assert after_deleting([row], job).holds_changed(row | {"seen": 2}, None, 0)
    assert not after_deleting([row]).holds_changed(row | {"seen": 2}, None, 0)
