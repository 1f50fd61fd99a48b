"""JSON values as an Arrow array of a given type, but only if the type holds each of them exactly."""

import datetime
import json
import math
import uuid
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial
from typing import Any

import pyarrow as pa
from pyarrow import types

from queueloop.core.cell_texts import binary_content, duration_count, time_count, timestamp_count
from queueloop.core.formatting import as_text
from queueloop.export.parquet_types import is_binary, is_list, is_text

Converter = Callable[[Any], Any]


def exact_array(values: Sequence[Any], kind: pa.DataType) -> pa.Array | None:
    """pyarrow alone would round a number, or drop a key, without a word."""
    try:
        return pa.array(list(map(_converter(kind), values)), kind)
    except (ValueError, TypeError, ArithmeticError, pa.ArrowException):
        return None


def valid_text(value: Any) -> str:
    text = as_text(value)
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def _converter(kind: pa.DataType) -> Converter:
    if is_text(kind) or types.is_dictionary(kind):
        return lambda value: None if value is None else valid_text(value)
    accepted, convert = _nested(kind) if types.is_nested(kind) else _plain(kind)

    def checked(value: Any) -> Any:
        if value is not None and type(value) not in accepted:
            raise TypeError(kind)
        return None if value is None else convert(value)

    return checked


def _nested(kind: pa.DataType) -> tuple[tuple[type, ...], Converter]:
    if is_list(kind):
        member = _converter(kind.value_type)
        return (list,), lambda value: list(map(member, value))
    if types.is_map(kind):
        key, item = _converter(kind.key_type), _converter(kind.item_type)
        is_number = types.is_integer(kind.key_type) or types.is_floating(kind.key_type)
        parse: Converter = json.loads if is_number or types.is_boolean(kind.key_type) else str
        return (dict,), lambda value: [(key(parse(name)), item(part)) for name, part in value.items()]
    return (dict,), partial(_struct, {each.name: _converter(each.type) for each in kind})


def _struct(fields: dict[str, Converter], value: dict[str, Any]) -> dict[str, Any]:
    if not value.keys() <= fields.keys():
        raise ValueError("a key that the type lacks")
    return {name: fields[name](part) for name, part in value.items()}


def _plain(kind: pa.DataType) -> tuple[tuple[type, ...], Converter]:
    if types.is_boolean(kind):
        return (bool,), bool
    if types.is_integer(kind):
        return (int, float), lambda value: _same(value, int(value))
    if types.is_floating(kind):
        return (int, float, str), partial(_float, bits=kind.bit_width)
    return (() if types.is_null(kind) else (str,)), _from_text(kind)


def _from_text(kind: pa.DataType) -> Converter:
    if is_binary(kind):
        return binary_content
    if types.is_decimal(kind):
        return Decimal
    if types.is_date(kind):
        return datetime.date.fromisoformat
    if types.is_timestamp(kind):
        return partial(timestamp_count, unit=kind.unit, has_zone=bool(kind.tz))
    if types.is_time(kind) or types.is_duration(kind):
        return partial(time_count if types.is_time(kind) else duration_count, unit=kind.unit)
    return lambda text: uuid.UUID(text).bytes


def _float(value: float | str, bits: int) -> float:
    if isinstance(value, str):
        return _same(float(value), math.inf if value == "inf" else -math.inf)
    if bits < 64:
        import numpy

        with numpy.errstate(over="ignore"):
            narrow = numpy.float32(numpy.float16(value) if bits == 16 else value)
        return float(narrow) if float(narrow) == value else _same(value, float(str(narrow)))
    return _same(value, float(value))


def _same(value: float, converted: float) -> float:
    if converted != value:
        raise ValueError("the type would change it")
    return converted
