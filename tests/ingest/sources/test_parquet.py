import datetime as dt
import io
import shutil
import subprocess
import sys

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pyarrow.parquet import encryption

from queueloop.documents.formats import identify
from queueloop.errors import ItemError
from queueloop.ingest.entries import EmptySource, Skipped
from queueloop.ingest.sources import limits, parquet_batches
from tests.support.parquet import TYPED_COLUMNS, parquet_bytes
from tests.support.tickets import right_answers

TICKETS = parquet_bytes({"n": range(40), "text": [f"ticket {n}" for n in range(40)]}, row_group_size=10)


def test_each_type_reads_as_plain_json(table):
    content = parquet_bytes({name: array for name, (array, _) in TYPED_COLUMNS.items()})
    assert table("t.parquet", content) == [
        {name: cell for name, (_, cell) in TYPED_COLUMNS.items()},
        dict.fromkeys(TYPED_COLUMNS),
    ]


def test_nan_is_null_and_text_is_cleaned_as_in_other_tables(table):
    content = parquet_bytes({"x": [float("nan")], "text": [" Zoe\u0308\0"]})
    assert table("t.pq", content) == [{"x": None, "text": " Zoë"}]


@pytest.mark.parametrize("name", ["t.PARQUET", "t.csv", "000000_0", "t.txt"])
def test_it_is_known_by_its_content(table, name):
    assert table(name, TICKETS)[39] == {"n": 39, "text": "ticket 39"}


def test_text_that_starts_like_parquet_stays_text(table):
    assert table("t.csv", "PAR1,PAR2\na,b\n") == [{"PAR1": "a", "PAR2": "b"}]
    assert table("t.parquet", "a,b\n1,2\n")[0].startswith("0 unreadable: The file is not Parquet.")


@pytest.mark.parametrize(
    ("index", "columns"),
    [
        (pd.Index([5, 3, 9]), {}),
        (pd.Index([5, 3, 9], name="id"), {"id": 3}),
        (pd.RangeIndex(10, 16, 2, name="id"), {"id": 12}),
        (pd.MultiIndex.from_tuples([("a", 1), ("b", 2), ("c", 3)], names=["key", None]), {"key": "b"}),
    ],
)
def test_only_a_named_index_of_pandas_is_a_column(table, index, columns):
    frame = pd.DataFrame({"text": ["a", "b", "c"]}, index=index)
    assert table("t.parquet", frame.to_parquet())[1] == {"text": "b"} | columns


def test_the_own_types_of_pandas_and_polars(table):
    months = pd.DataFrame({"month": pd.period_range("2026-03", periods=1, freq="M")})
    assert table("a.parquet", months.to_parquet()) == [{"month": "2026-03"}]
    frame = pl.DataFrame(
        {
            "team": pl.Series(["a"], dtype=pl.Enum(["a"])),
            "pair": pl.Series([[1, 2]], dtype=pl.Array(pl.Int8, 2)),
        }
    )
    frame.write_parquet(file := io.BytesIO())
    assert table("b.parquet", file.getvalue()) == [{"team": "a", "pair": [1, 2]}]


def test_sparks_far_dates_do_not_wrap_around(table):
    content = parquet_bytes({"until": [dt.datetime(9999, 12, 31)]}, use_deprecated_int96_timestamps=True)
    assert table("t.parquet", content) == [{"until": "9999-12-31T00:00:00"}]


def test_repeated_and_empty_names_are_numbered(table):
    content = parquet_bytes(pa.table([[1], [2], [3]], names=["note", "note", ""]))
    assert table("t.parquet", content) == [{"note": 1, "note_2": 2, "column_3": 3}]


def test_a_spark_folder_gives_its_rows_with_their_partitions(tmp_path, entries):
    for folder in ("team=a%2Fb/zip=007", "team=__HIVE_DEFAULT_PARTITION__/zip=1", "_temporary/0"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "part-0.snappy.parquet").write_bytes(parquet_bytes({"n": [1]}))
        (tmp_path / folder / ".part-0.snappy.parquet.crc").write_bytes(b"crc")
    for name in ("_SUCCESS", "_common_metadata", "_committed_123"):
        (tmp_path / name).touch()
    unfinished, *found = entries(tmp_path, split_tables=True)
    assert isinstance(unfinished, Skipped)
    assert [entry.row for entry in found] == [
        {"n": 1, "team": None, "zip": "1"},
        {"n": 1, "team": "a/b", "zip": "007"},
    ]

    (tmp_path / "_delta_log").mkdir()
    assert [entry.error.kind for entry in entries(tmp_path, split_tables=True)] == ["unsupported"]


