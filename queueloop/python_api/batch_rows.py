"""A batch's items as a Python program gets them: with their input as it was given, and a typed result."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_json

from queueloop.api.moved_files import is_within
from queueloop.core.results import Row
from queueloop.errors import UsageError
from queueloop.ingest.identity import UPLOADS
from queueloop.ingest.python_rows import PythonRows, StoredRow
from queueloop.jobs.versions import JobVersions
from queueloop.tracker.item_lists import ItemLists, ListPosition
from queueloop.tracker.records import POSITIONS_PER_ORIGIN, ItemRecord
from queueloop.tracker.session import Session

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

_PAGE = 200


@dataclass(frozen=True, repr=False)
class BatchRow(Row, Generic[T_co]):
    """`id` is the one that you gave the row, if you did."""

    # It is None unless the item has completed or is in review. `Any` lets code test for that, and does not
    # force the test on code that has looked at `status`.
    result: T_co | Any = None  # type: ignore[assignment]
    input: Any = None
    seconds: float = 0.0  # of work on it

    def __repr__(self) -> str:
        names = ("id", "status", "input", "result", "error", "question")
        shown = (f"{name}={value!r}" for name in names if (value := getattr(self, name)) is not None)
        return f"BatchRow({', '.join(shown)})"


class RowReader(Generic[T]):
    def __init__(
        self, session: Session, batch: str, output: type[T] | None, given: PythonRows | None
    ) -> None:
        self.versions = JobVersions(session, batch)
        self._session = session
        self._batch = batch
        self._output = output
        self._given = given

    def records(self) -> Iterator[tuple[ItemRecord, StoredRow | None]]:
        """In the input's order. Given rows are there whatever a later run has done, and added ones follow."""
        if self._given is None:
            yield from ((record, None) for record in self._session.batches.items(self._batch))
            return
        stored = self._given.stored()
        while page := list(islice(stored, _PAGE)):
            yield from self.with_records(page)
        yield from ((record, None) for record in self._added())

    def count(self) -> int:
        if self._given is None:
            return self.versions.state.summary.total
        return sum(1 for _ in self.records())

    def _added(self) -> Iterator[ItemRecord]:
        origins = self._session.batches.origins(self._batch)
        for number in sorted(number for number, path in origins.items() if is_within(path, [UPLOADS])):
            start = ListPosition("", str(number * POSITIONS_PER_ORIGIN))
            pages = ItemLists(self._session.connection).slices(self._batch, "order", count=_PAGE, after=start)
            records = (record for page in pages for record, _ in page.items)
            own = takewhile(lambda record: record.origin == number, records)  # noqa: B023
            yield from (record for record in own if not record.is_child)

    def with_records(self, page: Sequence[StoredRow]) -> Iterator[tuple[ItemRecord, StoredRow | None]]:
        records = self._session.batches.items_named(self._batch, [each.item for each in page])
        # A later run may have given an item other columns. Its result then belongs with those.
        pairs = zip(records, page, strict=True)
        return ((record, each if _is_of(record, each) else None) for record, each in pairs if record)

    def given_row(self, record: ItemRecord) -> StoredRow | None:
        stored = self._given.stored_at(record.position) if self._given else None
        return stored if stored and _is_of(record, stored) else None

    def row(self, record: ItemRecord, stored: StoredRow | None) -> BatchRow[T]:
        plain = self.versions.row(record)
        own: dict[str, Any] = {
            "id": record.given_id or record.id,
            "input": stored.original if stored else plain.input,
            "seconds": float(record.fields.get("seconds", 0)),
        }
        if self._output and plain.result is not None and not plain.job:
            own["result"] = self._typed(record, plain)
        return BatchRow(**(vars(plain) | own))

    def _typed(self, record: ItemRecord, plain: Row) -> Any:
        assert self._output and issubclass(self._output, BaseModel) and plain.result is not None
        try:
            return typed_result(self._output, plain.result, record.json("outcome").get("submitted"))
        except ValueError as error:
            raise UsageError(
                f"The result of {plain.source} is no {self._output.__name__}, since it comes from another "
                f"version of the job. Run the job again, or read dicts from queueloop.Batch({self._batch!r})."
            ) from error


def _is_of(record: ItemRecord, stored: StoredRow) -> bool:
    return (record.id, record.fields["content"]) == (stored.item, stored.content)


def typed_result(output: type[BaseModel], dumped: Mapping[str, Any], submitted: Any = None) -> BaseModel:
    """The instance that was dumped. Parsing the dump is not enough: a validator may change a value again."""
    for form in (dumped,) if submitted is None else (submitted, dumped):
        with contextlib.suppress(ValueError):
            parsed = output.model_validate_json(to_json(form), by_name=True)
            if parsed.model_dump(mode="json", by_alias=True) == dumped:
                return parsed
    values = {}
    for name, field in output.model_fields.items():
        kind: Any = field.annotation
        if (key := field.serialization_alias or name) in dumped:
            values[name] = TypeAdapter(kind).validate_json(to_json(dumped[key]))
        elif field.is_required() and not field.exclude:
            raise ValueError(f"{name} is missing")
    return output.model_construct(None, **values)
