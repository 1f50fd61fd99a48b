"""Rows out of frames of pandas, polars and Arrow, and results into frames. None of them is imported early."""

import enum
import importlib
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic_core import to_jsonable_python

from queueloop.errors import UsageError
from queueloop.ingest.python_values import is_missing

_FRAMES = {
    "pandas": ("DataFrame",),
    "polars": ("DataFrame", "LazyFrame"),
    "pyarrow": ("Table", "RecordBatch"),
}
_PAGE = 1000

Columns = Mapping[str, Sequence[Any]]


def library_of(value: Any) -> str | None:
    """Of a frame, also of a subclass."""
    if type(value) in (dict, str):
        return None
    kinds = ((kind.__module__.partition(".")[0], kind.__name__) for kind in type(value).__mro__)
    return next((library for library, name in kinds if name in _FRAMES.get(library, ())), None)


def is_frame(value: Any) -> bool:
    return library_of(value) is not None


def snapshot(frame: Any) -> Any:
    """The frame as it is now, whatever is assigned to it later."""
    if library_of(frame) == "polars":
        return frame.collect() if hasattr(frame, "collect") else frame.clone()
    return frame.copy() if library_of(frame) == "pandas" else frame


def series_frame(value: Any) -> Any:
    """A series of pandas or polars as a frame, which keeps its name and index. None for anything else."""
    if type(value).__name__ != "Series" or not hasattr(value, "to_frame"):
        return None
    return snapshot(value.to_frame("text" if value.name in (None, "") else value.name))


def frame_rows(frame: Any) -> Iterator[dict[Any, Any]]:
    """A named index of pandas counts as columns."""
    if library_of(frame) == "polars":
        yield from snapshot(frame).iter_rows(named=True)
    elif library_of(frame) == "pyarrow":
        _refuse_repeated(frame.column_names)
        for start in range(0, frame.num_rows, _PAGE):
            yield from frame.slice(start, _PAGE).to_pylist()
    else:
        levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
        _refuse_repeated(names := [*levels, *frame.columns])
        columns = [*map(frame.index.get_level_values, levels), *(column for _, column in frame.items())]
        for values in zip(*columns, strict=True) if columns else [()] * len(frame):
            yield dict(zip(names, values, strict=True))


def _refuse_repeated(names: list[Any]) -> None:
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise UsageError(f"The frame has two columns named {twice!r}. Rename or drop one.")


def column_names(frame: Any) -> list[str]:
    if library_of(frame) == "pandas":
        return [str(name) for name in (*frame.index.names, *frame.columns) if name is not None]
    return list(frame.columns)


def pandas_frame(columns: Columns, given: Any = None, ranks: Sequence[int] = ()) -> Any:
    """The columns, after those rows of the `given` frame."""
    pandas = _library("pandas")
    base = pandas.DataFrame(index=range(len(ranks))) if given is None else given.iloc[list(ranks)]
    added = {}
    for name, values in columns.items():
        kinds = {type(value) for value in values}
        # Without these, a missing value would turn whole numbers into floats.
        nullable = {int: "Int64", bool: "boolean"}.get(next(iter(kinds - {type(None)}), str))
        is_nullable = len(kinds) == 2 and type(None) in kinds
        try:
            added[name] = pandas.Series(values, dtype=nullable if is_nullable else None)
        except (OverflowError, TypeError):
            added[name] = pandas.Series(values, dtype=object)
    table = base.copy()
    for name, column in added.items():
        table[name] = column.array
    return table


def polars_frame(columns: Columns, given: Any = None, ranks: Sequence[int] = ()) -> Any:
    polars = _library("polars")
    added = [_polars_column(polars, name, values) for name, values in columns.items()]
    return polars.DataFrame(added) if given is None else given[list(ranks)].hstack(added)


def _polars_column(polars: Any, name: str, values: Sequence[Any]) -> Any:
    """What has no one type becomes text. polars itself would turn some of it into nulls."""
    values = [None if is_missing(value) else value for value in values]
    kinds = {type(value) for value in values} - {type(None)}
    if len(kinds) <= 1 or kinds == {int, float}:
        try:
            column = polars.from_dicts([{name: value} for value in values], infer_schema_length=None)[name]
            if column.dtype != polars.Object and column.null_count() == sum(each is None for each in values):
                return column
        except Exception:  # polars has several errors for values that do not fit one type
            pass
    return polars.Series(name, [value if isinstance(value, str | None) else _text(value) for value in values])


def _text(value: Any) -> str:
    plain = to_jsonable_python(value, fallback=str)
    return plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)


def cell_of(value: Any) -> Any:
    """A result's value for a frame: an enum is its value."""
    if isinstance(value, dict):
        return {name: cell_of(part) for name, part in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [cell_of(part) for part in value]
    return value.value if isinstance(value, enum.Enum) else value


def _library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        raise UsageError(f"to_{name} needs {name}: pip install {name}") from None
