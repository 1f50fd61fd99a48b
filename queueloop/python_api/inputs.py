"""Tells paths from rows among what a Python program gives, and reads the rows as far as they are needed."""

import asyncio
import os
import time
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator, Mapping, Sized
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from queueloop.core.results import Row
from queueloop.errors import UsageError
from queueloop.ingest.batch_source import joined
from queueloop.ingest.python_rows import PythonRows
from queueloop.ingest.python_values import json_row
from queueloop.mailbox.address import is_mailbox
from queueloop.python_api.frames import frame_rows, is_frame, series_frame, snapshot
from queueloop.python_api.reading_thread import ReadingThread, is_bound_to_thread

Source = str | os.PathLike[str] | Iterable[Any]

_SLICE_SECONDS = 0.02
_KINDS = "Give a path, a frame, or an iterable of dicts, pydantic models or texts."


@dataclass
class Inputs:
    paths: list[str] = field(default_factory=list)
    rows: PythonRows | None = None
    frame: Any = None  # as it was when it was given
    is_finite: bool = True  # known to be, and quick to read
    _remaining: Iterator[Any] | AsyncIterator[Any] | None = None
    _thread: ReadingThread | None = None

    @property
    def is_read(self) -> bool:
        return self.rows is None or self.rows.is_complete

    def read_some(self) -> None:
        """For a moment, or for as long as one row takes."""
        if not isinstance(self._remaining, Iterator):
            raise UsageError("An async iterable goes with `await job.arun` or `async for`.")
        assert self.rows
        deadline = time.monotonic() + _SLICE_SECONDS
        for row in self._remaining:
            self._add(row)
            if time.monotonic() >= deadline:
                return
        self.rows.finish()

    def read_without_blocking(self) -> bool:
        """Returns whether it has read in this thread."""
        if (
            self.is_finite
            or not isinstance(self._remaining, Iterator)
            or (not self._thread and is_bound_to_thread(self._remaining))
        ):
            self.read_some()
            return True
        self._thread = self._thread or ReadingThread(self.read_some, lambda: self.is_read)
        self._thread.request()
        return False

    async def aread_some(self) -> None:
        if not isinstance(self._remaining, AsyncIterator):
            await asyncio.sleep(0 if self.read_without_blocking() else _SLICE_SECONDS)
            return
        assert self.rows
        try:
            self._add(await anext(self._remaining))
        except StopAsyncIteration:
            self.rows.finish()
        await asyncio.sleep(0)

    def _add(self, row: Any) -> None:
        assert self.rows
        for each in frame_rows(row) if is_frame(row) else (row,):  # as from `read_csv(chunksize=...)`
            self.rows.add(each, _input_and_result if isinstance(each, Row) else json_row)


def inputs_of(given: Source | AsyncIterable[Any], id_column: str | None, *, reads_files: bool) -> Inputs:
    """`reads_files` is for a job whose items are files, to which a text can only be a path."""
    if isinstance(given, str | os.PathLike):
        return _paths([given])
    if is_frame(given):
        frame = snapshot(given)
        return Inputs(rows=PythonRows(id_column), frame=frame, _remaining=frame_rows(frame))
    if isinstance(given, Mapping | BaseModel):
        raise UsageError("That is one row, not rows. Put it in a list.")
    if isinstance(given, AsyncIterable) and not isinstance(given, Iterable):
        return Inputs(rows=PythonRows(id_column), is_finite=False, _remaining=aiter(given))
    if isinstance(given, bytes | bytearray) or not isinstance(given, Iterable):
        raise UsageError(f"A value of the type {type(given).__name__} holds no rows. {_KINDS}")
    if isinstance(given, list | tuple | set | frozenset):
        listed = list(given)
        if any(isinstance(each, os.PathLike) for each in listed) or (reads_files and _are_texts(listed)):
            return _paths(listed)
        _refuse_file_names(listed)
        return Inputs(rows=PythonRows(id_column), _remaining=iter(listed))
    remaining = iter(given)
    first = list(islice(remaining, 1))
    if first and (isinstance(first[0], os.PathLike) or (reads_files and _are_texts(first))):
        return _paths([*first, *remaining])
    rows = Inputs(rows=PythonRows(id_column), is_finite=isinstance(given, Sized), _remaining=remaining)
    rows.frame = series_frame(given)
    for row in first:
        rows._add(row)
    return rows


def _input_and_result(row: Row) -> dict[str, Any]:
    """Of an earlier batch's row, without the bookkeeping."""
    given, result = (
        json_row({"source": row.source} if row.input is None else row.input),
        json_row(row.result or {}),
    )
    return joined(given, result, result)


def _are_texts(values: list[Any]) -> bool:
    return bool(values) and all(isinstance(each, str) for each in values)


def _paths(values: list[Any]) -> Inputs:
    if not all(isinstance(each, str | os.PathLike) for each in values):
        raise UsageError("Give either paths or rows, not both.")
    # A Path is a file whatever its name, and a text may also be a batch or a mailbox.
    return Inputs(
        [each if isinstance(each, str) else str(Path(each).expanduser().absolute()) for each in values]
    )


def _refuse_file_names(values: list[Any]) -> None:
    """The model would be sent the names. Reading the files is no safer, since a text may be anyone's."""

    def names_a_source(text: str) -> bool:
        looks_like_path = bool(os.path.splitext(text)[1]) or os.sep in text  # noqa: PTH122
        return is_mailbox(text) or (looks_like_path and os.path.exists(text))  # noqa: PTH110

    if _are_texts(values) and all(map(names_a_source, values)):
        raise UsageError(
            f"{values[0]!r} could be a text or a file. For files give `pathlib.Path` values, and for texts "
            '`{"text": ...}`.'
        )
