"""What an earlier call must not leave to a later one, and what it must."""

import asyncio
import functools
import itertools

import pandas as pd
import pytest
from pydantic import BaseModel, field_validator

from queueloop import Job, UsageError
from queueloop.python_api import keep_alive, options, stream
from tests.python_api.tickets import Ticket, by_parity, tickets
from tests.support.model_server import say, submit, tool
from tests.support.project import TEAMS, step_of, ticket, wait_until


def test_each_call_runs_its_own_code_on_the_data_as_it_is_now(on, tmp_path):
    suffix, file = [""], tmp_path / "data"

    @functools.cache
    def data():
        return file.read_text()

    class Tagged(BaseModel):
        team: str

        @field_validator("team")
        @classmethod
        def tag(cls, team):
            return team if "-" in team else f"{team}-{suffix[0]}{data()}"

    job, teams = Job("Sort.", output=Tagged), []
    for number, suffix[0] in enumerate("ABAA"):
        file.write_text(str(number))
        teams += job.run(tickets([number]), **on).to_pandas()["team"].tolist()

    assert teams == ["billing-A0", "billing-B1", "billing-A2", "billing-A3"]


def test_a_correction_does_not_move_to_a_like_row_with_another_id(on):
    job = Job("Sort.", output=Ticket, input="{{ text }}")
    first = job.run([{"id": "A", "text": "same"}], id="id", name="ids", **on)
    first.correct("A", team="tech")

    second = job.run([{"id": "B", "text": "same"}], id="id", name="ids", **on)

    assert [(row.id, row.result.team) for row in (*first, *second)] == [("A", "tech"), ("B", "billing")]


def test_an_earlier_batch_never_pairs_its_input_with_the_result_of_another(on, provider):
    provider.script = lambda call: submit({"team": "tech" if "hint" in call.text else "billing"})
    job = Job("Sort.", output=Ticket)
    first = job.run([{"text": "a"}], name="hinted", **on)

    job.run([{"text": "a", "hint": 1}], name="hinted", **on)

    assert [(row.input, row.result.team) for row in first] == [({"text": "a", "hint": 1}, "tech")]


def test_a_run_after_a_retry_with_edited_code_keeps_its_batch_and_corrections(on, provider):
    limit = [1]
    job = Job("Sort.", output=Ticket, checks=[lambda _: limit[0] > 0], limits={"attempts": 1, "steps": 1})
    provider.script = lambda call: say("No.") if ticket(call) else by_parity(call)
    batch = job.run(tickets(2), id="n", **on)
    batch.correct(0, team="tech")
    limit[0], provider.script = 2, by_parity
    batch.retry()

    again = job.run(tickets(2), id="n", **on)

    assert (again.name, [row.result.team for row in again]) == (batch.name, ["tech", "tech"])


def test_a_stream_gets_past_outdated_and_deleted_rows(on, monkeypatch):
    monkeypatch.setattr(stream, "_ROWS_AHEAD", 2)
    Job("Old.", output=TEAMS).run(tickets(12), id="n", name="past", **on).delete(*range(6))

    rows = Job("New.", output=TEAMS).stream(iter(tickets(12)), id="n", name="past", **on)

    assert sorted((int(row.id), row.outdated) for row in rows) == [(n, False) for n in range(6, 12)]


def test_an_endless_stream_with_one_more_column_repeats_no_action(on, tmp_path):
    log = tmp_path / "acted"

    def note(outcome, item):
        with log.open("a") as file:
            file.write(f"{item.row['n']} ")

    job = Job("Sort.", output=TEAMS, input="{{ text }}", act=note)
    for name, column in (("with ids", "n"), ("without", None)):
        log.write_text("")
        job.run(tickets(3), id=column, name=name, **on)
        more = (tickets([n])[0] | {"seen": True} for n in itertools.count())

        assert next(row for row in job.stream(more, id=column, name=name, **on) if row.input["n"] == 3)
        assert sorted(n for n in log.read_text().split() if int(n) < 3) == ["0", "1", "2"]


