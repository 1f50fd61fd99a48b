import os
import sys
import threading
import time

import pytest

from queueloop.core.paths import displayable
from queueloop.errors import UsageError
from queueloop.ingest.entries import Entry, Skipped
from queueloop.ingest.sources import limits
from queueloop.ingest.sources.scan import check_sources, scan


def make_files(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"content")


def sources(found):
    return [entry.source for entry in found]


def test_sources_are_absolute_and_none_is_read_twice(tmp_path, monkeypatch):
    make_files(tmp_path, "a/b/x.pdf", "a/.hidden/y.pdf")
    (tmp_path / "link").symlink_to("a")
    monkeypatch.chdir(tmp_path)
    found = check_sources(["a/b", "a", "link", "a/b/x.pdf", "a/.hidden"])
    assert found == [tmp_path.resolve() / "a", tmp_path.resolve() / "a/.hidden"]


@pytest.mark.parametrize(("name", "cause"), [("gone", "does not exist"), ("pipe", "neither a file nor")])
def test_a_source_that_is_no_file_or_folder_is_a_usage_error(tmp_path, name, cause):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(UsageError, match=cause):
        check_sources([str(tmp_path / name)])


def test_files_come_in_natural_order_with_their_path_within_the_folder(tmp_path, entries):
    make_files(tmp_path, "Scan 10.pdf", "scan 2.pdf", "march/a.csv")
    found = entries(tmp_path)
    assert sources(found) == ["march/a.csv", "scan 2.pdf", "Scan 10.pdf"]
    assert found[0] == Entry("march/a.csv", tmp_path.resolve() / "march/a.csv", content=b"content")


def test_junk_files_and_our_own_output_are_left_out_but_a_hidden_document_is_not(tmp_path, entries):
    make_files(tmp_path, ".DS_Store", "Thumbs.db", "desktop.ini", "__MACOSX/a.pdf", "._a.pdf", "~$a.xlsx")
    make_files(tmp_path, ".git/config", "out/results.csv", "summary.json", ".NET course.pdf", "a.pdf")
    found = entries(tmp_path, exclude=[tmp_path / "out", tmp_path / "summary.json"])
    assert sources(found) == [".NET course.pdf", "a.pdf"]


def test_links_are_followed_but_no_folder_is_read_twice(tmp_path, entries):
    make_files(tmp_path, "in/z/a.pdf", "elsewhere/b.pdf", "private.pdf")
    for link, target in {"loop": ".", "up": "..", "alias": "z", "far": "../elsewhere"}.items():
        (tmp_path / "in" / link).symlink_to(target)
    (tmp_path / "elsewhere/back").symlink_to("../in")
    assert sources(entries(tmp_path / "in")) == ["far/b.pdf", "z/a.pdf"]


def test_each_file_that_cannot_be_read_fails_alone(tmp_path, entries, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    make_files(tmp_path, "good")
    (tmp_path / "big").write_bytes(b"x" * 11)
    (tmp_path / "empty").touch()
    (tmp_path / "broken").symlink_to("gone")
    (tmp_path / "self").symlink_to("self")
    os.mkfifo(tmp_path / "pipe")
    assert {entry.source: entry.error and entry.error.kind for entry in entries(tmp_path)} == {
        "big": "too_large",
        "broken": "unreadable",
        "empty": "unreadable",
        "good": None,
        "pipe": "unsupported",
        "self": "unreadable",
    }


def test_names_that_are_not_utf8_stay_distinct():
    names = [b"caf\xe9", b"caf\xe8", rb"caf\xe9", rb"caf\x5cxe9", "café".encode()]
    shown = [displayable(os.fsdecode(name)) for name in names]
    assert shown == [r"caf\xe9", r"caf\xe8", r"caf\x5cxe9", r"caf\x5cx5cxe9", "café"]


def test_unfinished_downloads_wait(tmp_path, entries):
    make_files(tmp_path, "a.pdf.crdownload", "b.pdf", "b.pdf.part", "c.pdf.download/c.pdf", ".d.pdf.icloud")
    assert [type(entry) for entry in entries(tmp_path)] == [Skipped] * 5


def test_a_growing_file_waits_and_files_just_finished_are_taken(tmp_path):
    make_files(tmp_path, "a.pdf", "growing.pdf", "z.pdf", "wrong clock.pdf")
    os.utime(tmp_path / "wrong clock.pdf", (time.time() + 9999,) * 2)
    done = threading.Event()

    def grow():
        while not done.wait(0.02):
            with (tmp_path / "growing.pdf").open("ab") as file:
                file.write(b"more")

    writer = threading.Thread(target=grow)
    writer.start()
    try:
        found = list(scan([tmp_path], split_tables=False))
    finally:
        done.set()
        writer.join()
    assert [type(entry) for entry in found] == [Entry, Skipped, Entry, Entry]


def test_a_file_held_open_for_writing_waits_where_the_system_can_tell(tmp_path, entries):
    make_files(tmp_path, "read.pdf", "written.pdf")
    with (tmp_path / "read.pdf").open("rb"), (tmp_path / "written.pdf").open("ab"):
        found = entries(tmp_path)
    assert [type(entry) for entry in found] == [Entry, Skipped if sys.platform == "linux" else Entry]
