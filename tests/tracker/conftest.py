import pytest

from queueloop.tracker.connection import RedisConnection
from tests.support.redis_process import RedisProcess
from tests.tracker.driver import FakeClockConnection


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with RedisProcess(tmp_path_factory.mktemp("redis")) as running:
        yield running


@pytest.fixture
def tracker(server):
    server.client.flushall()
    connection = RedisConnection(server.url, retry_seconds=5)
    yield connection
    connection.close()


@pytest.fixture
def clock(server):
    connection = FakeClockConnection(server.url)
    yield connection
    connection.close()