def test_an_id_can_be_added_again_after_a_run_has_dropped_its_row(on):
    job, (row,) = Job("Sort.", output=Ticket), tickets(1)
    batch = job.run([], name="again", **on)
    batch.get(batch.add(row, id=0), wait=60)
    job.run([row], id="n", name="again", **on)
    batch = job.run(tickets([1]), id="n", name="again", **on)

    assert batch.get(batch.add(row, id=0), wait=60).status == "completed"


def test_added_items_go_on_when_the_daily_ceiling_renews(on):
    batch = Job("Sort.", output=Ticket).run([], name="daily", max_cost=1e-6, **on)
    batch.add("ticket 1", id="T1")
    wait_until(lambda: batch.summary.stopped_by == "cost")

    with keep_alive.connected(options.settings_for({})) as session:
        assert session.batches.state("daily").resumes_by_itself
        session.batches.set_field("daily", "max_cost", str(10**9))
        session.batches.set_field("daily", "renews_at", "1")

    assert batch.get("T1", wait=60).status == "completed"


async def test_many_calls_at_once_share_a_few_workers(caller, on, provider, monkeypatch):
    monkeypatch.setattr("queueloop.runtime.kept_workers._MOST_CALLS", 1)
    monkeypatch.setattr("queueloop.runtime.kept_workers._LONGEST_WAIT_SECONDS", 600)
    provider.script, job = by_parity, Job("Sort.", output=Ticket)

    batches = await asyncio.gather(*(job.arun(tickets([number]), **on) for number in range(4)))

    assert [row.result.team for batch in batches for row in batch] == ["billing", "tech"] * 2
    assert len(caller.workers()) == 1


def test_a_script_that_is_started_from_another_folder_repeats_no_action(script, project):
    text = f"""
        import os, queueloop
        def note(outcome):
            open({str(project.folder / "acted")!r}, "a").write("x")
        for folder in ("/", os.path.dirname(__file__)):
            os.chdir(folder)
            queueloop.Job("Sort.", output={TEAMS}, act=note).run(["a"], **ON)
    """

    script(text)

    assert (project.folder / "acted").read_text() == "x"


def test_a_tool_with_effects_is_not_called_again_for_some_of_the_rows(on, provider, tmp_path):
    log = tmp_path / "refunds"

    def refund(number: int, idempotency_key: str):
        with log.open("a") as file:
            file.write(str(number))

    provider.script = lambda call: (
        by_parity(call) if step_of(call) > 1 else tool("refund", number=ticket(call))
    )
    job = Job("Refund.", output=TEAMS, tools=[refund])
    for count in (6, 2):
        assert job.run(tickets(count), **on).summary.completed == count

    assert sorted(log.read_text()) == list("012345")


def test_a_job_does_not_take_the_actions_of_a_like_named_one_for_its_own(on):
    def sending(channel):
        return Job("Sort.", output=Ticket, act=lambda outcome: {"team": channel})

    first = sending("billing").run(["a"], **on)

    with pytest.raises(UsageError, match=f"give name='{first.name}'"):
        sending("tech").run(["a"], **on)
    assert [row.result.team for row in sending("tech").run(["a"], name="sms", **on)] == ["tech"]


def test_a_missing_number_in_a_new_row_changes_no_other_row(on, provider):
    job = Job("Sort.", output=Ticket)
    job.run(pd.DataFrame({"k": ["A"], "size": [1]}), id="k", **on).correct("A", team="tech")

    batch = job.run(pd.DataFrame({"k": ["A", "B"], "size": [1, None]}), id="k", **on)

    assert ([row.result.team for row in batch], len(provider.calls)) == (["tech", "billing"], 2)


def test_neither_a_used_up_generator_nor_a_later_edit_changes_a_batch(on):
    job, rows = Job("Sort.", output=Ticket), tickets(2)
    batch = job.run(rows, name="used", **on)
    rows[0]["text"] = "edited"

    assert len(job.run(iter([]), name="used", **on)) == 0
    assert (batch.summary.total, [row.input for row in batch]) == (2, tickets(2))
