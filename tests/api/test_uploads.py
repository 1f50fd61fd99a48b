"""Files that are uploaded to a batch, and exports that are downloaded from it."""

import io
import json
import tempfile
import zipfile

import pytest

from queueloop.api import exports, uploads
from queueloop.dashboard import downloads
from queueloop.errors import NotFound, UsageError
from queueloop.tracker.batches import ScanPart
from tests.support.model_server import submit
from tests.support.project import REPOSITORY, ticket


def scan(rig, **job):
    return [
        row.source
        for row in rig.run(lambda _: submit({"team": "tech"}), source=rig.files.folder / "in", **job)
    ]


def upload(rig, files):
    opened = [
        (name, io.BytesIO(text.encode() if isinstance(text, str) else text)) for name, text in files.items()
    ]
    added = uploads.add_files(rig.session, rig.batch, opened)
    rig.wait()
    return added.added, added.known, added.skipped


def rows_of(*numbers):
    return "".join(json.dumps({"text": f"ticket {n}"}) + "\n" for n in numbers)


def test_uploads_are_paid_for_once_and_outlast_scans(rig):
    rig.files.write("in/a.txt", "ticket 1")
    scan(rig)
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("z.txt", "ticket 5")
    files = {"a.txt": "ticket 1", "b.txt": "ticket 2", "t.jsonl": rows_of(3, 4), "p.zip": archive.getvalue()}

    assert upload(rig, files | {".DS_Store": "x"}) == (4, 1, [".DS_Store"])
    assert upload(rig, files) == (0, 5, [])
    assert upload(rig, {"b.txt": "ticket 6", "t.jsonl": rows_of(4, 7)}) == (2, 1, [])
    rig.files.write("in/t.jsonl", rows_of(3))
    scan(rig)
    rig.files.write("in/t.jsonl", rows_of(8))
    rig.files.write("in/b.txt", "ticket 2")
    scan(rig)

    assert sorted(map(ticket, rig.model.calls)) == [1, 2, 3, 4, 5, 6, 7, 8]
    assert (rig.summary.total, rig.summary.completed) == (8, 8)


def test_an_uploaded_folder_gives_the_items_that_a_scan_of_it_gives(rig):
    left_out = {".git/config": "ticket 8", "may/big.pdf.crdownload": "ticket 9"}
    folder = {"may/a.txt": "ticket 1"} | left_out
    for name, text in folder.items():
        rig.files.write(f"in/{name}", text)
    scan(rig)

    assert upload(rig, folder | {"june/a.txt": "ticket 1"}) == (1, 1, list(left_out))
    assert [row.source for row in rig.rows] == ["may/a.txt", "june/a.txt"]


def test_the_old_version_of_an_edited_file_comes_back_for_good_and_for_nothing(rig):
    for text in ("ticket 1", "ticket 2"):
        rig.files.write("in/a.txt", text)
        scan(rig)

    upload(rig, {"a.txt": "ticket 1"})

    assert (scan(rig), len(rig.model.calls)) == (["a.txt", "a.txt"], 2)


def test_an_upload_takes_over_no_item_whose_file_it_cannot_see_and_finishes_no_scan(rig):
    path = rig.files.write("in/a.txt", "ticket 1")
    scan(rig)
    path.unlink()
    rig.session.batches.apply_scan(rig.batch, "cut short", ScanPart())
    rig.session.connection.client.hset(f"ql:b:{rig.batch}:scans", "cut short", 1)

    upload(rig, {"copy.txt": "ticket 1"})

    assert ([row.source for row in rig.rows], rig.summary.enqueuing) == (["a.txt", "copy.txt"], True)


def test_a_name_is_only_a_name_and_a_refused_upload_adds_nothing(rig, monkeypatch):
    own = rig.files.write("in/a.txt", "ticket 1")
    scan(rig, file_as="{team}")
    monkeypatch.setattr(uploads, "MAX_FILE_BYTES", 20)
    monkeypatch.setattr(uploads, "MAX_BYTES", 30)
    many = {f"{n}.txt": "" for n in range(1000)}
    for wrong in (
        {"..": "x"},
        {"a/": "x"},
        {"x" * 256: "x"},
        {"big": "x" * 21},
        {"c": "x" * 20, "d": "x" * 20},
        many,
    ):
        with pytest.raises(UsageError):
            upload(rig, {"good.txt": "ticket 9"} | wrong)

    upload(rig, {str(own): "ticket 2", "..\\up\x00\udc80.txt": "ticket 3", "empty.pdf": ""})

    assert [(row.source, row.status) for row in rig.rows[1:]] == [
        ("a.txt", "completed"),
        ("up\ufffd\ufffd.txt", "completed"),
        ("empty.pdf", "failed"),
    ]
    filed = rig.files.folder / "filed"
    report = exports.export(rig.session, rig.summary, exports.Destination(file_to=filed, move=True)).filing
    assert sorted(path.read_text() for path in filed.glob("*.txt")) == ["ticket 1", "ticket 2", "ticket 3"]
    assert not report.problems


def test_each_download_is_what_export_writes_and_nothing_is_left_on_disk(rig, tmp_path, monkeypatch):
    rig.run(
        None,
        source=REPOSITORY / "examples/invoices/marlowe.pdf",
        extends="invoices",
        settings={"model": "none", "base_url": None, "price": None},
    )
    out, scratch = tmp_path / "out", tmp_path / "scratch"
    written = exports.export(rig.session, rig.summary, exports.Destination(out)).files
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))

    got = {}
    for name in downloads.names(rig.session, rig.batch):
        download = downloads.download(rig.session, rig.batch, name)
        with download.file:
            got[name] = download.file.read()
        assert len(got[name]) == download.size > 0

    assert got.keys() == {path.name for path in written} | {"results.xlsx", "results.parquet", "all.zip"}
    assert set(zipfile.ZipFile(io.BytesIO(got["all.zip"])).namelist()) == {path.name for path in written}
    for name in ("results.csv", "results.jsonl", "summary.json", "bills.csv"):
        assert got[name] == (out / name).read_bytes()
    assert not list(scratch.iterdir())
    for name in ("../out/results.csv", str(out / "results.csv"), ""):
        with pytest.raises(NotFound):
            downloads.download(rig.session, rig.batch, name)


def test_the_archive_holds_the_report_of_the_jobs_code_as_it_is_now(rig):
    code = "def note(export):\n    (export.out / 'note.txt').write_text({!r})"
    rig.run(lambda _: submit({"team": "tech"}), code=code.format(""), reports=["rules:note"])

    for text in ("first", "second"):
        rig.files.write("rules.py", code.format(text))
        with downloads.download(rig.session, rig.batch, "all.zip").file as file:
            assert zipfile.ZipFile(file).read("note.txt").decode() == text
