"""An export replaces only what queueloop wrote."""

import os
import shutil
import stat
import time
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.api import exports, manage
from queueloop.api.books import ExportRequest
from queueloop.api.exports import Destination
from queueloop.api.handover import export_on_request
from queueloop.builtin.books.webpage import page
from queueloop.builtin.books.workbook import workbook
from queueloop.builtin.books.xero import bills
from queueloop.builtin.research.markdown_report import markdown
from queueloop.core.atomic import ProtectedFile, replacing
from queueloop.core.progress import Watcher
from queueloop.core.results import Export, Row, Summary
from queueloop.errors import UsageError
from queueloop.export.digest_sender import DigestSender
from queueloop.export.manifest import MANIFEST_NAME
from queueloop.export.overwrite_guard import OutputFolder
from queueloop.export.result_files import write_results
from queueloop.ingest.sources.folders import FolderWalker
from tests.builtin.books.harness import export_of
from tests.support.model_server import submit
from tests.support.rig import Rig

SUMMARY = Summary("b", 1, 1, 0, 0, 0, 0, 0.5, 10, None, None, 0, False)
ROW = Row("i", "t.csv:1", "completed", {"vendor": "Birch"}, input={"text": "a;=1\n- b"})


def answer_tech(call):
    return submit({"team": "tech"})


def export(rig, out, *, only_new=False):
    return export_on_request(rig.session, rig.batch, Destination(out), ExportRequest(only_new), Watcher())


def write(path, content=b"ours"):
    with OutputFolder(path.parent, "b").guarding(), replacing(path) as file:
        file.write(content)


def walked(folder):
    return [found.source for found in FolderWalker([folder], [])]


def export_without_manifest(out):
    whole = Export(out, SUMMARY, {}, lambda: iter([ROW]), export_of(out, [ROW]).books)
    paths = [
        *write_results(whole, ["xlsx"]),
        *(report(whole) for report in (workbook, page, bills, markdown)),
    ]
    for name in ("own.txt", "digest.html", "digest.txt"):
        paths.append(out / name)
        paths[-1].write_text("news")
    return paths


def test_a_run_that_would_replace_its_source_is_refused_before_any_call(project, provider):
    book = openpyxl.Workbook()
    book.active.append(["text"])
    book.active.append(["ticket 1"])
    book.save(source := project.folder / "results.xlsx")
    before = source.read_bytes()
    project.job()

    done = project.run(provider, "--out", ".", "--digest-to", "results.xlsx", source="results.xlsx", expect=2)
    assert "also a source" in done.stderr
    done = project.run(provider, "--out", ".", source="results.xlsx", expect=2)

    assert "results.xlsx is a source" in done.stderr
    assert (source.read_bytes(), provider.calls) == (before, [])


@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(st.lists(st.sampled_from(["export", "edit", "remove", "move", "crash"]), max_size=8))
def test_whatever_happens_a_file_is_replaced_exactly_when_it_is_ours(tmp_path_factory, steps):
    path, is_users = tmp_path_factory.mktemp("out") / "0" / "results.csv", False
    path.parent.mkdir()
    for number, step in enumerate([*steps, "export"], 1):
        if step == "export":
            with suppress(ProtectedFile):
                write(path, b"ours %d" % number)
            assert path.read_bytes() == (b"mine" if is_users else b"ours %d" % number)
        elif step == "move":
            path = path.parent.rename(path.parent.with_name(str(number))) / path.name
        elif (
            step == "crash"
        ):  # between the manifest's line and the rename, and in the middle of the next line
            (draft := path.with_name("draft")).write_bytes(b"never arrived")
            with suppress(ProtectedFile), (folder := OutputFolder(path.parent, "b")).guarding():
                folder.before_rename(draft, path)
            with (path.parent / MANIFEST_NAME).open("a") as manifest:
                manifest.write('{"path": "resu')
        elif is_users := step == "edit":
            path.write_bytes(b"mine")
        else:
            path.unlink(missing_ok=True)


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_permissions(tmp_path, mode):
    write(path := tmp_path / "results.csv")
    path.chmod(mode)
    write(path, b"new")
    assert (stat.S_IMODE(path.stat().st_mode), path.read_bytes()) == (mode, b"new")


def test_a_link_stays_a_link(tmp_path):
    (link := tmp_path / "results.csv").symlink_to("absent")
    with pytest.raises(ProtectedFile, match="is a link"):
        write(link)
    assert link.is_symlink()


def test_an_edited_export_refuses_a_command_and_a_refresh_writes_the_rest(rig, tmp_path):
    rig.run(answer_tech)
    exports.remember_destination(rig.session, rig.batch, Destination(out := tmp_path / "out"))
    export(rig, out)
    (out / "results.csv").write_text("my notes")
    rig.run(answer_tech, rows=2)

    with pytest.raises(UsageError, match=r"results\.csv has been changed"):
        export(rig, out, only_new=True)
    with pytest.raises(UsageError, match=r"results\.csv has been changed"):
        exports.check_refresh(rig.session, rig.batch)
    exports.refresh(rig.session, rig.batch)

    assert ((out / "results.csv").read_text(), len(rig.files.results())) == ("my notes", 2)
    (out / "results.csv").rename(out / "notes.csv")
    export(rig, out, only_new=True)
    assert [row["source"] for row in rig.files.results()] == ["rows.jsonl:2"]


