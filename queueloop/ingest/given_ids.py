"""The ids that a user names among a table's columns."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from queueloop.core.temporary_database import temporary_database
from queueloop.core.validation import did_you_mean
from queueloop.errors import ItemError, UsageError
from queueloop.ingest.entries import Entry, ScanEvent
from queueloop.ingest.python_values import given_id


def id_in(row: dict[str, Any], column: str, source: str) -> str:
    if column not in row:
        names = ", ".join(list(row)[:20])
        raise UsageError(
            f"id: {source} has no column {column!r}{did_you_mean(column, row)}. It has: {names}."
        )
    try:
        return given_id(row[column])
    except ItemError as error:
        raise UsageError(f"id: {source} has no usable {column}. {error}") from None


def repeated_id(own_id: str, first: str, second: str) -> UsageError:
    advice = "Give a column that is unique, or leave id out."
    return UsageError(f"id: {first} and {second} both have the id {own_id!r}. {advice}")


def with_given_ids(events: Iterable[ScanEvent], column: str) -> Iterator[ScanEvent]:
    """For tables in files. Raises UsageError for a missing or repeated id."""
    schema = "CREATE TABLE ids (id TEXT PRIMARY KEY, source TEXT) WITHOUT ROWID"
    with contextlib.closing(temporary_database(schema)) as seen:
        for event in events:
            if isinstance(event, Entry) and event.row is not None:
                own_id = id_in(event.row, column, event.source)
                if first := seen.execute("SELECT source FROM ids WHERE id = ?", (own_id,)).fetchone():
                    raise repeated_id(own_id, first[0], event.source)
                seen.execute("INSERT INTO ids VALUES (?, ?)", (own_id, event.source))
                event = replace(event, given_id=own_id)
            yield event
