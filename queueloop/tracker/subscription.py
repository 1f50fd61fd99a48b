"""Listening to one of the channels that base.lua lists."""

import contextlib
import time
from collections.abc import Iterator

import redis

from queueloop.tracker.connection import RedisConnection

_RETRY_SECONDS = 0.1


def messages(connection: RedisConnection, channel: str, quiet_seconds: float) -> Iterator[str | None]:
    """Yields each message for ever, and None whenever some may have been missed.

    That is on subscribing, after `quiet_seconds` without one, and often while Redis is away or forbids the
    channel. So a caller that polls on None misses nothing.
    """
    while True:
        # Closing a client in the middle of a read raises the last three.
        with (
            contextlib.suppress(redis.RedisError, OSError, ValueError, AttributeError),
            connection.client.pubsub() as subscription,
        ):
            subscription.subscribe(f"ql:{channel}")
            while True:
                message = subscription.get_message(timeout=quiet_seconds)
                yield message["data"] if message and message["type"] == "message" else None
        yield None
        time.sleep(_RETRY_SECONDS)