def test_a_folder_that_is_written_again_keeps_only_its_present_rows(rig):
    folder = rig.files.folder / "table"

    def write(run, *parts):
        shutil.rmtree(folder, ignore_errors=True)
        for at, numbers in enumerate(parts):
            content = parquet_bytes({"text": [f"ticket {n}" for n in numbers]})
            rig.files.write(f"table/part-{at}-{run}.parquet", content)
        return sorted(int(row.input["text"][7:]) for row in rig.run(right_answers, source=folder))

    write("a", [1, 2], [3, 4])
    assert write("b", [1, 3], [2, 5]) == [1, 2, 3, 5] and len(rig.model.calls) == 5
    assert write("c", [6]) == [1, 2, 3, 5, 6]


def test_a_table_without_rows_is_an_empty_source(tmp_path, entries):
    (path := tmp_path / "t.parquet").write_bytes(parquet_bytes({"text": pa.array([], pa.string())}))
    assert entries(path, split_tables=True) == [EmptySource(path)]


@pytest.mark.parametrize(
    ("array", "what"),
    [
        (pa.array([b"a", b"\xff", b"c"]).view(pa.string()), "text that is not UTF-8"),
        (pa.array([0, 2**62, 0], pa.timestamp("ms")), "a date or time that is out of range"),
        (pa.array([[0], [0, 2**30], []], pa.list_(pa.date32())), "a date or time that is out of range"),
        (
            pa.array([[], [("k", 1), ("k", 2)], []], pa.map_(pa.string(), pa.int8())),
            "a map with one key twice",
        ),
    ],
)
def test_a_bad_cell_fails_only_its_row(table, array, what):
    first, bad, last = table("t.parquet", parquet_bytes({"n": [1, 2, 3], "cell": array}))
    assert (first["n"], bad, last["n"]) == (1, f"2 unreadable: The column 'cell' holds {what}.", 3)


@pytest.mark.parametrize("kind", [pa.string(), pa.dictionary(pa.int8(), pa.string())])
def test_a_row_that_is_too_long_fails_alone(table, monkeypatch, kind):
    monkeypatch.setattr(limits, "ROW_CHARACTERS", 1000)
    first, bad, last = table("t.parquet", parquet_bytes({"text": pa.array(["a", "b" * 2000, "c"], kind)}))
    assert (first, last) == ({"text": "a"}, {"text": "c"}) and bad.startswith("2 too_large")


def test_a_cut_file_says_so(table):
    message = "0 unreadable: The Parquet file is damaged or incomplete. Get a new copy of it."
    assert table("t.parquet", TICKETS[:-20]) == [message]


class KeysInTheClear(encryption.KmsClient):
    def wrap_key(self, key, _name):
        return key.hex()


@pytest.mark.parametrize("plaintext_footer", [False, True])
def test_an_encrypted_file_says_so(table, plaintext_footer):
    keys = encryption.EncryptionConfiguration(
        "f", column_keys={"c": ["n"]}, plaintext_footer=plaintext_footer
    )
    factory = encryption.CryptoFactory(lambda _: KeysInTheClear())
    properties = factory.file_encryption_properties(encryption.KmsConnectionConfig(), keys)
    (error,) = table("t.parquet", parquet_bytes({"n": [1]}, encryption_properties=properties))
    assert error.startswith("0 needs_password")


@pytest.mark.parametrize(
    "columns",
    [
        {"text": ["x" * 100_000] * 100},
        {"texts": [["x" * 100_000] * 100]},
        {"n": pa.nulls(100_000, pa.int8())},
    ],
    ids=["repeated text", "in one cell", "empty rows"],
)
def test_a_bomb_is_refused_before_its_first_row(table, monkeypatch, columns):
    monkeypatch.setattr(limits, "PARQUET_RATIO_FROM_BYTES", 2_000_000)
    monkeypatch.setattr(parquet_batches, "_WORST_BATCH_BYTES", 500_000)
    (error,) = table("t.parquet", parquet_bytes(columns, compression="zstd"))
    assert error.startswith("0 too_large: The Parquet file unpacks to more than 200 times its size.")


@settings(
    derandomize=True, database=None, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
@given(st.integers(0, len(TICKETS) - 1), st.binary(min_size=1, max_size=4))
def test_damage_anywhere_gives_rows_or_errors(table, at, junk):
    found = table("t.parquet", TICKETS[:at] + junk + TICKETS[at + len(junk) :])
    assert len(found) == 40 or isinstance(found[-1], str)


def test_a_job_for_documents_is_told_that_it_is_a_table():
    with pytest.raises(ItemError, match="is a Parquet table, not a document") as caught:
        identify(TICKETS)
    assert "PDF" not in caught.value.message


def test_a_run_does_not_import_pyarrow():
    code = "import sys, queueloop.api.runs, queueloop.api.uploads; sys.exit('pyarrow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
