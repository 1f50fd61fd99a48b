"""Sending webhook events when a batch ends or pauses, beside those of its items."""

import contextlib
import threading
from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

import structlog

from queueloop.core.money import usd
from queueloop.core.tracebacks import explain
from queueloop.errors import BatchStop, QueueloopError
from queueloop.export.digest_targets import TransientError, Webhook
from queueloop.export.item_webhook import sending_item_events
from queueloop.tracker.connection import RedisConnection
from queueloop.tracker.events import Event, Events
from queueloop.tracker.session import Session

_POLL_SECONDS = 0.5
_REDELIVERY_SECONDS = 180  # longer than one round of tries can take

log = structlog.get_logger()


@contextlib.contextmanager
def sending_events(
    session: Session, batch: str | None = None, *, holds_endings: bool = False
) -> Iterator[None]:
    """Sends the events of one batch, or of all, while the block runs, and the remaining ones on exit.

    `holds_endings` delays "ended" events until exit, so that the results are written before they arrive.
    """
    # In this order, so that at exit a batch's items are sent before its ending.
    with _sending_batch_events(session, batch, holds_endings), sending_item_events(session, batch):
        yield


@contextlib.contextmanager
def _sending_batch_events(session: Session, batch: str | None, holds_endings: bool) -> Iterator[None]:
    settings = session.settings
    if not (settings.webhook_url and {"ended", "paused"}.intersection(settings.webhook_events)):
        yield
        return
    connection = RedisConnection(session.connection.url, retry_seconds=1)  # exit must not wait for Redis
    events, webhook = Events(connection, batch), Webhook.of(settings)
    exiting, aborted = threading.Event(), threading.Event()

    def send_due(*, endings: bool) -> None:
        try:
            while not aborted.is_set() and (event := events.take(_REDELIVERY_SECONDS, endings=endings)):
                if event.kind in settings.webhook_events:
                    _send(webhook, events, event)
                else:
                    events.remove(event)
        except BatchStop:
            pass  # the events are kept until Redis is back
        except Exception as error:  # the thread must live to send the next
            log.error("webhook_failed", cause=explain(error))

    def keep_sending() -> None:
        while not exiting.wait(_POLL_SECONDS):
            send_due(endings=not holds_endings)
        send_due(endings=True)

    with contextlib.suppress(BatchStop):
        events.listen()
    sender = threading.Thread(target=keep_sending, name="webhook", daemon=True)
    sender.start()
    try:
        yield
        exiting.set()
        # Its items' events have been waited for already. Another or a later process sends the rest.
        patience = 5 if "item.ended" in settings.webhook_events else None
        sender.join(patience if batch else 2)
    finally:
        aborted.set()
        exiting.set()
        with contextlib.closing(connection), contextlib.suppress(BatchStop):
            events.stop_listening()


def _send(webhook: Webhook, events: Events, event: Event) -> None:
    event_log = log.bind(batch=event.summary.batch, of=event.kind)
    try:
        webhook.post(_payload(event))
    except TransientError as error:
        event_log.warning("webhook_not_delivered", cause=str(error), again_in=_REDELIVERY_SECONDS)
        return
    except QueueloopError as error:
        event_log.error("webhook_refused", cause=str(error))
    else:
        event_log.info("webhook_delivered")
    events.remove(event)


def _payload(event: Event) -> dict[str, Any]:
    summary = event.summary
    counts = f"{summary.completed:,} completed, {summary.failed:,} failed, {summary.needs_review:,} to review"
    left = f", {summary.left:,} left" if summary.left else ""
    # The stop's message may quote a provider, and a chat program would read `text` as its markup.
    why = f" ({summary.stopped_by})" if event.kind == "paused" else ""
    return {
        "id": event.id,
        "event": event.kind,
        "batch": summary.batch,
        "time": datetime.fromtimestamp(event.time, UTC).isoformat(timespec="seconds"),
        "text": f"{summary.batch} has {event.kind}{why}: {counts}{left}; spend {usd(summary.cost)}.",
        "summary": asdict(summary),
    }
