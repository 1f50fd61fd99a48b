"""`Job.run`: what goes in, what comes back, and what a second call pays for."""

import dataclasses
import datetime
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import pytest
from pydantic import BaseModel

import queueloop
from queueloop import Batch, Job, UsageError
from queueloop.jobs.job import Job as JobFileKeys
from queueloop.python_api.job import JobKeys
from tests.python_api.tickets import Ticket, by_parity, team_of, tickets
from tests.support.model_server import submit
from tests.support.project import TEAMS, ticket


@pytest.fixture
def job(provider):
    provider.script = by_parity
    return Job("Sort the ticket.", output=Ticket)


def asked(provider):
    numbers, provider.calls = sorted(map(ticket, provider.calls)), []
    return numbers


def test_rows_come_back_in_order_as_they_were_given_with_typed_results(job, on, provider):
    class Local(BaseModel):
        text: str
        due: datetime.date

    @dataclasses.dataclass
    class Plain:
        text: str

    given = [
        {"text": "ticket 0", "total": Decimal("1.10"), "at": datetime.datetime(2026, 3, 1, 9), "tags": {"a"}},
        Local(text="ticket 1", due=datetime.date(2026, 3, 2)),
        "ticket 2",
        Plain("ticket 3"),
        "ticket 2",
    ]

    for rows in (given, (row for row in given)):
        batch = job.run(rows, **on)
        assert [row.input for row in batch] == given
        assert [row.result for row in batch] == [Ticket(team=team_of(n)) for n in (0, 1, 2, 3, 2)]
    assert any('"total": "1.10", "at": "2026-03-01T09:00:00"' in call.text for call in provider.calls)
    assert asked(provider) == [0, 1, 2, 3]
    assert (len(batch), batch.summary.completed) == (5, 5)


def test_a_generator_is_read_in_the_callers_thread(job, on):
    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row

    batch = job.run(database.execute("SELECT 'ticket 1' AS text UNION SELECT 'ticket 2'"), **on)

    assert [(row.input["text"], row.result.team) for row in batch] == [
        ("ticket 1", "tech"),
        ("ticket 2", "billing"),
    ]


def test_the_same_call_continues_its_batch_and_pays_only_for_what_is_new(job, on, provider):
    first = job.run(tickets(6), id="n", **on)
    asked(provider)
    edited = [*tickets([9]), *tickets([5, 4, 3, 2]), {"n": 1, "text": "ticket 8"}]

    again = Job("Sort the ticket.", output=Ticket).run(edited, id="n", **on)

    assert (again.name, again.summary.total, asked(provider)) == (first.name, 6, [8, 9])
    assert [(row.id, row.result.team) for row in again][::5] == [("9", "tech"), ("1", "billing")]
    assert [(row.id, row.result.team) for row in first][:2] == [("0", "billing"), ("1", "tech")]


def test_other_rows_or_a_few_of_the_same_leave_a_batch_whole(job, on):
    whole, others, few = (job.run(tickets(each), **on) for each in (12, range(20, 23), 2))

    assert [len(Batch(each.name)) for each in (whole, others, few)] == [12, 3, 2]
    assert [job.run(tickets(each), **on).name for each in (2, 12)] == [few.name, whole.name]


def test_a_column_that_the_model_does_not_see_costs_nothing(on, provider):
    job = Job("Sort it.", output=TEAMS, input="{{ text }}")
    job.run(tickets(3), id="n", **on).correct(1, team="tech")
    asked(provider)

    batch = job.run([row | {"seen": True} for row in tickets(3)], id="n", **on)

    assert [(row.id, row.result["team"]) for row in batch] == [
        ("0", "billing"),
        ("1", "tech"),
        ("2", "billing"),
    ]
    assert asked(provider) == []


