"""`arun` and `stream`, and what stops the spending."""

import asyncio
import itertools
import queue
import signal
import sqlite3

import pytest

from queueloop import Job
from tests.python_api.tickets import Ticket, by_parity, team_of, tickets
from tests.support.project import TEAMS, ticket, wait_until


@pytest.fixture
def job(provider):
    provider.script = by_parity
    return Job("Sort the ticket.", output=Ticket)


def endless():
    return ({"text": f"ticket {number}"} for number in itertools.count())


def test_rows_are_yielded_as_they_end_and_again_without_cost(job, on, provider):
    seen = []

    async def first_waits_for_the_others(call):
        while ticket(call) == 0 and len(seen) < 3:
            await asyncio.sleep(0.01)
        return by_parity(call)

    provider.script = first_waits_for_the_others
    for row in (stream := job.stream(tickets(4), **on)):
        seen.append((row.input["n"], row.result.team))

    assert seen[-1] == (0, "billing")
    assert sorted(seen) == [(n, team_of(n)) for n in range(4)]
    assert sorted(row.input["n"] for row in job.stream(iter(tickets([3, 2, 1, 5])), **on)) == [1, 2, 3, 5]
    assert (len(provider.calls), len(stream.batch)) == (5, 4)


def test_a_stream_yields_neither_an_old_jobs_result_nor_a_removed_row(caller, job, on):
    list(Job("Old.", output=Ticket).stream(caller.tickets(3), name="streamed", **on))

    rows = list(job.stream(caller.tickets([1, 2]), name="streamed", **on))

    assert sorted((row.input["text"], row.outdated) for row in rows) == [
        ("ticket 1", False),
        ("ticket 2", False),
    ]


def test_a_slow_generators_rows_do_not_wait_for_the_next(job, on, provider):
    def slow():
        yield "ticket 1"
        wait_until(lambda: provider.calls)
        yield "ticket 2"

    assert [row.status for row in job.run(slow(), **on)] == ["completed"] * 2


def test_leaving_the_loop_stops_the_spending_and_another_loop_goes_on(job, on, provider):
    provider.latency = 0.02
    stream = job.stream(endless(), concurrency=2, **on)

    first = list(itertools.islice(stream, 3))
    summary = stream.batch.summary
    assert (summary.stopped_by, summary.running, summary.completed) == ("interrupted", 0, len(provider.calls))
    later = list(itertools.islice(stream, summary.completed + 3))

    assert len({row.id for row in first + later}) == len(first + later)
    assert len(set(map(ticket, provider.calls))) == len(provider.calls)


def test_a_ceiling_ends_a_stream_that_has_no_last_row(job, on, provider):
    provider.script = lambda call: by_parity(call).using((100_000, 10))
    stream = job.stream(endless(), max_cost=0.35, concurrency=1, **on)

    assert len(list(stream)) == len(provider.calls) > 0
    assert stream.batch.summary.stopped_by == "cost"


async def test_async_calls_take_async_rows_and_stop_when_they_are_cancelled(job, on, provider):
    async def generated():
        for row in tickets(3):
            await asyncio.sleep(0)
            yield row

    assert [row.result.team for row in await job.arun(generated(), **on)] == list(map(team_of, range(3)))
    assert sorted([row.input["n"] async for row in job.stream(tickets(4), **on)]) == [0, 1, 2, 3]
    assert len(provider.calls) == 4

    provider.latency = 0.02
    running = asyncio.create_task(job.arun(tickets(range(10, 900)), name="cancelled", concurrency=1, **on))
    while len(provider.calls) < 6:
        await asyncio.sleep(0.01)
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running

    summary = job.batch("cancelled").summary
    assert (summary.stopped_by, summary.running) == ("interrupted", 0)
    assert summary.completed == len(provider.calls) - 4 < 800


def test_ctrl_c_stops_a_standing_worker_too_and_leaves_no_process(script, project, provider):
    provider.latency = 0.05
    standing = project.start("worker")
    text = f"""
        import queueloop
        queueloop.Job("Sort.", output={TEAMS}).run([f"ticket {{n}}" for n in range(2000)], name="b", **ON)
    """
    running = script.start(text)
    wait_until(lambda: len(provider.calls) > 5 and "worker_started" in standing.output())

    running.send_signal(signal.SIGINT)

    assert "KeyboardInterrupt" in running.communicate()[1]
    summary = wait_until(lambda: (now := project.status())["running"] == 0 and now)
    assert (summary["stopped_by"], summary["completed"]) == ("interrupted", len(provider.calls))
    standing.terminate()
    wait_until(lambda: not project.processes())


def test_a_script_exits_with_a_stream_and_a_loop_unfinished(script, project, provider):
    provider.latency = 0.05
    text = f"""
        import queueloop
        job = queueloop.Job("Sort.", output={TEAMS})
        stream = job.stream([f"ticket {{n}}" for n in range(2000)], **ON)
        print(next(stream).status)
        rows = iter(stream.batch)
        print(next(rows).input)
    """

    assert script(text) == "completed\nticket 0\n"
    assert (project.processes(), len(provider.calls) < 2000) == ([], True)


def test_a_source_may_wait_for_each_answer_or_be_a_stream_or_use_sqlite(job, on):
    waiting = queue.SimpleQueue()
    waiting.put("ticket 1")
    for row in job.stream(iter(waiting.get, None), **on):
        waiting.put("ticket 2" if row.input == "ticket 1" else None)
    assert row.input == "ticket 2"

    cursor = sqlite3.connect(":memory:").execute("SELECT 'ticket 3' UNION SELECT 'ticket 4'")
    chained = Job("Again.", output=Ticket).run(job.stream((text for (text,) in cursor), **on), **on)
    assert sorted(row.result.team for row in chained) == ["billing", "tech"]
