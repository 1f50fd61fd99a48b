import datetime as dt
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from queueloop.api import exports, questions, uploads
from queueloop.api.books import ExportRequest
from queueloop.api.handover import export_on_request
from queueloop.core.atomic import ProtectedFile
from queueloop.core.progress import Watcher
from queueloop.core.results import Export, Row
from queueloop.errors import UsageError
from queueloop.export import result_files
from queueloop.export.column_types import ColumnTypes
from queueloop.export.destinations import Destination, destination_at, remember_destination
from queueloop.export.manifest import MANIFEST_NAME
from queueloop.export.parquet_types import encoded_type
from queueloop.ingest.sources.folders import FolderWalker
from tests.export.test_files import OWN, SUMMARY
from tests.support.parquet import TYPED_COLUMNS, parquet_bytes
from tests.support.tickets import right_answers


class Line(BaseModel):
    text: str
    amount: float
    extra: int | str | None = None


class Reading(BaseModel):
    count: int | None
    due: dt.date
    at: dt.datetime
    lines: list[Line]
    scores: dict[str, int]
    parts: list["Reading"] = []


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    path = tmp_path_factory.mktemp("parquet") / "out.parquet"

    def written(given=(), results=(), **types):
        rows = [Row("i", "s", "completed", input=each) for each in given]
        rows += [Row("i", "s", "completed", each, cost=1e-6) for each in results]
        result_files.write_result_file(
            Export(path.parent, SUMMARY, {}, lambda: iter(rows)), path, ColumnTypes(**types)
        )
        return pq.ParquetFile(path).read()

    return written


def test_fields_have_the_types_of_the_schema_even_without_rows(written):
    schema = Reading.model_json_schema()
    schema = schema["$defs"]["Reading"] | {"$defs": schema["$defs"]}
    line = pa.struct([("text", pa.string()), ("amount", pa.float64()), ("extra", pa.string())])
    kinds = [
        pa.int64(),
        pa.date32(),
        pa.timestamp("us", "UTC"),
        pa.list_(line),
        pa.map_(pa.string(), pa.int64()),
    ]
    assert written(result_schema=schema).schema.types[:5] == kinds

    result = {"count": None, "due": "2026-01-02", "at": "2026-01-02T10:00:00+01:00", "scores": {"a": 1}}
    table = written(
        results=[result | {"lines": [{"text": "x", "amount": 2, "extra": 3}]}], result_schema=schema
    )
    (row,) = table.to_pylist()
    assert table.column_names[-len(OWN) :] == OWN
    assert (row["due"], row["at"]) == (dt.date(2026, 1, 2), dt.datetime(2026, 1, 2, 9, tzinfo=dt.UTC))
    assert (row["lines"], row["scores"]) == ([{"text": "x", "amount": 2.0, "extra": "3"}], [("a", 1)])
    assert (row["cost"], row["outdated"], row["error"]) == (1e-6, False, None)


@pytest.mark.parametrize(
    ("declared", "values", "expected"),
    [
        (None, [1, None, 2.5], [1.0, None, 2.5]),
        (None, [1, "one", True, [2]], ["1", "one", "true", "[2]"]),
        (None, [2**53 + 1, 0.5], ["9007199254740993", "0.5"]),
        (None, [2**70], [str(2**70)]),
        (None, [{}, {}], ["{}", "{}"]),
        (None, [{"a": 1}, {"b": []}], [{"a": 1, "b": None}, {"a": None, "b": []}]),
        (None, [{"\ud800": 1}], ['{"\\ud800": 1}']),
        (pa.int8(), [1, 300], [1, 300]),
        (pa.int64(), [1, 1.5], [1.0, 1.5]),
        (pa.float32(), [0.123456789012], [0.123456789012]),
        (pa.date32(), ["2026-01-02", "soon"], ["2026-01-02", "soon"]),
        (pa.decimal128(5, 2), ["1.234"], ["1.234"]),
        (pa.timestamp("us", "UTC"), ["2026-01-02T10:00:00"], ["2026-01-02T10:00:00"]),
        (pa.struct([("a", pa.int8())]), [{"a": 1, "b": 2}], [{"a": 1, "b": 2}]),
    ],
)
def test_a_value_that_does_not_fit_widens_its_column_and_is_never_lost(
    written, monkeypatch, declared, values, expected
):
    monkeypatch.setattr(result_files, "_PART_BYTES", 1)
    rows = [{"x": value} for value in values]
    types = {"x": encoded_type(declared)} if declared else {}
    assert written(rows, inputs=types)["x"].to_pylist() == expected


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "b", ""]), inner),
    max_leaves=6,
)


