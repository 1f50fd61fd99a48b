import pytest

from queueloop.errors import QueueloopError, UsageError
from queueloop.tracker.connection import RedisConnection
from tests.support.homes import opened
from tests.support.redis_process import RedisProcess, free_ports


def test_a_cluster_is_refused(tmp_path):
    options = ("--cluster-enabled", "yes", "--cluster-port", str(free_ports(1)[0]))
    with RedisProcess(tmp_path / "redis", *options) as server:
        for url in (server.url, server.url.removesuffix("0") + "1"):
            with (
                pytest.raises(QueueloopError, match="names a Redis Cluster"),
                opened(tmp_path, redis_url=url),
            ):
                pass
        server.client.execute_command("ACL SETUSER default -info")
        with (
            pytest.raises(QueueloopError, match="names a Redis Cluster"),
            opened(tmp_path, redis_url=server.url),
        ):
            pass


def test_a_server_that_is_too_old_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(RedisConnection, "server_info", lambda *_: {"redis_version": "6.0.16"})
    with (
        pytest.raises(UsageError, match=r"Redis 6\.0\.16.*6\.2 or later"),
        opened(tmp_path, redis_url="redis://127.0.0.1:1"),
    ):
        pass
