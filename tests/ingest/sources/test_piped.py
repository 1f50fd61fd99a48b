import io
import time

import pytest

from queueloop.errors import UsageError
from queueloop.ingest.sources.piped import PIPED_BYTES, save_piped
from queueloop.ingest.sources.scan import scan


@pytest.mark.parametrize(
    ("content", "question"),
    [
        (b"Who?\r\n\r\nAnd when?\n", "Who? And when?"),
        ("Café?\n".encode("utf-16"), "Café?"),
        (b"# Lease\nWho?", "# Lease Who?"),
        (b"- 5 degrees?", "- 5 degrees?"),
        (b"---", "---"),
        pytest.param(b"x" * PIPED_BYTES, "x" * PIPED_BYTES, id="largest"),
    ],
)
def test_piped_text_is_one_row(tmp_path, content, question):
    path = save_piped(io.BytesIO(content), tmp_path)
    found = scan([path], split_tables=True, split_lines=True, exclude=[tmp_path])
    assert [(entry.source, entry.row) for entry in found] == [("stdin.txt:1", {"text": question})]


def test_the_same_question_keeps_its_file(tmp_path):
    home = tmp_path / "home"
    path = save_piped(io.BytesIO(b"Who?"), home)
    before = path.stat()
    assert before.st_mtime < time.time() - 50
    assert home.stat().st_mode & 0o077 == 0
    assert save_piped(io.BytesIO(b"Who?\n"), home) == path
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert save_piped(io.BytesIO(b"When?"), home) != path


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n", "empty"),
        (b"%PDF-1.4", "not plain text"),
        pytest.param(b"x" * (PIPED_BYTES + 1), "larger than 1 MB", id="large"),
    ],
)
def test_refusals_leave_nothing(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause):
        save_piped(io.BytesIO(content), tmp_path)
    assert not list(tmp_path.iterdir())