@pytest.mark.parametrize("name", [None, "named"])
def test_another_prompt_schema_or_model_gives_new_results(on, provider, name):
    more = {**TEAMS, "description": "A ticket."}
    runs = [
        ("Sort.", TEAMS, on),
        ("Route.", TEAMS, on),
        ("Route.", more, on),
        ("Route.", more, on | {"model": "x"}),
    ]
    batches = []
    for number, (prompt, schema, model) in enumerate(runs):
        provider.script = lambda call, number=number: submit({"team": team_of(number)})
        batches.append(Job(prompt, output=schema).run(tickets(1), name=name, **model))
        assert [row.result["team"] for row in batches[-1]] == [team_of(number)]

    if name:
        with pytest.raises(UsageError, match="has since been run with another job"):
            list(batches[0])
    else:
        assert [row.result["team"] for each in batches for row in each] == list(map(team_of, range(4)))


def test_an_action_is_not_repeated_for_some_of_the_rows(on, tmp_path):
    log = tmp_path / "acted"

    def note(outcome, item):
        with log.open("a") as file:
            file.write(str(item.row["n"]))

    job = Job("Sort.", output=TEAMS, act=note)
    for numbers in (range(9), [7], range(9)):
        assert len(job.run(tickets(numbers), **on)) == len(numbers)

    assert sorted(log.read_text()) == list("012345678")


def test_a_ceiling_stops_the_batch_and_a_higher_one_goes_on(job, on, provider):
    provider.script = lambda call: by_parity(call).using((100_000, 10))

    stopped = job.run(iter(tickets(10)), max_cost=0.35, concurrency=1, **on)

    assert (stopped.summary.stopped_by, len(stopped)) == ("cost", 10)
    assert [(row.status, row.result) for row in stopped][-1] == ("pending", None)
    assert job.run(iter(tickets(10)), max_cost=2, **on).summary.completed == 10
    assert asked(provider) == list(range(10))


def test_a_sample_projects_the_rest_and_is_not_paid_for_again(job, on, provider):
    sample = job.run(tickets(40), sample=4, **on)

    assert [row.input["n"] for row in sample] == [0, 10, 20, 30]
    assert sample.projection.items == 40
    assert sample.projection.cost == pytest.approx(10 * sample.summary.cost)
    assert job.run(tickets(40), **on).name == sample.name
    assert asked(provider) == list(range(40))


def test_a_row_that_cannot_be_read_fails_alone(job, on):
    rows = list(job.run(["ticket 1", None, {"text": object()}], **on))

    assert [row.status for row in rows] == ["completed", "failed", "failed"]
    assert "'text' holds a value of the type object" in rows[2].error.message
    assert job.run([{"k": "A", "text": b"\xff"}, {"k": "B"}], id="k", **on).get("A").status == "failed"


def test_an_error_in_the_generator_comes_through_and_loses_nothing(job, on, provider):
    def failing():
        yield from tickets(3)
        raise OSError("The database went away.")

    with pytest.raises(OSError, match="went away"):
        job.run(failing(), **on)

    assert job.run(iter(tickets(4)), **on).summary.completed == 4
    assert asked(provider) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("rows", "more", "message"),
    [
        ({"text": "a"}, {}, "one row, not rows"),
        ([1, 2], {}, "Row 1 cannot be used"),
        (7, {}, "holds no rows"),
        ("a ticket", {}, "does not exist"),
        ([__file__], {}, "could be a text or a file"),
        ([Path(__file__), {"text": "a"}], {}, "either paths or rows"),
        (tickets([1, 2, 1]), {"id": "n"}, "row 1 and row 3 both have the id '1'"),
        (tickets(1), {"id": "txt"}, r"no column 'txt' \(did you mean text\?\)"),
        ([{"n": float("nan")}], {"id": "n"}, "no usable n"),
        (tickets(1), {"max_cost": -1}, "^max_cost: "),
        (tickets(1), {"sample": 0}, "^sample: "),
    ],
)
def test_a_mistake_is_refused_before_anything_is_paid_for(job, on, provider, rows, more, message):
    with pytest.raises(UsageError, match=message):
        job.run(rows, **on | more)

    assert provider.calls == []


