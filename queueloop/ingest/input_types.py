"""Keeping the column types that a scan finds, for the batch's Parquet export."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from queueloop.export.column_types import store_input_types
from queueloop.ingest.entries import Entry, ScanEvent
from queueloop.tracker.session import Session

Event = TypeVar("Event", bound=ScanEvent)


def storing_types(session: Session, batch: str, events: Iterable[Event]) -> Iterator[Event]:
    last = None
    for event in events:
        if isinstance(event, Entry) and (types := event.column_types) and types is not last:
            if types != last:
                store_input_types(session, batch, types)
            last = types
        yield event
