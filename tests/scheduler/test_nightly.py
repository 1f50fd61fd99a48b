import threading
import time
from types import SimpleNamespace

from queueloop.scheduler.schedule import Schedule
from queueloop.scheduler.scheduled_run import ScheduledRun
from queueloop.scheduler.timer import running_schedules
from queueloop.settings import Settings
from queueloop.tracker.session import open_session
from tests.support.model_server import submit
from tests.support.project import wait_until
from tests.support.redis_process import RedisProcess
from tests.support.webhook import Hook

SETTINGS = """
lease_seconds = 2
[schedules.b]
cron = "0 0 29 2 *"
timezone = "Europe/Berlin"
job = "job.yaml"
sources = "rows.jsonl"
out = "out"
digest_to = "{hook}"
model = "scripted"
base_url = "{model}"
price = "1,2"
concurrency = 1
max_tokens = 6000
"""


def test_workers_start_one_run_finish_it_after_a_kill_and_keep_to_its_ceiling(project, provider):
    project.job(limits={"output_tokens": 100})
    project.tickets(200)
    called, killed = threading.Event(), threading.Event()

    def script(call):
        called.set()
        killed.wait(60)
        return submit({"team": "billing"})

    provider.script = script
    with Hook() as hook, open_session(Settings(home=project.home, redis_url=None)) as session:
        project.write("queueloop.toml", SETTINGS.format(hook=hook.url, model=provider.url))
        redis = session.connection.client

        def ended_after(earlier):
            return wait_until(lambda: (last := session.schedules.find("b").last) != earlier and last)

        first = project.start("worker")
        assert not wait_until(lambda: session.schedules.find("b")).needs_run
        redis.hset("ql:schedule:b", "due", 1)
        assert called.wait(60), first.output()
        second = project.start("worker")
        first.kill()
        killed.set()
        night = ended_after(None)
        summary = session.batches.state("b").summary

        assert (night.exit_status, summary.stopped_by) == (3, "tokens")
        assert summary.completed and summary.tokens <= 6000
        assert [sent["text"][:28] for sent in hook.received] == ["Attention: The token ceiling"]

        # A `queueloop run` between two scheduled runs does not get a fresh ceiling.
        hook.statuses += [404]
        plain = project.run(provider, "--digest-to", hook.url, expect=3)
        assert "did not reach the webhook" in plain.stderr
        assert session.batches.state("b").summary.tokens == summary.tokens

        redis.hset("ql:schedule:b", "due", 2)
        ended_after(night)
        later = session.batches.state("b").summary
        assert 6000 < later.tokens <= 12000
        assert (
            hook.received[-1]["subject"] == f"Attention: b: {later.completed - summary.completed} completed"
        )
        assert len(hook.received) == 3 and len(project.results()) == 200

        assert "-02-29 00:00" in project.cli("status").stdout
        second.terminate()
        assert second.wait() == 0
        stored = b"".join(path.read_bytes() for path in project.home.rglob("*") if path.is_file())
        assert b"s3cret" not in stored and "s3cret" not in first.output() + second.output() + plain.stderr


def test_a_run_missed_while_redis_is_down_is_reported_once(tmp_path, monkeypatch):
    with Hook() as hook, RedisProcess(tmp_path) as server:
        settings = Settings(home=tmp_path, redis_url=server.url, redis_wait_seconds=0.05, lease_seconds=1)
        schedule = Schedule(cron="@yearly", timezone="UTC", job="invoices", sources="in", digest_to=hook.url)
        run = ScheduledRun.of("b", schedule, tmp_path, settings)
        with open_session(settings) as session, running_schedules(session, [run]):
            due = wait_until(lambda: session.schedules.find("b")).due
            server.kill()
            later = SimpleNamespace(time=lambda: due + 1, monotonic=time.monotonic)
            monkeypatch.setattr("queueloop.scheduler.timer.time", later)
            wait_until(lambda: hook.received)
            time.sleep(0.6)

    (sent,) = hook.received
    assert sent["text"].startswith("Attention: The run could not start. Redis cannot be reached")
