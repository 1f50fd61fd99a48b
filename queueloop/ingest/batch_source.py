"""Another batch as a source: a row for each item, with its input's columns and its result's fields."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from queueloop.core.paths import displayable
from queueloop.core.results import Status
from queueloop.core.validation import check_batch_name
from queueloop.errors import UsageError
from queueloop.export.column_types import input_types
from queueloop.ingest.entries import Entry
from queueloop.ingest.identity import BATCHES
from queueloop.jobs.versions import JobVersions
from queueloop.tracker.session import Session

PREFIX = "batch:"


@dataclass(frozen=True)
class SourceRow:
    entry: Entry
    status: Status
    is_outdated: bool
    fields: Mapping[str, Any]  # for --where: the row, and its two halves as `input` and `result`


def is_batch(source: str) -> bool:
    """An existing path with a suffix or a folder in it, such as `batch:1.csv`, stays a path."""
    return source.startswith(PREFIX) and not (("." in source or "/" in source) and os.path.lexists(source))


def batch_named_in(source: str) -> str:
    name = source.removeprefix(PREFIX)
    try:
        check_batch_name(name)
    except UsageError:
        raise UsageError(f"{displayable(source)} names no batch. `queueloop status` lists them.") from None
    return name


def batches_read_by(session: Session, batch: str) -> list[str]:
    origins = map(Path, session.batches.origins(batch).values())
    return [origin.name for origin in origins if origin.parent == BATCHES]


def rows_of_batch(session: Session, batch: str) -> Iterator[SourceRow]:
    """In the input's order, whatever their status. Sub-tasks are left out, as parts of their item's work."""
    versions, origin = JobVersions(session, batch), BATCHES / batch
    types = joined(input_types(session, batch), {}, versions.present.fields)
    records = (each for each in session.batches.items(batch) if not ("owner" in each.fields or each.is_given))
    for position, record in enumerate(records, 1):
        item = record.to_row()
        given = {"source": record.source} if item.input is None else item.input
        # A field that a result leaves out is null, so that all rows have the same columns.
        result = dict.fromkeys(versions.spec_of(record).fields) | (item.result or {})
        row = joined(given, result, result)
        entry = Entry(f"{batch}/{record.source}", origin, position, row=row, column_types=types)
        yield SourceRow(entry, item.status, versions.is_outdated(record), _with_halves(row, given, result))
    session.batches.state(batch)  # raises if it was deleted meanwhile, or its rows would count as removed


def joined(given: Mapping[str, Any], result: Mapping[str, Any], fields: Mapping[str, Any]) -> dict[str, Any]:
    """A field of the result keeps its name. An input column of that name becomes `input_NAME`."""
    row: dict[str, Any] = {}
    for column, value in given.items():
        name = column
        while name in fields or name in row or (name != column and name in given):
            name = f"input_{name}"
        row[name] = value
    return row | dict(result)


def _with_halves(row: dict[str, Any], given: Mapping[str, Any], result: Mapping[str, Any]) -> dict[str, Any]:
    halves = (("input", given), ("result", result))
    return {f"{half}.{name}": value for half, values in halves for name, value in values.items()} | row
