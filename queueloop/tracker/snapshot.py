"""Dumps and restores all of queueloop's Redis keys, as plain values that any Redis or Valkey accepts."""

import contextlib
import secrets
from collections.abc import Generator, Iterable, Iterator
from typing import Any

from queueloop.errors import BatchStop, UsageError
from queueloop.tracker.connection import RedisConnection

Entries = list[list[Any]]  # each is a key, its type, its values or a part of them, and when it expires

_TYPES = ("string", "hash", "set", "zset", "list")


def read_keys(connection: RedisConnection) -> Generator[Entries]:
    """Holds the backup lock, which blocks other scripts, until the iterator ends or is closed."""
    token, run_id = secrets.token_hex(8), connection.server_info().get("run_id")
    interrupted = BatchStop("storage", "The backup was interrupted, and no file was written. Run it again.")

    def pages(key: str | None = None) -> Iterator[Entries]:
        cursor = None
        while cursor != "0":
            first = key is None and cursor is None
            page = connection.run("dump_keys", token=token, first=first, cursor=cursor or "0", key=key)
            if page is None:
                raise interrupted
            if page["entries"]:
                yield page["entries"]
            for large in page["large"]:
                yield from pages(large)
            cursor = page["cursor"]

    try:
        yield from pages()
        if connection.server_info().get("run_id") != run_id:  # a restart invalidates the SCAN cursor
            raise interrupted
    finally:
        with contextlib.suppress(BatchStop), connection.short_retries():  # the lock also expires
            connection.run("release_backup_lock", token=token)


def write_keys(connection: RedisConnection, pages: Iterable[Entries]) -> bool:
    """Returns False if Redis already has batches. Other scripts are blocked until it ends."""
    token = secrets.token_hex(8)

    def step(**args: Any) -> Any:
        if (answer := connection.run("restore_keys", token=token, **args)) is None:
            raise BatchStop("storage", "Another restore has taken over.")
        return answer

    def clear() -> None:
        cursor = step(cursor="0")
        while cursor != "0":
            cursor = step(cursor=cursor)

    if (state := step(begin=True)) == "occupied":
        return False
    if state == "resumed":
        clear()
    try:
        for entries in pages:
            step(entries=entries)
    except BaseException:
        with contextlib.suppress(BatchStop), connection.short_retries():
            clear()
            connection.run("release_backup_lock", token=token)
        raise
    connection.run("release_backup_lock", token=token)
    return True


def are_entries(page: Any) -> bool:
    return isinstance(page, list) and all(
        isinstance(entry, list) and len(entry) == 4 and str(entry[0]).startswith("ql:") and entry[1] in _TYPES
        for entry in page
    )


def batches_in(entries: Entries) -> list[str]:
    return [name for key, _, values, _ in entries if key == "ql:batches" for name in values]


def is_half_restored(connection: RedisConnection) -> bool:
    return bool(connection.do(lambda client: client.exists("ql:restoring")))


def refuse_half_restored(connection: RedisConnection) -> None:
    if is_half_restored(connection):
        raise UsageError(
            "A restore is under way here, or was interrupted. Wait for it, "
            "or run `queueloop restore FILE` again."
        )
