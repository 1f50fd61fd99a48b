import os
import tempfile
from pathlib import Path
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.errors import ItemError
from queueloop.ingest.entries import EmptySource, Skipped
from queueloop.ingest.sources import bundles, limits
from queueloop.ingest.sources.bundles import bundle_entries, unpack

MAIL = b"From: a@example.com\nTo: b@example.com\nSubject: Hi\nMessage-ID: <1@example.com>\n\nHello\n"


def bundle(folder, files, *, written=1000, exclude=()):
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
        os.utime(folder / name, (written, written))
    (entry,) = bundle_entries([folder], exclude=exclude)
    return entry


def test_a_folder_is_one_entry(tmp_path):
    files = {"a.csv": b"x\n1\n", "empty.pdf": b"", "in/m.eml": MAIL, "out/r.txt": b"x", ".DS_Store": b"x"}
    entry = bundle(tmp_path / "may", files, exclude=[tmp_path / "may/out"])
    assert (entry.source, entry.origin, entry.facts) == ("may", tmp_path / "may", {"bundle": True})
    table, empty, mail = unpack(entry.content)
    assert (table.name, table.content, table.error, table.facts) == ("a.csv", b"x\n1\n", None, None)
    assert (empty.content, empty.error.kind) == (b"", "unreadable")
    assert (mail.name, mail.content, mail.facts) == ("in/m.eml", MAIL, {"thread": mail.key})


def test_an_archive_and_a_lone_file_are_one_entry_each(tmp_path):
    with ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("1.txt", "one")
        archive.writestr("2.txt", "two")
    bundle(tmp_path, {"b.txt": b"b", "a.zip": (tmp_path / "a.zip").read_bytes()})
    found = bundle_entries([tmp_path / "a.zip", tmp_path / "b.txt"], exclude=())
    assert {entry.source: [member.name for member in unpack(entry.content)] for entry in found} == {
        "a.zip": ["a.zip/1.txt", "a.zip/2.txt"],
        "b.txt": ["b.txt"],
    }


def test_answering_a_mail_changes_nothing(tmp_path):
    before = bundle(tmp_path / "a", {"new/1": MAIL, "cur/2:2,S": MAIL, "tmp/x": b""})
    after = bundle(tmp_path / "b", {"cur/1:2,RS": MAIL, "cur/2:2,S": MAIL, "tmp/x": b""})
    assert before.content == after.content


def test_names_are_unique(tmp_path):
    entry = bundle(tmp_path, {"new/1": MAIL, "cur/1:2,S": MAIL})
    assert [member.name for member in unpack(entry.content)] == ["1", "1 (2)"]


def test_empty_and_unfinished_folders(tmp_path):
    assert bundle(tmp_path, {}) == EmptySource(tmp_path)
    waiting = bundle(tmp_path, {"a.txt": b"a", "b.pdf.part": b"b"})
    assert waiting == Skipped(tmp_path.name, "b.pdf.part waits: its name marks it as unfinished")


def test_limits(tmp_path, monkeypatch):
    assert bundle(tmp_path / "many", {f"{number}.txt": b"x" for number in range(1000)}).content
    assert bundle(tmp_path / "many", {"more.txt": b"x"}).error.kind == "too_large"
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    assert bundle(tmp_path / "big", {"a": b"x" * 6, "b": b"x" * 6}).error.kind == "too_large"


def test_newer_and_damaged_bundles_are_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(bundles, "VERSION", bundles.VERSION + 1)
        newer = bundle(tmp_path, {"a.txt": b"a"}).content
    with pytest.raises(ItemError, match="newer"):
        list(unpack(newer))
    with pytest.raises(ItemError, match="damaged"):
        list(unpack(newer[:-30]))


NAMES = st.from_regex(r"(sub/)?[aß1 :日]{1,4}\.txt|manifest\.json|0", fullmatch=True)


@settings(derandomize=True, deadline=None, database=None, max_examples=30)
@given(st.dictionaries(NAMES, st.binary(min_size=1), min_size=1, max_size=6))
def test_the_same_files_give_the_same_bytes_and_come_back(files):
    with tempfile.TemporaryDirectory() as folder:
        first = bundle(Path(folder, "a"), files)
        second = bundle(Path(folder, "b"), dict(reversed(files.items())), written=10**9)
    assert first.content == second.content
    assert {member.name: member.content for member in unpack(first.content)} == files
