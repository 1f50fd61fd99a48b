"""Reservations on a Redis behind a plain address, with and without a replica."""

import asyncio
import contextlib
import signal

import psutil
import pytest
from structlog.testing import capture_logs

from queueloop.tracker import replicas, sentinel
from queueloop.tracker.connection import RedisConnection
from queueloop.tracker.leases import Leases
from tests.support.project import wait_until
from tests.support.redis_process import RedisProcess
from tests.tracker.driver import TrackerDriver


@contextlib.asynccontextmanager
async def reserving(server):
    with contextlib.closing(RedisConnection(server.url, retry_seconds=5)) as connection:
        TrackerDriver(connection, 9)
    leases = Leases(server.url, "w", 100)

    async def reserve():
        lease = await leases.claim("b")
        return (await leases.reserve(lease, lease.token, model="m", cost=7, tokens=1, backoff=1))["verdict"]

    yield reserve
    await leases.close()


def waits(server):
    return server.client.info("commandstats").get("cmdstat_wait", {"calls": 0})["calls"]


async def is_held_back(server, reservation):
    before = waits(server)
    while waits(server) < before + 3 and not reservation.done():
        await asyncio.sleep(0.02)
    return not reservation.done()


@pytest.fixture
def master_and_replica(tmp_path, monkeypatch):
    monkeypatch.setattr(sentinel, "_WAIT_MILLISECONDS", 50)
    with (
        RedisProcess(tmp_path / "master", "--repl-diskless-sync-delay", "0") as master,
        RedisProcess(tmp_path / "replica") as replica,
    ):
        replica.client.replicaof("127.0.0.1", master.client.config_get("port")["port"])
        wait_until(lambda: master.client.info("replication").get("slave0", {}).get("state") == "online")
        yield master, replica


async def test_a_single_redis_is_never_asked_to_wait(server):
    async with reserving(server) as reserve:
        assert [await reserve() for _ in range(3)] == ["granted"] * 3
    assert waits(server) == 0


async def test_no_call_goes_before_the_replica_holds_its_reservation(master_and_replica, monkeypatch):
    master, replica = master_and_replica
    process = psutil.Process(replica.client.info("server")["process_id"])
    async with reserving(master) as reserve:
        process.send_signal(signal.SIGSTOP)
        first = asyncio.ensure_future(reserve())
        assert await is_held_back(master, first)
        process.send_signal(signal.SIGCONT)
        assert await first == "granted"
        assert replica.client.hget("ql:b:b", "held_cost") == "7"

        replica.kill()  # for all the master knows, it is being promoted
        with capture_logs() as logs:
            second = asyncio.ensure_future(reserve())
            assert await is_held_back(master, second)
            monkeypatch.setattr(replicas, "_FAILOVER_SECONDS", 0)
            assert await second == "granted"
        assert [line["event"] for line in logs] == ["waiting_for_replicas", "redis_has_no_replica"]
        assert master.client.hget("ql:b:b", "held_cost") == "14"


@pytest.mark.parametrize("command", ["wait", "info"])
async def test_a_redis_that_forbids_a_command_still_works(master_and_replica, command):
    master, _ = master_and_replica
    master.client.execute_command("ACL", "SETUSER", "default", f"-{command}")
    async with reserving(master) as reserve:
        assert [await reserve() for _ in range(2)] == ["granted"] * 2
