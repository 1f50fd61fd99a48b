"""`Batch`: a batch's rows and summary, and what a Python program can do with it."""

import html
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Unpack, overload

from pydantic import BaseModel
from typing_extensions import TypeVar

from queueloop.api import accepting, handover, manage, questions, runs
from queueloop.api.adding import add_items
from queueloop.api.books import ExportRequest
from queueloop.api.deleting import delete_items
from queueloop.api.projection import Projection
from queueloop.api.waiting import wait_for_item
from queueloop.api.work import has_standing_worker
from queueloop.core.formatting import as_text
from queueloop.core.progress import Watcher
from queueloop.core.results import Row, Summary
from queueloop.errors import QueueloopError, UsageError
from queueloop.export.destinations import destination_at
from queueloop.export.item_webhook import listen_for_items
from queueloop.ingest.batch_source import PREFIX
from queueloop.ingest.python_values import given_id
from queueloop.jobs.job_file import PythonJob
from queueloop.python_api import frames
from queueloop.python_api.added_items import WorkInBackground, has_item_form, new_item
from queueloop.python_api.background import BackgroundRun
from queueloop.python_api.batch_rows import BatchRow, RowReader
from queueloop.python_api.call import POLL_SECONDS, Call, Finished, attending, checked_summary, stop_spending
from queueloop.python_api.display import counts_text
from queueloop.python_api.inputs import Inputs
from queueloop.python_api.keep_alive import connected
from queueloop.python_api.options import PathLike, RetryOptions, listed, naming_keywords, settings_for
from queueloop.python_api.result_table import table_columns
from queueloop.python_api.retrying import JobCode, retry_failed
from queueloop.settings import Settings
from queueloop.tracker.session import Session

if TYPE_CHECKING:
    import pandas
    import polars

T = TypeVar("T", default=dict[str, Any])
U = TypeVar("U")
RowOrId = Row | str | int

_ROWS_SHOWN = 5