def test_a_misspelled_keyword_or_key_is_refused(job):
    with pytest.raises(TypeError, match=r"did you mean max_cost"):
        job.run([], maxcost=1)
    with pytest.raises(UsageError, match=r"Job: check: there is no such key \(did you mean checks"):
        Job("Sort.", output=Ticket, check=[])
    with pytest.raises(UsageError, match="reads files, not rows"):
        Job.load("invoices").run(tickets(1), model="none")


def test_job_takes_every_key_of_the_job_file():
    assert {*JobKeys.__annotations__, "instructions", "output"} == {*JobFileKeys.model_fields, "extends"}


def test_a_job_file_runs_on_paths_and_rows_and_can_be_extended(caller, on, provider):
    provider.script = by_parity
    path = caller.write("jobs/sort.yaml", "{instructions: Sort., output: 'shapes:Team'}")
    caller.write("jobs/shapes.py", "import pydantic\nclass Team(pydantic.BaseModel):\n    team: str\n")
    table = caller.write("t.csv", "code,text\nA,ticket 1\nB,ticket 2\n")

    batch = Job.load("jobs/sort.yaml").run([table], id="code", **on)
    summary = queueloop.run(path, tickets([5]), **on)
    strict = Job(
        extends=path, checks=[lambda result: result.team == "tech"], limits={"attempts": 1, "steps": 1}
    )

    assert [(row.id, row.source, row.result) for row in batch] == [
        ("A", "t.csv:1", {"team": "tech"}),
        ("B", "t.csv:2", {"team": "billing"}),
    ]
    assert [row.result for row in queueloop.rows(summary.batch)] == [{"team": "tech"}]
    assert [row.status == "completed" for row in strict.run(table, **on)] == [True, False]


def test_calls_in_several_threads_each_get_their_own_rows(job, on):
    inputs = [tickets([0, 1, 2]), tickets([0, 1, 3])]

    with ThreadPoolExecutor(2) as threads:
        batches = list(threads.map(lambda rows: job.run(rows, name="shared", **on), inputs))

    for rows, batch in zip(inputs, batches, strict=True):
        assert [(row.input, row.result.team) for row in batch] == [(row, team_of(row["n"])) for row in rows]


def test_a_later_call_starts_no_worker_unless_the_environment_has_changed(caller, job, on, monkeypatch):
    job.run(tickets(1), **on)
    before = {process.pid for process in (*caller.workers(), *caller.redis_servers())}

    Job("Another prompt.", output=Ticket).run(tickets(2), **on)
    assert {process.pid for process in (*caller.workers(), *caller.redis_servers())} == before

    monkeypatch.setenv("CRM_TEAM", "billing")
    reads_it = Job(
        "Sort.", output=Ticket, checks=[lambda result: result.team == __import__("os").environ["CRM_TEAM"]]
    )
    assert reads_it.run(tickets(1), **on).summary.completed == 1
    assert len(caller.workers()) == 1


def test_a_batch_or_its_rows_are_a_source_without_the_bookkeeping(caller, job, on, provider):
    first = job.run(tickets(3), **on)
    reply = Job("Reply.", output=TEAMS)
    asked(provider)

    chosen = reply.run(first, where={"team": "tech"}, id="n", **on)
    reply.run([row for row in first if row.input["n"] == 2], **on)

    assert [(row.id, row.input) for row in chosen] == [("1", {"n": 1, "text": "ticket 1", "team": "tech"})]
    assert '{"n": 2, "text": "ticket 2", "team": "billing"}' in provider.calls[-1].last
    (file,) = first.export(caller.folder / "first.parquet")
    assert [row.input["team"] for row in reply.run(file, **on)] == ["billing", "tech", "billing"]
