"""Reading the statements that a command names."""

import pytest

from queueloop.builtin.books.statement_list import read_paths
from queueloop.builtin.statements.schema import StatementOptions
from queueloop.errors import UsageError

TABLE = "Date,Payee,Amount\n2026-01-28,Żabka,-19.00\n"


def test_files_of_one_name_in_two_folders_are_told_apart_and_a_named_encoding_is_used(tmp_path):
    for folder in ("card", "bank"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "jan.csv").write_bytes(TABLE.encode("cp1250"))
    (tmp_path / ".DS_Store").write_bytes(b"\0")

    read = read_paths([tmp_path], StatementOptions(encoding="cp1250"))

    assert [one.name for one in read] == [str(tmp_path / folder / "jan.csv") for folder in ("bank", "card")]
    assert {one.transactions[0].party for one in read} == {"Żabka"}


def test_a_missing_file_and_an_empty_folder_are_named(tmp_path):
    with pytest.raises(UsageError, match=r"jan\.csv: No such file"):
        read_paths([tmp_path / "jan.csv"], StatementOptions())
    with pytest.raises(UsageError, match="holds no file"):
        read_paths([tmp_path], StatementOptions())
