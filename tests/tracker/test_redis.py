import contextlib
import signal
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from queueloop.errors import BatchStop, UsageError
from queueloop.tracker.address import RedisAddress
from queueloop.tracker.connection import RedisConnection
from queueloop.tracker.schedules import Schedules
from queueloop.tracker.sentinel import MasterInfo, Sentinels
from tests.support.project import ticket, wait_until
from tests.support.redis_process import RedisProcess, free_ports
from tests.support.sentinels import Group


@pytest.fixture(scope="module")
def group(tmp_path_factory):
    with Group(tmp_path_factory.mktemp("sentinels")) as started:
        yield started


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("sentinel://:hunter2@127.0.0.1", "give a redis://"),
        ("redis://:hunter2@127.0.0.1:port", "not valid"),
        ("redis://:123/hunter2@127.0.0.1", "Percent-encode"),
        ("redis://hunter2#x@127.0.0.1", "Percent-encode"),
        ("redis://:a@hunter2?b@127.0.0.1", "Percent-encode"),
        ("unix://:a/hunter2@/run/redis.sock", "Percent-encode"),
        ("redis://127.0.0.1?passwort=hunter2", "unknown"),
        ("redis://:hunter2@127.0.0.1?ssl_ca_certs=ca.pem", "go with rediss"),
        ("rediss://:hunter2@127.0.0.1?ssl_ca_certs=absent.pem", "no file absent.pem"),
        ("redis+sentinel://:hunter2@127.0.0.1:1,127.0.0.1:2", "their master"),
        ("redis+sentinel://:hunter2@127.0.0.1:1/main/one", "not valid"),
    ],
)
def test_a_mistake_in_the_url_is_named_without_its_password(url, words):
    with pytest.raises(UsageError, match=words) as caught:
        RedisAddress(url)
    assert "hunter2" not in str(caught.value)


def test_a_refusal_is_named_without_the_password(group):
    refusals = {
        group.url(password="hunter2"): "refused the user or password",
        group.direct_url(password="hunter2"): "refused the user or password",
        group.url(master="other"): "no master named other. It has: main",
        group.url().partition("?")[0]: "For a private CA",
        group.direct_url().partition("?")[0]: "For a private CA",
        group.direct_url().replace("rediss", "rediss+sentinel").replace("/1?", "/main?"): "not a Sentinel",
    }
    for url, words in refusals.items():
        with contextlib.closing(RedisConnection(url, retry_seconds=0)) as connection:
            with pytest.raises(BatchStop, match=words) as caught:
                connection.check_format()
            assert "hunter2" not in f"{caught.value} {connection.address.label}"


def test_a_batch_runs_on_one_redis_with_a_password_and_tls(group, project, provider):
    project.job()
    project.tickets(5)
    done = project.cli(*project.arguments(provider), QUEUELOOP_REDIS_URL=group.direct_url())
    assert project.summary()["completed"] == 5
    assert "hunter2" not in done.stdout + done.stderr


def test_a_change_is_not_done_until_every_live_replica_has_it_and_never_with_none(group):
    first, second = (group.processes[port] for port in group.servers if port != group.master())
    with contextlib.closing(RedisConnection(group.url(), retry_seconds=30)) as connection:
        assert connection.durability_warnings() == []
        connection.stamp_format()
        try:
            first.send_signal(signal.SIGSTOP)
            connection.retry_seconds = 0
            with pytest.raises(BatchStop, match="does not confirm"):
                Schedules(connection).remove("absent")  # a pipeline, and one that writes nothing
            connection.retry_seconds = 60
            connection.stamp_format()  # once Sentinel has given that replica up

            second.send_signal(signal.SIGSTOP)
            replicas = partial(group.ask, group.sentinels[0], "SENTINEL SLAVES", "main")
            wait_until(lambda: all(replica["is_sdown"] for replica in replicas()))
            with (
                contextlib.closing(RedisConnection(group.url(), retry_seconds=0)) as fresh,
                pytest.raises(BatchStop),
            ):
                fresh.stamp_format()  # the master itself takes writes for 10 s more
        finally:
            first.send_signal(signal.SIGCONT)
            second.send_signal(signal.SIGCONT)
    wait_until(group.is_whole)


def test_a_master_that_is_demoted_during_the_wait_has_confirmed_nothing(tmp_path):
    with RedisProcess(tmp_path) as server, ThreadPoolExecutor() as thread:
        waiting = thread.submit(server.client.execute_command, "WAIT", 1, 0)
        wait_until(lambda: server.client.info("clients")["blocked_clients"])
        server.client.replicaof("127.0.0.1", free_ports(1)[0])
        with pytest.raises(redis.ResponseError) as afterwards:
            server.client.execute_command("WAIT", 1, 0)

        address = ("127.0.0.1", 0)
        for refusal in (waiting.exception(), afterwards.value):
            assert not Sentinels([], "main", {}).confirms(MasterInfo(address, 1), address, ["OK", refusal])


def test_whoever_waits_for_a_hung_master_is_woken_once_sentinel_names_another(tmp_path):
    with ThreadPoolExecutor() as thread, RedisProcess(tmp_path) as server:
        masters = [("localhost", int(server.client.config_get("port")["port"]))]
        with contextlib.closing(Sentinels([], "main", {})) as sentinels:
            queries = []
            sentinels._query = lambda: queries.append(1) or MasterInfo(masters[-1], 1)
            sentinels.refresh()
            client_without_timeout = redis.Redis.from_url(
                server.url, socket_timeout=None, retry=Retry(NoBackoff(), 0)
            )
            waiting = thread.submit(client_without_timeout.blpop, "nothing")  # as Celery's consumer does
            wait_until(lambda: len(queries) > 1 and server.client.info("clients")["blocked_clients"])
            psutil.Process(server.client.info("server")["process_id"]).suspend()
            masters.append(("127.0.0.1", free_ports(1)[0]))
            assert isinstance(waiting.exception(30), redis.ConnectionError)


def test_failovers_in_the_middle_of_a_batch_lose_no_result_and_no_spend(group, project, provider):
    def fail_over(cause):
        old, calls = group.master(), len(provider.calls)
        wait_until(lambda: len(provider.calls) >= calls + 16 and provider.in_flight)
        cause(old)
        wait_until(lambda: group.master() != old)

    def ask_for_it(_old):
        def is_accepted():
            with contextlib.suppress(redis.ResponseError):  # while it has no fresh word of a replica
                return group.ask(group.sentinels[-1], "SENTINEL", "FAILOVER", "main")

        wait_until(is_accepted)

    def crash(old):
        group.processes[group.sentinels[0]].kill()
        group.processes[old].kill()

    project.job()
    project.tickets(600)
    provider.latency = 0.5
    run = project.start(
        *project.arguments(provider),
        QUEUELOOP_REDIS_URL=group.url(),
        QUEUELOOP_LOG_LEVEL="debug",
        QUEUELOOP_REDIS_WAIT_SECONDS="90",
    )

    fail_over(ask_for_it)  # the old master goes on taking writes for a while
    wait_until(group.is_whole)
    arguments = [" ".join(process.cmdline()) for process in [*project.workers(), psutil.Process(run.pid)]]
    fail_over(crash)
    assert len(provider.calls) < 600
    provider.latency = 0

    assert run.wait(120) == 0, run.output()[-3000:]
    assert sorted(map(ticket, provider.calls)) == list(range(600))
    summary = project.summary()
    assert (summary["completed"], summary["tokens"]) == (600, provider.input_tokens + provider.output_tokens)
    assert "hunter2" not in run.output() + " ".join(arguments)
