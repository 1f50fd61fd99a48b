"""The Celery app. A message says only "work on this batch", so it may be lost or arrive twice."""

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from urllib.parse import quote

from celery import Celery

from queueloop.errors import BatchStop
from queueloop.tracker.address import TCP_OPTIONS, RedisAddress
from queueloop.tracker.fleet import BROKER_PREFIX

_WAKE_SECONDS = 0.05
_TASK = "queueloop.work"


class Broker:
    def __init__(self, address: RedisAddress, queue: str, work: Callable[[str], bool]) -> None:
        """`work` works on a batch for a while, and says whether there is more to do."""
        for name in [name for name in os.environ if name.startswith("CELERY_")]:
            del os.environ[name]  # another application's broker would win over ours
        self._queue = queue
        self._app: Any = Celery("queueloop", broker=_broker_url(address), set_as_current=False, fixups=[])
        self._app.conf.update(
            task_default_queue=self._queue,
            task_ignore_result=True,
            task_publish_retry=False,
            # A full worker leaves messages to the others. A prefetch count would stall the threads pool.
            worker_prefetch_multiplier=0,
            worker_disable_prefetch=True,
            worker_enable_remote_control=False,
            worker_disable_rate_limits=True,
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            broker_channel_error_retry=True,  # a new master refuses writes until it has a replica
            broker_use_ssl=address.tls,
            broker_transport_options={
                "global_keyprefix": BROKER_PREFIX,
                "ack_emulation": False,
                "max_retries": 0,
                "master_name": address.master,
                "sentinel_kwargs": address.sentinel_options,
                **TCP_OPTIONS,
            },
        )
        self._backlog_connection: Any = None

        def task(batch: str) -> None:
            if work(batch):
                with contextlib.suppress(Exception):  # the tick replaces a lost message
                    self.send_tasks({batch: 1})

        self._task = self._app.task(name=_TASK)(task)

    def consume(self, name: str, slots: int) -> None:
        controller = self._app.WorkController(
            hostname=f"queueloop@{name}",
            pool_cls="threads",
            concurrency=slots,  # threads start on demand; each only waits for the asyncio loop
            queues=[self._queue],
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        # Celery sees that a thread has come free only when its loop wakes.
        controller.hub.call_repeatedly(_WAKE_SECONDS, lambda: None)
        controller.start()

    def send_tasks(self, counts: Mapping[str, int]) -> None:
        with _as_outage(), self._app.producer_or_acquire() as producer:
            for batch, count in counts.items():
                for _ in range(count):
                    self._task.apply_async((batch,), producer=producer)

    def backlog(self) -> int:
        """Messages that no worker has taken yet."""
        try:
            with _as_outage():
                self._backlog_connection = self._backlog_connection or self._app.connection_for_read()
                return int(self._backlog_connection.default_channel.queue_declare(self._queue).message_count)
        except BatchStop:
            self._backlog_connection = None
            raise


@contextlib.contextmanager
def _as_outage() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # kombu and redis each have errors of their own for a Redis that is away
        raise BatchStop("outage", f"Celery cannot reach Redis ({type(error).__name__}).") from error


def _broker_url(address: RedisAddress) -> str:
    options = address.options
    user, password = (quote(options.get(name, ""), safe="") for name in ("username", "password"))
    login, database = f"{user}:{password}@" if password else "", options.get("db", 0)
    if "path" in options:
        return f"redis+socket://{login}{options['path']}?virtual_host={database}"
    scheme = "sentinel" if address.master else "redis"  # TLS is set apart, with its options
    servers = address.sentinels or [(options.get("host", "localhost"), options.get("port", 6379))]
    hosts = (f"[{host}]:{port}" if ":" in host else f"{host}:{port}" for host, port in servers)
    return ";".join(f"{scheme}://{login}{host}/{database}" for host in hosts)
