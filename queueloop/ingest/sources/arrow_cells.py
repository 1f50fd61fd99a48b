"""An Arrow array's cells as JSON values. A cell that has none is an ItemError, so that it fails one row."""

import datetime
import json
import math
import uuid
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from queueloop.core.cell_texts import binary_text, duration_text, time_text, timestamp_text, zone_named
from queueloop.core.formatting import as_text
from queueloop.errors import ItemError
from queueloop.export.parquet_types import is_binary, is_list, is_text
from queueloop.ingest.sources.grid import unique_column_names
from queueloop.ingest.sources.text import clean_text

_PERIOD_UNITS = {"Y-DEC": "Y", "A-DEC": "Y", "M": "M", "D": "D", "h": "h", "min": "m", "s": "s"}


def cells_of(array: pa.Array, field: pa.Field) -> list[Any]:
    name, details = _extension_of(field)
    if isinstance(array, pa.ExtensionArray):
        array = array.storage
    if types.is_dictionary(array.type):
        array = array.dictionary_decode()
    if name == "arrow.uuid":
        return _each(array, lambda value: str(uuid.UUID(bytes=value)), "a bad UUID")
    if name == "pandas.period":
        return _each(array, partial(_period_text, json.loads(details)["freq"]), "a period; make it a date")
    if types.is_struct(array.type):
        return _objects(array)
    if types.is_map(array.type):
        return [_map_object(pairs) for pairs in _lists(_map_as_list(array))]
    return _lists(array) if is_list(array.type) else _plain_cells(array)


def unpacked_bytes(array: pa.Array) -> int:
    """Unlike `nbytes`, it counts a dictionary's entry each time that it is used."""
    if isinstance(array, pa.ExtensionArray):
        array = array.storage
    kind = array.type
    if types.is_dictionary(kind) and (is_text(kind.value_type) or is_binary(kind.value_type)):
        lengths = pc.binary_length(array.dictionary.cast(pa.large_binary()))
        return int(pc.sum(lengths.take(array.indices)).as_py() or 0)
    if types.is_struct(kind):
        return sum(map(unpacked_bytes, array.flatten()))
    if types.is_map(kind) or is_list(kind):
        return unpacked_bytes((_map_as_list(array) if types.is_map(kind) else array).flatten())
    return int(array.cast(pa.large_binary()).nbytes if "view" in str(kind) else array.nbytes)


def _extension_of(field: pa.Field) -> tuple[str, bytes]:
    """The types of pandas are plain metadata until pandas is imported, and must read the same either way."""
    if isinstance(field.type, pa.ExtensionType):
        return field.type.extension_name, field.type.__arrow_ext_serialize__()
    metadata = field.metadata or {}
    name = getattr(field.type, "extension_name", None) or metadata.get(b"ARROW:extension:name", b"").decode()
    return name, metadata.get(b"ARROW:extension:metadata", b"")


def _plain_cells(array: pa.Array) -> list[Any]:
    kind = array.type
    if is_text(kind):  # a writer may not have checked its UTF-8
        as_bytes = array.cast(pa.large_binary())
        return _each(as_bytes, lambda value: clean_text(value.decode()), "text that is not UTF-8")
    if is_binary(kind):
        return _each(array, binary_text, "bad bytes")
    if types.is_temporal(kind):
        return _times(array)
    if types.is_decimal(kind):
        return _each(array, "{:f}".format, "a bad decimal")
    if types.is_floating(kind):
        if not types.is_float64(kind):  # by way of its shortest text, so that 0.1 stays 0.1
            array = array.cast(pa.float32()).cast(pa.string()).cast(pa.float64())
        return _each(array, _number, "a bad number")
    return list(array.to_pylist())


def _number(value: float) -> float | str | None:
    return value if math.isfinite(value) else None if math.isnan(value) else str(value)


def _times(array: pa.Array) -> list[Any]:
    """From the stored integers, since Python's own types hold no nanoseconds."""
    kind = array.type
    convert: Callable[[int], str]
    if types.is_date(kind):
        array, convert = array.cast(pa.date32(), safe=False), _date_text
    elif types.is_timestamp(kind):
        convert = partial(timestamp_text, unit=kind.unit, zone=zone_named(kind.tz))
    else:
        convert = partial(time_text if types.is_time(kind) else duration_text, unit=kind.unit)
    numbers = array.view(pa.int32() if array.type.bit_width == 32 else pa.int64())
    return _each(numbers, convert, "a date or time that is out of range")


def _date_text(days: int) -> str:
    return (datetime.date(1970, 1, 1) + datetime.timedelta(days)).isoformat()


def _period_text(frequency: str, number: int) -> str:
    import numpy

    if frequency == "Q-DEC":
        return f"{1970 + number // 4}Q{number % 4 + 1}"
    return str(numpy.array(number).astype(f"datetime64[{_PERIOD_UNITS[frequency]}]"))


def _each(array: pa.Array, convert: Callable[[Any], Any], otherwise: str) -> list[Any]:
    cells = []
    for value in array.to_pylist():
        try:
            cells.append(None if value is None else convert(value))
        except (ValueError, OverflowError, KeyError):
            cells.append(ItemError("unreadable", otherwise))
    return cells


def _objects(array: pa.StructArray) -> list[Any]:
    names = unique_column_names(clean_text(each.name) for each in array.type)
    rows = zip(*map(cells_of, array.flatten(), array.type), strict=True)
    return [
        (_first_error(cells) or dict(zip(names, cells, strict=True))) if is_valid else None
        for is_valid, cells in zip(array.is_valid().to_pylist(), rows, strict=True)
    ]


def _lists(array: pa.Array) -> list[Any]:
    values = iter(cells_of(array.flatten(), array.type.value_field))
    lengths = pc.list_value_length(array).to_pylist()
    lists = (None if length is None else list(islice(values, length)) for length in lengths)
    return [each and (_first_error(each) or each) for each in lists]


def _map_as_list(array: pa.MapArray) -> pa.Array:
    return array.cast(pa.list_(array.type.field(0)))


def _map_object(pairs: list[dict[str, Any]] | ItemError | None) -> dict[str, Any] | ItemError | None:
    if not isinstance(pairs, list):
        return pairs
    entries = {as_text(key): value for key, value in (pair.values() for pair in pairs)}
    return entries if len(entries) == len(pairs) else ItemError("unreadable", "a map with one key twice")


def _first_error(cells: Sequence[Any]) -> ItemError | None:
    return next((cell for cell in cells if isinstance(cell, ItemError)), None)