def test_another_batchs_export_is_replaced_only_on_request_and_if_it_can_be_made_again(rig, tmp_path):
    rig.run(answer_tech)
    exports.remember_destination(rig.session, rig.batch, Destination(out := tmp_path / "out"))
    export(rig, out)
    other = Rig(rig.session, tmp_path / "other", rig.model)
    other.run(answer_tech, source=out / "results.jsonl")
    with pytest.raises(UsageError, match="is a source"):
        export(other, out)
    manage.delete(rig.session, other.batch)

    other.run(answer_tech)
    export(other, out)
    exports.refresh(rig.session, rig.batch)
    assert rig.files.summary()["batch"] == other.batch

    manage.delete(rig.session, other.batch)
    with pytest.raises(UsageError, match="only copy"):
        export(rig, out)


@pytest.mark.parametrize(
    "change",
    [
        lambda path: path.write_text("report"),
        lambda path: path.unlink(),
        lambda path: shutil.copy(__file__, path),
        lambda path: shutil.rmtree(path.parent),
        lambda path: openpyxl.Workbook().save(path),
    ],
)
def test_a_jobs_own_report_cannot_change_a_file_of_the_users(tmp_path, change):
    (tmp_path / "sub").mkdir()
    (mine := tmp_path / "sub" / "mine").write_text("mine")
    with pytest.raises(ProtectedFile), OutputFolder(tmp_path, "b").guarding():
        change(mine)
    assert mine.read_text() == "mine"


def test_a_jobs_own_report_is_refreshed_until_it_is_edited(rig, tmp_path):
    rig.files.write("counting.py", "def n(e):\n    (e.out / 'n.txt').write_text(str(e.summary.total))")
    for rows in (1, 2):
        rig.run(answer_tech, rows, reports=["counting:n"])
        export(rig, out := tmp_path / "out")
        assert (out / "n.txt").read_text() == str(rows)
    (out / "n.txt").write_text("mine")

    with pytest.raises(UsageError, match=r"n\.txt has been changed"):
        export(rig, out)
    assert (out / "n.txt").read_text() == "mine"


def test_an_old_part_of_the_bills_is_removed_only_if_it_is_ours(tmp_path):
    (tmp_path / "bills-part-1.csv").write_text("mine")
    write(tmp_path / "bills-part-2.csv")
    with OutputFolder(tmp_path, "b").guarding():
        bills(export_of(tmp_path, []))
    assert [path.name for path in tmp_path.glob("bills-*")] == ["bills-part-1.csv"]


def test_a_digest_replaces_an_earlier_one_but_no_other_file(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    digest_sender = DigestSender("b", tmp_path / "out", [notes, earlier := tmp_path / "desk" / "news.txt"])
    digest_sender.report_failure("First.")
    for manifest in tmp_path.rglob(MANIFEST_NAME):
        manifest.unlink()

    (problem,) = digest_sender.report_failure("Second.").problems

    assert "notes.txt is not a file that queueloop wrote" in problem and notes.read_text() == "mine"
    assert "Second." in earlier.read_text()


def test_an_export_is_no_item_until_the_user_makes_it_their_own(tmp_path):
    write(tmp_path / "results.csv")
    with OutputFolder(tmp_path / "old", "b").guarding(), replacing(tmp_path / "old/child/bills.csv") as file:
        file.write(b"ours")
    (tmp_path / "latest.csv").symlink_to("results.csv")
    (tmp_path / "old" / "scan.pdf").touch()
    assert walked(tmp_path) == ["old/scan.pdf"]

    (tmp_path / "results.csv").write_text("mine")
    assert walked(tmp_path) == ["latest.csv", "old/scan.pdf", "results.csv"]


def test_an_export_without_a_manifest_is_recognised_also_as_a_copy(tmp_path):
    paths = export_without_manifest(tmp_path / "out")
    (tmp_path / "copy").mkdir()
    copies = [shutil.copyfile(path, tmp_path / "copy" / path.name) for path in sorted(paths, reverse=True)]
    assert walked(tmp_path) == ["copy/own.txt", "out/own.txt"]

    for path in (*paths, *copies):
        write(path)
        assert path.read_bytes() == b"ours"


def test_an_edit_to_an_export_without_a_manifest_is_seen(tmp_path):
    paths = export_without_manifest(tmp_path)
    table, sheet, own = (tmp_path / name for name in ("results.csv", "results.xlsx", "own.txt"))
    table.write_bytes(table.read_bytes().replace(b"Birch", b"Beech"))
    openpyxl.load_workbook(sheet).save(sheet)
    for path in (table, own):
        os.utime(path, (time.time() + 100,) * 2)

    with pytest.raises(ProtectedFile) as refusal:
        OutputFolder(tmp_path, "b").check(paths)
    assert refusal.value.reasons.keys() == {table, sheet, own}
    assert "has been changed" in refusal.value.reasons[table]
