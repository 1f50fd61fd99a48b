"""The types of a batch's columns. Its rows are JSON, so those of a Parquet source are stored beside them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from queueloop.jobs.versions import stored_spec
from queueloop.tracker.batch_records import BatchRecords
from queueloop.tracker.session import Session

_KIND, _NAME = "column_types", "input"


@dataclass(frozen=True)
class ColumnTypes:
    inputs: Mapping[str, str] = field(default_factory=dict)  # each as `parquet_types.encoded_type` gives it
    result_schema: Mapping[str, Any] = field(default_factory=dict)


def column_types(session: Session, batch: str) -> ColumnTypes:
    return ColumnTypes(input_types(session, batch), stored_spec(session, batch).result_schema)


def input_types(session: Session, batch: str) -> dict[str, str]:
    return dict(BatchRecords(session.connection, batch).all(_KIND).get(_NAME, {}))


def store_input_types(session: Session, batch: str, types: Mapping[str, str]) -> None:
    stored = input_types(session, batch)
    if not types.items() <= stored.items():
        BatchRecords(session.connection, batch).put(_KIND, _NAME, {**stored, **types})
