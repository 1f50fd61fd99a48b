"""Parquet files for tests."""

import datetime as dt
import io
import uuid
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq


def parquet_bytes(columns, **options):
    pq.write_table(pa.table(columns), file := io.BytesIO(), **options)
    return file.getvalue()


def _column(value, kind, cell):
    return pa.array([value, None], kind), cell


_ID = uuid.UUID(int=7)
_LINE = pa.struct([("on", pa.date32()), ("share", pa.float32()), ("tags", pa.list_(pa.string()))])

# For each name, a value and a null, and the cell that the value reads as.
TYPED_COLUMNS = {
    "text": _column("007", pa.large_string(), "007"),
    "truth": _column(True, pa.bool_(), True),
    "small": _column(-3, pa.int8(), -3),
    "big": _column(2**64 - 1, pa.uint64(), 2**64 - 1),
    "single": _column(0.1, pa.float32(), 0.1),
    "half": _column(0.5, pa.float16(), 0.5),
    "endless": _column(float("-inf"), pa.float64(), "-inf"),
    "price": _column(Decimal("84.10"), pa.decimal128(10, 2), "84.10"),
    "tiny": _column(Decimal("0"), pa.decimal128(38, 18), "0.000000000000000000"),
    "day": _column(dt.date(1969, 3, 5), pa.date32(), "1969-03-05"),
    "naive": _column(1500, pa.timestamp("ms"), "1970-01-01T00:00:01.500000"),
    "zoned": _column(-1, pa.timestamp("ns", "Europe/Berlin"), "1970-01-01T00:59:59.999999999+01:00"),
    "offset": _column(0, pa.timestamp("us", "-03:30"), "1969-12-31T20:30:00-03:30"),
    "clock": _column(3_600_000_000_001, pa.time64("ns"), "01:00:00.000000001"),
    "span": _column(93_600_000, pa.duration("ms"), "P1DT2H"),
    "blink": _column(-1, pa.duration("ns"), "-PT0.000000001S"),
    "team": _column("tech", pa.dictionary(pa.int32(), pa.string()), "tech"),
    "old_text": _column("Zoë".encode(), pa.binary(), "Zoë"),
    "hash": _column(b"\xff\x00", pa.binary(2), "base64:/wA="),
    "uuid": _column(_ID.bytes, pa.uuid(), str(_ID)),
    "counts": _column([(1, 2.5)], pa.map_(pa.int32(), pa.float64()), {"1": 2.5}),
    "lines": _column(
        [{"on": dt.date(2026, 1, 2), "share": 0.3, "tags": []}, None],
        pa.list_(_LINE),
        [{"on": "2026-01-02", "share": 0.3, "tags": []}, None],
    ),
    "nothing": _column(None, pa.null(), None),
}