def is_kept(value, cell):
    if isinstance(cell, str) and not isinstance(value, str):
        return json.loads(cell) == value
    if isinstance(value, list):
        return len(cell) == len(value) and all(map(is_kept, value, cell))
    if isinstance(value, dict):
        return value.keys() <= cell.keys() and all(is_kept(value.get(key), cell[key]) for key in cell)
    return cell == value and isinstance(cell, bool) == isinstance(value, bool)


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.lists(JSON, min_size=1, max_size=4))
def test_any_column_of_json_keeps_its_values(written, values):
    cells = written([{"x": value} for value in values])["x"].to_pylist()
    assert len(cells) == len(values) and all(map(is_kept, values, cells))


def export(rig, out, *formats):
    destination = destination_at(out, formats)
    files = export_on_request(rig.session, rig.batch, destination, ExportRequest(), Watcher()).files
    return [path.name for path in files]


def test_the_columns_of_an_upload_come_back_with_their_types(rig, tmp_path):
    content = parquet_bytes({name: array for name, (array, _) in TYPED_COLUMNS.items()})
    rig.run(right_answers, 1)
    uploads.add_files(rig.session, rig.batch, [("part-0", io.BytesIO(content))])
    rig.wait()

    assert "results.parquet" in export(rig, tmp_path / "out")
    table = pq.ParquetFile(tmp_path / "out/results.parquet").read().slice(1)
    assert table.select(list(TYPED_COLUMNS)).equals(pq.ParquetFile(io.BytesIO(content)).read())
    assert table["result.team"].to_pylist() == ["billing"] * 2


def test_it_is_written_on_request_then_kept_fresh_and_guarded(rig, tmp_path):
    rig.run(right_answers, 1)
    out, path = tmp_path / "out", tmp_path / "out/results.parquet"
    assert "results.parquet" not in export(rig, out)
    assert "results.parquet" in export(rig, out, "parquet")
    questions.correct(rig.session, rig.batch, "rows.jsonl:1", {"team": "tech"})
    rig.wait()
    export(rig, out)
    assert pq.read_table(path)["team"].to_pylist() == ["tech"]
    assert not list(FolderWalker([out], []))
    (out / MANIFEST_NAME).unlink()
    assert not list(FolderWalker([out], []))

    path.write_bytes(mine := parquet_bytes({"mine": [1]}))
    with pytest.raises(ProtectedFile):
        export(rig, out, "parquet")
    assert "results.parquet" not in export(rig, out) and path.read_bytes() == mine


def test_an_out_that_ends_like_a_file_is_that_one_file(rig, tmp_path):
    rig.run(right_answers, 1)
    path = tmp_path / "data/sorted.parquet"
    assert export(rig, path) == export(rig, path, "parquet") == ["sorted.parquet"]
    assert {each.name for each in path.parent.iterdir()} == {"sorted.parquet", MANIFEST_NAME}
    assert not list(FolderWalker([path.parent], []))

    remember_destination(rig.session, rig.batch, Destination(file=path))
    questions.correct(rig.session, rig.batch, "rows.jsonl:1", {"team": "tech"})
    rig.wait()
    exports.refresh(rig.session, rig.batch)
    assert pq.read_table(path)["team"].to_pylist() == ["tech"]

    with pytest.raises(ProtectedFile, match="is a source of this batch"):
        export(rig, tmp_path / "rows.jsonl")
    with pytest.raises(UsageError, match="--format xlsx does not go with"):
        export(rig, path, "xlsx")
