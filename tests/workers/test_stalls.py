"""A worker whose event loop, system calls or reader are held up, and one whose command is suspended."""

# ruff: noqa: TID251

import asyncio
import io
import signal
import subprocess
import threading

import psutil
import pytest
from queueloop.workers.log_buffer import LogBuffer
from queueloop.workers.task_runner import TaskRunner
from queueloop.workers.ticker import Ticker
from queueloop.workers.waiting_tasks import WaitingTasks

from queueloop.runtime.isolation import Isolation
from queueloop.runtime.worker_process import WorkerConfig
from queueloop.tracker.connection import RedisConnection
from tests.support.model_server import submit
from tests.support.project import ticket, wait_until
from tests.support.redis_process import RedisProcess
from tests.tracker.driver import TrackerDriver


@pytest.mark.parametrize(
    ("owner", "name"), [(psutil.Process, "children"), (psutil.Process, "memory_info"), (subprocess, "Popen")]
)
async def test_the_loop_runs_while_the_system_is_slow_to_answer(owner, name, monkeypatch):
    loop, real, loop_ran = asyncio.get_running_loop(), getattr(owner, name), []

    def slow(*args, **options):
        loop.call_soon_threadsafe((ran := threading.Event()).set)
        loop_ran.append(ran.wait(5))
        return real(*args, **options)

    monkeypatch.setattr(owner, name, slow)
    pool = Isolation(processes=1, memory_mb=200)
    call = asyncio.create_task(pool.call("time:sleep", 600, timeout=60))
    while not (loop_ran or call.done()):
        await asyncio.sleep(0.02)
    call.cancel()
    await pool.close()
    monkeypatch.undo()
    assert set(loop_ran) == {True}
    assert not [child for child in psutil.Process().children() if "isolation" in " ".join(child.cmdline())]


class ThreadForEachMessage:
    def __init__(self, runner):
        self.threads, self._runner = [], runner

    def backlog(self):
        return 0

    def send_tasks(self, counts):
        for batch, count in counts.items():
            for _ in range(count):
                waiting = len(self._runner.waiting_tasks._waiting)
                self.threads.append(threading.Thread(target=self._runner.work, args=(batch,), daemon=True))
                self.threads[-1].start()
                wait_until(lambda before=waiting: len(self._runner.waiting_tasks._waiting) > before)


def test_a_loop_that_stands_still_gains_no_threads_and_loses_no_lease(tmp_path):
    with RedisProcess(tmp_path) as server:
        desk, config = (
            TrackerDriver(RedisConnection(server.url, retry_seconds=5), 3),
            WorkerConfig("w", "b", False, "error", False),
        )
        runner, released = TaskRunner(desk.session, config), threading.Event()
        broker = ThreadForEachMessage(runner)
        ticker = Ticker(desk.session.fleet, config, runner, broker, on_consumer_stalled=pytest.fail)
        leases = runner._worker.leases
        claim = leases.claim

        async def claim_and_stand_still(*args, **options):
            await claim(*args, **options)
            released.wait()

        leases.claim = claim_and_stand_still
        runner._loop.call_soon_threadsafe((started := threading.Event()).wait)
        for _ in range(20):
            ticker._tick()
        assert len(broker.threads) == 3

        started.set()
        wait_until(lambda: desk.batches.state("b").summary.running)
        assert set(server.client.zrange("ql:leases", 0, -1)) <= runner.tokens()
        released.set()
        for thread in broker.threads:
            thread.join()
        assert runner.tokens() == set()
        asyncio.run_coroutine_threadsafe(leases.close(), runner._loop).result()
        runner._loop.call_soon_threadsafe(runner._loop.stop)


def test_the_messages_of_other_workers_cannot_pile_up_threads_either():
    waiting_tasks = WaitingTasks()
    assert waiting_tasks.unfilled({"b": 10, "full": 0}) == {"b": 10}
    admitted = [task for task in range(600) if waiting_tasks.admit(task, "b")]
    assert 10 <= len(admitted) < 30
    assert waiting_tasks.unfilled({"b": 10}) == {}
    for task in admitted * 2:
        waiting_tasks.leave(task)
    assert waiting_tasks.unfilled({"b": 10}) == {"b": 10}


def test_logging_does_not_wait_for_its_reader():
    released = threading.Event()

    class Unread(io.StringIO):
        def write(self, text):
            assert released.wait(10)
            return super().write(text)

    buffer, lines = LogBuffer(stream := Unread()), [f"{number}\n" for number in range(1000)]
    for line in lines:
        buffer.write(line)
    released.set()
    buffer.drain(10)
    assert stream.getvalue() == "".join(lines)


def test_a_suspended_run_spends_nothing_more_and_keeps_its_replies(project, provider):
    released = threading.Event()

    async def script(_call):
        while not released.is_set():
            await asyncio.sleep(0.01)
        return submit({"team": "tech"})

    provider.script = script
    project.job()
    project.tickets(20)
    with RedisProcess(project.folder / "redis") as server:
        run = project.start(*project.arguments(provider, "--concurrency", 4), QUEUELOOP_REDIS_URL=server.url)
        wait_until(lambda: provider.in_flight == 4)
        run.send_signal(signal.SIGSTOP)  # SIGTSTP is ignored where the tests have no terminal

        def silence():
            ((_, ticked),) = server.client.zrange("ql:workers", 0, -1, withscores=True)
            return server.client.time()[0] - ticked

        wait_until(lambda: silence() > 0.5)
        released.set()
        wait_until(lambda: server.client.zcard("ql:b:b:running") == 0)
        assert (server.client.zcard("ql:b:b:completed"), len(provider.calls)) == (4, 4)

        run.send_signal(signal.SIGCONT)
        assert run.wait(60) == 0, run.output()
    assert sorted(map(ticket, provider.calls)) == list(range(20))
    assert "worker_restarted" not in run.output()
