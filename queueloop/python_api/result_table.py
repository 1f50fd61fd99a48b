"""A batch as a frame: the input's columns, the result's fields, and how each row ended."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from queueloop.errors import ItemError
from queueloop.ingest.python_values import fields_of
from queueloop.python_api.batch_rows import BatchRow
from queueloop.python_api.frames import cell_of


def table_columns(
    rows: Sequence[BatchRow[Any]], fields: Iterable[str], given_names: Sequence[str] | None, *, with_id: bool
) -> dict[str, list[Any]]:
    """Without the input's columns if `given_names` has them already. A name that is taken gets a prefix."""
    inputs = {} if given_names is not None else _columns([_input_cells(row) for row in rows])
    results = _columns([_result_cells(row.result) for row in rows], fields)
    own: dict[str, list[Any]] = {
        "status": [row.status for row in rows],
        "error": [row.error and f"{row.error.kind}: {row.error.message}" for row in rows],
        "question": [row.question for row in rows],
        "cost": [row.cost for row in rows],
    }
    own |= {"id": [row.id for row in rows]} if with_id else {}
    taken = set(given_names or ())

    def claimed(columns: Mapping[str, list[Any]], prefix: str) -> dict[str, list[Any]]:
        named = {}
        for name, values in columns.items():
            while name in taken:
                name = f"{prefix}.{name}"
            taken.add(name)
            named[name] = values
        return named

    inputs, own = claimed(inputs, "input"), claimed(own, "queueloop")
    return inputs | claimed(results, "result") | own


def _columns(rows: Sequence[Mapping[Any, Any]], first: Iterable[str] = ()) -> dict[str, list[Any]]:
    names = dict.fromkeys([*first, *dict.fromkeys(name for row in rows for name in row)])
    return {str(name): [row.get(name) for row in rows] for name in names}


def _input_cells(row: BatchRow[Any]) -> Mapping[Any, Any]:
    if isinstance(row.input, str):
        return {"text": row.input}
    try:
        return {"source": row.source} if row.input is None else fields_of(row.input) or {}
    except ItemError:
        return {}


def _result_cells(result: Any) -> Mapping[str, Any]:
    # A dump lacks the fields that the model excludes.
    cells: Mapping[str, Any] = cell_of(
        dict(result) | result.model_dump(by_alias=False) if isinstance(result, BaseModel) else result or {}
    )
    return cells
