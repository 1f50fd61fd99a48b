"""The results' table as a Parquet file. It imports pyarrow, so import it only when needed."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from queueloop.export.column_types import ColumnTypes
from queueloop.export.export_detection import PARQUET_MARK
from queueloop.export.parquet_types import TEXT, Shape, decoded_type, schema_type, shape_type, widened
from queueloop.export.parquet_values import exact_array, valid_text
from queueloop.export.table import OWN_COLUMNS, PROVENANCE_COLUMNS, ResultColumns, ResultLine

_ROW_GROUP_BYTES = 8 * 2**20
_OWN_TYPES = {"cost": pa.float64(), "outdated": pa.bool_()}

Parts = Callable[[], Iterator[list[ResultLine]]]  # each call streams the results again, some at a time


def write_parquet(file: BinaryIO, columns: ResultColumns, parts: Parts, known: ColumnTypes) -> None:
    columns = columns.with_fields(known.result_schema.get("properties", {}))

    def cells() -> Iterator[list[Sequence[Any]]]:
        for part in parts():
            yield list(zip(*map(columns.typed_values, part), strict=True))

    kinds = _column_types(_declared_types(columns, known), cells)
    schema = pa.schema(zip(map(valid_text, columns.header()), kinds, strict=True))
    with pq.ParquetWriter(file, schema, compression="zstd", write_page_checksum=True) as writer:
        writer.add_key_value_metadata({PARQUET_MARK: "1"})
        group: list[pa.RecordBatch] = []
        size = 0
        for part in cells():
            group.append(pa.record_batch(list(map(exact_array, part, kinds)), schema=schema))
            if (size := size + group[-1].nbytes) >= _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_batches(group))


def _declared_types(columns: ResultColumns, known: ColumnTypes) -> list[pa.DataType | None]:
    schema = known.result_schema
    return [
        *(decoded_type(known.inputs[name]) if name in known.inputs else None for name in columns.inputs),
        *(schema_type(schema.get("properties", {}).get(name), schema) for name in columns.fields),
        *(_OWN_TYPES.get(name, TEXT) for name in (*OWN_COLUMNS, *PROVENANCE_COLUMNS)),
    ]


def _column_types(
    declared: list[pa.DataType | None], cells: Callable[[], Iterator[list[Sequence[Any]]]]
) -> list[pa.DataType]:
    """Each column's first that holds all its values: the declared type, that of its values, or text."""
    kinds = _that_fit(declared, cells)
    shapes: dict[int, Shape] = {at: "null" for at, kind in enumerate(kinds) if kind is None}
    for part in cells() if shapes else ():
        shapes = {at: reduce(widened, part[at], shape) for at, shape in shapes.items()}
    inferred = _that_fit([_inferred(shapes[at]) if at in shapes else None for at in range(len(kinds))], cells)
    return [
        next(kind for kind in (*pair, TEXT) if kind is not None) for pair in zip(kinds, inferred, strict=True)
    ]


def _inferred(shape: Shape) -> pa.DataType | None:
    try:
        return shape_type(shape)
    except UnicodeError:  # a key with half of a surrogate pair
        return None


def _that_fit(
    kinds: list[pa.DataType | None], cells: Callable[[], Iterator[list[Sequence[Any]]]]
) -> list[pa.DataType | None]:
    unsure = {at for at, kind in enumerate(kinds) if kind is not None and kind != TEXT}
    failed: set[int] = set()
    for part in cells() if unsure else ():
        failed |= {at for at in unsure - failed if exact_array(part[at], kinds[at]) is None}
    return [None if at in failed else kind for at, kind in enumerate(kinds)]
