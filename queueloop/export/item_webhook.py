"""Sending the webhook an `item.ended` event, with the result, for each item that ends."""

import contextlib
import json
import math
import threading
import time
from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from queue import Empty, SimpleQueue
from typing import Any

import structlog

from queueloop.core.signing import HOW_TO_MAKE
from queueloop.core.tracebacks import explain
from queueloop.errors import BatchStop, QueueloopError, UsageError
from queueloop.export.digest_targets import TransientError, Webhook
from queueloop.tracker.connection import RedisConnection
from queueloop.tracker.item_events import HOLD_SECONDS, ItemEvent, ItemEvents, Sent
from queueloop.tracker.session import Session

_AT_ONCE = 8
_POLL_SECONDS = 0.1
_LONGEST_WAIT, _LONGEST_WAIT_IF_REFUSED = 60, 600  # seconds between two tries of one event
_LONGEST_PAUSE = 10  # seconds between two tries of a receiver that takes nothing
_SECONDS_FOR_A_DELIVERY = (
    0.02  # which each adds to the wait at exit, so that only a quick receiver keeps it up
)
_WARNING_SECONDS = 60
_ROW_FIELDS = ("source", "status", "result", "error", "questions", "incomplete", "parent", "job")

log = structlog.get_logger()


def listen_for_items(session: Session, batch: str | None) -> bool:
    """Has the endings of items queued from now on, if the settings ask for them."""
    settings = session.settings
    if not (settings.webhook_url and "item.ended" in settings.webhook_events):
        return False
    if not settings.webhook_secret:
        raise UsageError(f"item.ended is only sent signed. Set QUEUELOOP_WEBHOOK_SECRET; {HOW_TO_MAKE}")
    ItemEvents(session.connection, batch, settings.backoff_seconds).take(0, hurry=True)
    return True


@contextlib.contextmanager
def sending_item_events(session: Session, batch: str | None) -> Iterator[None]:
    """Sends those of one batch, or of all, while the block runs. What is left at its exit stays queued."""
    if not listen_for_items(session, batch):
        yield
        return
    sender = _Sender(session, batch)
    thread = threading.Thread(target=sender.run, name="item-webhook", daemon=True)
    thread.start()
    try:
        yield
        sender.finish_within(session.settings.shutdown_seconds if batch else 2)
        thread.join()
    finally:
        sender.finish_within(0)
        thread.join(1)  # so that what has been delivered is not sent again


class _Sender:
    """One thread talks to Redis, and others post. All are daemons, so that no receiver holds up an exit."""

    def __init__(self, session: Session, batch: str | None) -> None:
        self._backoff = session.settings.backoff_seconds
        self._webhook = Webhook.of(session.settings)
        self._connection = RedisConnection(session.connection.url, retry_seconds=1)
        self._events = ItemEvents(self._connection, batch, self._backoff)
        self._to_post: SimpleQueue[ItemEvent | None] = SimpleQueue()
        self._posted: SimpleQueue[Sent] = SimpleQueue()
        self._held: dict[str, ItemEvent] = {}
        self._unrecorded: list[Sent] = []
        self._failures = 0  # in a row
        self._paused_until = self._renewal_due = self._warning_due = 0.0
        self._patience, self._deadline = 0.0, math.inf

    def finish_within(self, seconds: float) -> None:
        self._patience, self._deadline = seconds, time.monotonic() + seconds

    def run(self) -> None:
        with contextlib.closing(self._connection), self._webhook.client() as client:
            for _ in range(_AT_ONCE):
                threading.Thread(target=self._keep_posting, args=(client,), daemon=True).start()
            if left := self._send_until_done():
                advice = "They stay queued for the next `run` of the batch, `worker` or `dashboard`."
                log.warning("webhook_events_left", items=left, advice=advice)
            for _ in range(_AT_ONCE):
                self._to_post.put(None)

    def _send_until_done(self) -> int | None:
        """Returns how many items' events are left; None if Redis is away."""
        while True:
            # Read before the queue, or the last items could end between the two.
            is_finishing, is_late = self._deadline < math.inf, time.monotonic() >= self._deadline
            left = self._exchange(0 if is_late else self._room())
            if is_late or (is_finishing and not left):
                return left
            self._collect()

    def _room(self) -> int:
        """A receiver that keeps failing gets one event at a time, with pauses."""
        if self._failures < _AT_ONCE:
            return _AT_ONCE - len(self._held)
        return int(not self._held and time.monotonic() >= self._paused_until)

    def _exchange(self, room: int) -> int | None:
        renews = time.monotonic() >= self._renewal_due
        held = self._held.values() if renews else ()
        try:
            events, left = self._events.take(room, sent=self._unrecorded, held=held)
        except Exception as error:  # the events are kept, and the thread must live to send them
            if not isinstance(error, BatchStop):
                self._warn("webhook_failed", explain(error))
            return None
        self._unrecorded = []
        if renews:
            self._renewal_due = time.monotonic() + HOLD_SECONDS / 3
        for event in events:
            if self._held.setdefault(event.id, event) is event:
                self._to_post.put(event)
        return left

    def _collect(self) -> None:
        with contextlib.suppress(Empty):
            self._note(self._posted.get(timeout=_POLL_SECONDS))
            while True:
                self._note(self._posted.get_nowait())

    def _note(self, sent: Sent) -> None:
        now = time.monotonic()
        del self._held[sent.event.id]
        self._unrecorded.append(sent)
        if sent.longest_wait:
            self._failures += 1
            self._paused_until = now + min(_LONGEST_PAUSE, self._backoff * self._failures / _AT_ONCE)
        else:
            self._failures = 0
            if self._deadline < math.inf:
                self._deadline = min(self._deadline + _SECONDS_FOR_A_DELIVERY, now + self._patience)

    def _keep_posting(self, client: Any) -> None:
        while event := self._to_post.get():
            try:
                self._webhook.post_once(client, event.id, json.dumps(_payload(event)).encode())
            except Exception as error:
                # A refusal is kept too: a receiver with the wrong secret must not cost its results.
                cause = str(error) if isinstance(error, QueueloopError) else type(error).__name__
                self._warn("webhook_not_delivered", cause)
                is_transient = isinstance(error, TransientError)
                self._posted.put(Sent(event, _LONGEST_WAIT if is_transient else _LONGEST_WAIT_IF_REFUSED))
            else:
                self._posted.put(Sent(event))

    def _warn(self, what: str, cause: str) -> None:
        if self._warning_due <= time.monotonic() < self._deadline:
            self._warning_due = time.monotonic() + _WARNING_SECONDS
            log.warning(what, of="item.ended", cause=cause)


def _payload(event: ItemEvent) -> dict[str, Any]:
    item, row = event.item, asdict(event.item.to_row())
    return {
        "id": event.id,
        "event": "item.ended",
        "batch": event.batch,
        "time": datetime.fromtimestamp(event.time, UTC).isoformat(timespec="microseconds"),
        "item": {"id": item.id, "given_id": item.given_id} | {name: row[name] for name in _ROW_FIELDS},
    }
