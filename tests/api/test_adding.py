"""Standing batches on a real worker, beside the commands that enqueue files."""

import io
import sys

import pytest

from queueloop import UsageError
from queueloop.api import plan, runs
from queueloop.api.adding import NewItem, add_items
from queueloop.api.batch_lookup import continued_plan
from queueloop.api.waiting import wait_for_item
from queueloop.jobs.job_file import Assignments
from tests.support.model_server import submit
from tests.support.project import ticket


def answer(call):
    return submit({"team": "billing"})


def period(rig):
    return rig.session.batches.state(rig.batch).fields.get("per")


def test_added_items_stay_through_later_scans_and_the_batch_is_found_again(rig):
    rig.model.script, job = answer, rig.files.job()
    rig.enqueue(job, rig.files.tickets(2), settings=rig.scripted, named=False)
    rig.wait()
    batch, ids = (
        rig.batch,
        add_items(rig.session, rig.batch, [NewItem("ticket 0"), NewItem("ticket 7", "T7")]),
    )
    assert wait_for_item(rig.session, batch, "T7", 60).status == "completed"
    rig.enqueue(job, rig.files.tickets([0, 7, 8]), settings=rig.scripted, named=False)
    rows = rig.wait()
    assert (rig.batch, period(rig), [row.id for row in rows[3:]]) == (batch, "day", ids)
    assert not any(record.detached for record in rig.session.batches.items(batch))


@pytest.mark.parametrize(
    ("job", "per"), [({}, "day"), ({"limits": {"per": "batch"}}, "batch"), ({"tables": "lines"}, "day")]
)
def test_a_name_without_sources_makes_a_standing_batch(rig, monkeypatch, job, per):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO())))
    settings, path = rig.session.settings.overridden(rig.scripted), str(rig.files.job(**job))
    with pytest.raises(UsageError):
        plan.make_plan(settings, path, [], assignments=Assignments(), may_be_empty=True)
    planned = plan.make_plan(settings, path, [], name=rig.batch, assignments=Assignments(), may_be_empty=True)
    for _ in range(2):
        runs.enqueue(rig.session, continued_plan(rig.session, planned))
        assert (rig.session.batches.state(rig.batch).is_standing, period(rig)) == (True, per)


def test_an_urgent_item_passes_those_that_wait_for_a_rate_limit(rig):
    rig.start(answer, 12, settings={"requests_per_minute": 240, "concurrency": 8})
    rig.model.wait_for(lambda: rig.model.calls)
    add_items(rig.session, rig.batch, [NewItem("ticket 99", "urgent", 9)])
    sent = len(rig.model.calls)
    assert wait_for_item(rig.session, rig.batch, "urgent", 60).status == "completed"
    assert [ticket(call) for call in rig.model.calls].index(99) <= sent + 2