class Batch(Generic[T]):
    """`Batch(name)` opens a batch, with its results as dicts. `job.batch(name)` gives them their type."""

    def __init__(self, name: str) -> None:
        self._set_up(name, settings_for({}), None, JobCode(None))
        self._with_session(lambda session: session.batches.state(name))

    def _set_up(self, name: str, settings: Settings, output: type[T] | None, code: JobCode) -> None:
        self.name = name
        self.projection: Projection | None = None  # after `sample`: the whole batch's cost and time
        self._settings = settings
        self._output = output
        self._code = code
        self._background = WorkInBackground(settings, name, code)
        self._inputs = Inputs()
        self._has_given_ids = False
        self._fingerprint: str | None = None  # of the job and model that the caller ran

    @staticmethod
    def of_job(name: str, job: PythonJob, output: type[U] | None) -> "Batch[U]":
        batch: Batch[U] = Batch.__new__(Batch)
        batch._set_up(name, settings_for({}), output, JobCode(job))
        batch._with_session(lambda session: session.batches.state(name))
        batch._code.load(batch._settings, {})
        return batch

    @staticmethod
    def of_call(call: Call, output: type[U] | None, finished: Finished | None) -> "Batch[U]":
        assert call.plan
        batch: Batch[U] = Batch.__new__(Batch)
        batch._set_up(call.plan.batch, call.settings, output, JobCode(call.job, call.plan.job_file))
        batch._inputs, batch._fingerprint = call.inputs, call.fingerprint
        batch._has_given_ids = bool(call.options.get("id"))
        batch.projection = finished.projection if finished else None
        return batch

    @property
    def summary(self) -> Summary:
        """The counts and the spend now."""
        return self._with_session(lambda session: session.batches.state(self.name).summary)

    def __iter__(self) -> Iterator[BatchRow[T]]:
        """In the input's order."""
        with connected(self._settings) as session:
            reader = self._reader(session)
            yield from (reader.row(record, stored) for record, stored in reader.records())

    def __len__(self) -> int:
        return self._with_session(lambda session: self._reader(session).count())

    def get(self, row: RowOrId, *, wait: float = 0) -> BatchRow[T]:
        """With `wait`, as soon as the row has ended, or as it is after that many seconds."""
        with connected(self._settings) as session:
            record = manage.find_item(session, self.name, _id_of(row))
            record = wait_for_item(session, self.name, record.id, wait) if wait > 0 else record
            reader = self._reader(session)
            return reader.row(record, reader.given_row(record))

    @overload
    def add(self, items: list[Any] | tuple[Any, ...], /) -> list[str]: ...

    @overload
    def add(
        self, input: Mapping[str, Any] | BaseModel | str, /, *, id: str | int | None = None, priority: int = 0
    ) -> str: ...

    def add(self, given: Any, /, *, id: str | int | None = None, priority: int = 0) -> list[str] | str:
        """Adds one input, or a list of `{"id", "input", "priority"}`. Gives their ids at once."""
        is_list = isinstance(given, list | tuple)
        if is_list and (id is not None or priority):
            raise UsageError("In a list, each item has its own id and priority.")
        is_input = not is_list and (id is not None or priority or not has_item_form(given))
        listed_items = (
            given if is_list else [{"input": given, "id": id, "priority": priority} if is_input else given]
        )
        items = [new_item(each, index) for index, each in enumerate(listed_items)]
        with connected(self._settings) as session:
            listen_for_items(session, self.name)
            ids = add_items(session, self.name, items)
            if not has_standing_worker(session, self.name):
                self._background.request()
        ids = [each if item.id is None else given_id(item.id) for item, each in zip(items, ids, strict=True)]
        return ids if is_list else ids[0]

    def to_pandas(self) -> "pandas.DataFrame":
        """The input's columns, the result's fields, and each row's status, error, question and cost."""
        table: pandas.DataFrame = self._frame("pandas", frames.pandas_frame)
        return table

    def to_polars(self) -> "polars.DataFrame":
        table: polars.DataFrame = self._frame("polars", frames.polars_frame)
        return table

    def export(self, out: PathLike, *, format: str | Sequence[str] = ()) -> list[Path]:
        """As `queueloop export`: to a folder, or to one file such as `sorted.parquet`."""
        with connected(self._settings) as session, naming_keywords():
            destination = destination_at(Path(out), listed(format))
            exported = handover.export_on_request(session, self.name, destination, ExportRequest(), Watcher())
        if exported.problem:
            raise QueueloopError(exported.problem)
        return exported.files

    def retry(self, kinds: str | Iterable[str] = (), **options: Unpack[RetryOptions]) -> "Batch[T]":
        """Gives the failed rows fresh attempts, and finishes the batch's work.

        `kinds` picks kinds of error, or "needs_review".
        """
        settings = settings_for(options, RetryOptions.__annotations__, self._settings)
        picked = [kinds] if isinstance(kinds, str) else list(kinds)
        self._change(
            lambda session: retry_failed(session, self.name, self._code, picked, options), settings, options
        )
        return self

    def answer(self, row: RowOrId, *answers: object) -> BatchRow[T]:
        """Answers the row's questions in their order, and gives the row as it then ends. None skips one."""
        texts = [each if isinstance(each, str | None) else _value_as_answer(each) for each in answers]
        self._change(lambda session: questions.answer_each(session, self.name, _id_of(row), texts))
        return self.get(row)

    def correct(
        self, row: RowOrId, values: Mapping[str, Any] | BaseModel | None = None, /, **fields: Any
    ) -> BatchRow[T]:
        """Changes fields of the row's result, and gives the row as the checks then judge it."""
        given = (
            values.model_dump(mode="json") if isinstance(values, BaseModel) else dict(values or {})
        ) | fields
        known = self._output.model_fields if self._output and issubclass(self._output, BaseModel) else {}
        stored = {(name in known and known[name].alias) or name: value for name, value in given.items()}
        self._change(lambda session: questions.correct(session, self.name, _id_of(row), stored))
        return self.get(row)

    def accept(self, *rows: RowOrId) -> "Batch[T]":
        """Accepts rows in review as they are. Without any, the local model's unchecked answers."""

        def accept(session: Session) -> None:
            if rows:
                records = [manage.find_item(session, self.name, _id_of(row)) for row in rows]
                accepting.accept_named(session, self.name, records)
            else:
                accepting.accept_unchecked(
                    session, self.name, session.batches.items(self.name, "needs_review")
                )

        self._change(accept)
        return self

    def cancel(self) -> None:
        """Ends the unfinished rows as cancelled, with their provider batches. `retry` undoes it."""
        self._with_session(lambda session: manage.cancel(session, self.name))

    def delete(self, row: RowOrId, /, *more: RowOrId) -> None:
        """Removes these rows' inputs and results for good."""
        self._with_session(lambda session: delete_items(session, self.name, map(_id_of, (row, *more))))

    def __repr__(self) -> str:
        return f"<Batch {self.name}: {counts_text(self.summary)}>"

    def _repr_html_(self) -> str:
        cells = (
            (row.id, row.input, row.status, row.error or row.result) for row in islice(self, _ROWS_SHOWN)
        )
        rows = "".join(
            "<tr>" + "".join(f"<td>{html.escape(f'{cell!s:.200}')}</td>" for cell in row) + "</tr>"
            for row in cells
        )
        header = "<tr><th>id</th><th>input</th><th>status</th><th>result</th></tr>"
        return f"<p>{html.escape(repr(self)[1:-1])}</p><table>{header}{rows}</table>"

    def _with_session(self, read: Callable[[Session], U]) -> U:
        with connected(self._settings) as session:
            return read(session)

    def _reader(self, session: Session) -> RowReader[T]:
        reader = RowReader(session, self.name, self._output, self._inputs.rows)
        if self._fingerprint not in (None, reader.versions.fingerprint):
            raise UsageError(
                f"The batch {self.name} has since been run with another job or model, which has replaced "
                f"these results. queueloop.Batch({self.name!r}) has the new ones. "
                "To keep both, give two names or none."
            )
        return reader

    def _frame(self, library: str, make: Callable[..., Any]) -> Any:
        with connected(self._settings) as session:
            reader = self._reader(session)
            found = [
                (reader.row(record, stored), stored and stored.position)
                for record, stored in reader.records()
            ]
        rows, ranks = [row for row, _ in found], [position - 1 for _, position in found if position]
        frame = self._inputs.frame
        given = frame if frames.library_of(frame) == library and len(ranks) == len(rows) else None
        is_model = self._output and issubclass(self._output, BaseModel)
        fields = self._output.model_fields if is_model else reader.versions.present.fields  # type: ignore[union-attr]
        names = None if given is None else frames.column_names(given)
        columns = table_columns(rows, fields, names, with_id=not self._has_given_ids)
        return make(columns, given, range(len(rows)) if given is None else ranks)

    def _change(
        self,
        change: Callable[[Session], object],
        settings: Settings | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        """Makes the change, and does the work that it leaves."""

        def work(run: BackgroundRun[Finished]) -> Finished:
            with naming_keywords(), connected(settings or self._settings, run.progress) as session:
                failures = self._reader(session).versions.state.failures_ever
                listen_for_items(session, self.name)
                change(session)
                self._fingerprint = (
                    self._fingerprint and session.batches.state(self.name).fields["fingerprint"]
                )
                if options is not None:
                    run.on_stopping = lambda: stop_spending(session, self.name)
                finished = runs.finish_work(
                    session, self.name, run, failures, waits_for_provider=options is not None
                )
            return Finished(checked_summary(finished) if options is not None else finished.summary)

        with attending(BackgroundRun(work), {"progress": False} if options is None else options) as (
            run,
            draw,
        ):
            while not run.wait(POLL_SECONDS):
                draw()
        run.outcome.result()


def as_source(given: U) -> U | str:
    """A batch is a source of its completed rows, as on the command line."""
    return f"{PREFIX}{given.name}" if isinstance(given, Batch) else given


def _value_as_answer(value: object) -> str:
    """A number is the value, and never the number of an option."""
    text = as_text(questions.json_value(value, "answer"))
    return f"={text}" if text.isdecimal() else text


def _id_of(row: RowOrId) -> str:
    return row.id if isinstance(row, Row) else str(row)
