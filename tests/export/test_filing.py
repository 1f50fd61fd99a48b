import errno
import json
import multiprocessing
import os
import shutil
import signal
import sys
from dataclasses import replace
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.errors import BatchStop, QueueloopError, UsageError
from queueloop.export.filing import FilingReport, Original, check_template, file_documents, undo_filing
from queueloop.export.filing_log import LOG_NAME
from queueloop.export.filing_names import name_for
from queueloop.runtime.blobs import digest_of

TEMPLATE = "{category}/{issue_date} {vendor} {invoice_number}"
RESULT = {"category": "office", "issue_date": "2026-03-04", "vendor": "Birch", "invoice_number": "7"}
NAME = "office/2026-03-04 Birch 7.pdf"


class Desk:
    def __init__(self, root):
        self.root, self.inbox, self.folder = root, root / "inbox", root / "books" / "filed"
        self.inbox.mkdir(parents=True)

    def original(self, name="a.pdf", content=None, **values):
        content = content or name.encode()
        (self.inbox / name).write_bytes(content)
        return Original(name, name, digest_of(content), self.inbox / name, RESULT | values, lambda: content)

    def file(self, *originals, batch="march", move=False, withdrawn=()):
        return file_documents(batch, originals, self.folder, TEMPLATE, move=move, withdrawn=withdrawn)

    def undo(self, batch="march"):
        return undo_filing(batch, self.folder)

    def filed(self):
        return contents(self.folder)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != LOG_NAME)
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def corrected(original, **values):
    return replace(original, result={**original.result, **values})


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def test_a_document_is_copied_once_and_undo_leaves_no_trace(desk):
    original = desk.original()
    assert desk.file(original) == FilingReport(1, 0, [])
    assert desk.file(original) == FilingReport(0, 1, [])
    assert desk.filed() == {NAME: b"a.pdf"}
    assert desk.undo() == FilingReport(1, 0, [])
    assert sorted(desk.root.rglob("*")) == [desk.inbox, original.path]


def test_a_moved_file_comes_back_with_its_time_and_permissions(desk):
    original = desk.original()
    original.path.chmod(0o600)
    os.utime(original.path, (1e9, 1e9))
    assert desk.file(original, move=True) == FilingReport(1, 0, [])
    assert desk.file(original, move=True) == FilingReport(0, 1, [])
    desk.inbox.rmdir()
    desk.undo()
    assert contents(desk.root) == {"inbox/a.pdf": b"a.pdf"}
    assert (original.path.stat().st_mtime, original.path.stat().st_mode & 0o777) == (1e9, 0o600)


def test_names_that_differ_only_in_case_or_accent_form_never_collide(desk):
    (desk.folder / "office").mkdir(parents=True)
    (desk.folder / "office/2026-03-04 CAFE\u0301 7.PDF").write_bytes(b"mine")
    desk.file(desk.original("a.pdf", vendor="Café"), desk.original("b.pdf", vendor="café"))
    assert desk.filed() == {
        "office/2026-03-04 CAFE\u0301 7.PDF": b"mine",
        "office/2026-03-04 Café 7 (2).pdf": b"a.pdf",
        "office/2026-03-04 café 7 (3).pdf": b"b.pdf",
    }
    desk.undo()
    assert list(desk.filed().values()) == [b"mine"]


@pytest.mark.parametrize("move", [False, True])
@pytest.mark.parametrize(
    ("values", "name"),
    [
        ({"category": "travel"}, "travel/2026-03-04 Birch 7.pdf"),
        ({"vendor": "BIRCH"}, NAME.replace("irch", "IRCH")),
    ],
)
def test_a_copy_follows_a_correction_with_the_notes_made_in_it(desk, move, values, name):
    original = desk.original()
    desk.file(original, move=move)
    (desk.folder / NAME).write_bytes(b"with notes")
    assert desk.file(corrected(original, **values), move=move).filed == 1
    assert desk.filed() == {name: b"with notes"}
    assert len([path for path in desk.folder.iterdir() if path.is_dir()]) == 1


def test_an_original_that_has_changed_stays_and_the_version_that_was_read_is_filed(desk):
    original = desk.original()
    original.path.write_bytes(b"edited")
    (problem,) = desk.file(original, move=True).problems
    assert "changed since it was read" in problem
    assert (original.path.read_bytes(), desk.filed()) == (b"edited", {NAME: b"a.pdf"})


def test_an_original_stays_when_its_copy_has_changed(desk):
    original = desk.original()
    desk.file(original)
    (desk.folder / NAME).write_bytes(b"damaged")
    assert "has been changed" in desk.file(original, move=True).problems[0]
    assert original.path.exists()


def test_a_document_without_its_bytes_is_reported_and_the_others_are_filed(desk):
    lost = replace(desk.original("lost.pdf"), path=None, read=(desk.root / "nothing").read_bytes)
    wrong = replace(desk.original("wrong.pdf"), path=None, read=lambda: b"other bytes")
    report = desk.file(lost, wrong, desk.original())
    assert [problem.split()[0] for problem in report.problems] == ["lost.pdf", "wrong.pdf"]
    assert desk.filed() == {NAME: b"a.pdf"}


def test_a_file_that_already_has_its_place_is_never_removed(desk):
    original = desk.original()
    (desk.folder / "office").mkdir(parents=True)
    original = replace(original, path=original.path.rename(desk.folder / NAME))
    assert desk.file(original, move=True) == FilingReport(0, 1, [])
    desk.undo()
    assert desk.filed() == {NAME: b"a.pdf"}


def test_a_scan_that_finds_the_filed_copy_does_not_make_it_the_original(desk):
    original = desk.original()
    desk.file(original, move=True)
    assert desk.file(replace(original, path=desk.folder / NAME), move=True) == FilingReport(0, 1, [])
    desk.undo()
    assert contents(desk.root) == {"inbox/a.pdf": b"a.pdf"}


def test_two_batches_share_a_copy_until_both_are_undone(desk):
    first, second = desk.original("a.pdf", b"same"), desk.original("b.pdf", b"same")
    desk.file(first)
    desk.file(second, batch="april", move=True)
    desk.undo()
    assert desk.filed() == {NAME: b"same"}
    desk.undo("april")
    assert contents(desk.root) == {"inbox/a.pdf": b"same", "inbox/b.pdf": b"same"}


@pytest.mark.parametrize(
    ("move", "meddle", "cause"),
    [
        (False, lambda home, copy: home.unlink(), "last copy"),
        (False, lambda home, copy: home.write_bytes(b"edited"), "last copy"),
        (False, lambda home, copy: (home.unlink(), home.symlink_to(copy)), "last copy"),
        (False, lambda home, copy: copy.write_bytes(b"with notes"), "has been changed"),
        (True, lambda home, copy: home.write_bytes(b"the next scan"), "another file"),
    ],
)
def test_neither_withdrawal_nor_undo_loses_anything(desk, move, meddle, cause):
    original = desk.original()
    desk.file(original, move=move)
    meddle(original.path, desk.folder / NAME)
    before = contents(desk.root)
    assert cause in desk.file(withdrawn=[original.id]).problems[0]
    assert cause in desk.undo().problems[0]
    assert contents(desk.root) == before


@pytest.mark.parametrize("move", [False, True])
def test_a_withdrawn_document_gives_up_its_name(desk, move):
    desk.file(desk.original("a.pdf"), move=move)
    desk.file(desk.original("b.pdf"), withdrawn=["a.pdf", "never filed"])
    assert desk.filed() == {NAME: b"b.pdf"}
    assert contents(desk.inbox) == {"a.pdf": b"a.pdf", "b.pdf": b"b.pdf"}


def test_undo_says_where_a_moved_file_that_is_gone_came_from(desk):
    original = desk.original()
    desk.file(original, move=True)
    (desk.folder / NAME).unlink()
    assert str(original.path) in desk.undo().problems[0]


@pytest.mark.parametrize("archive_is_kept", [True, False])
def test_a_member_s_copy_is_removed_only_while_its_archive_is_there(desk, archive_is_kept):
    archive = desk.root / "all.zip"
    archive.write_bytes(b"zip")
    desk.file(replace(desk.original(), path=None, archive=archive), move=True)
    assert archive.exists()
    if not archive_is_kept:
        archive.unlink()
    desk.undo()
    assert (NAME in desk.filed()) != archive_is_kept


@pytest.mark.parametrize("link", ["office", NAME, LOG_NAME])
def test_no_link_leads_out_of_the_folder(desk, link):
    outside = desk.root / "outside"
    outside.mkdir()
    (desk.folder / link).parent.mkdir(parents=True)
    (desk.folder / link).symlink_to(outside if link == "office" else outside / "file")
    if link == LOG_NAME:
        with pytest.raises(QueueloopError, match="symbolic link"):
            desk.file(desk.original())
    else:
        assert desk.file(desk.original()).filed == (link == NAME)
    assert not list(outside.iterdir())


def test_undo_does_not_follow_a_folder_that_became_a_link(desk):
    desk.file(desk.original())
    outside = (desk.folder / "office").rename(desk.root / "outside")
    (desk.folder / "office").symlink_to(outside)
    assert "symbolic link" in desk.undo().problems[0]
    assert len(contents(outside)) == 1


def test_a_drive_without_hard_links_works(desk, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)
    original = desk.original()
    desk.file(original, move=True)
    desk.file(corrected(original, vendor="Ash"), move=True)
    assert contents(desk.root) == {"books/filed/office/2026-03-04 Ash 7.pdf": b"a.pdf"}


def test_a_full_disk_stops_the_filing_and_keeps_the_original(desk, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "link", refuse)
    with pytest.raises(BatchStop, match="disk is full"):
        desk.file(desk.original(), move=True)
    assert contents(desk.root) == {"inbox/a.pdf": b"a.pdf"}


def test_a_torn_last_line_of_the_log_is_dropped(desk):
    desk.file(desk.original("a.pdf"), move=True)
    with (desk.folder / LOG_NAME).open("ab") as log:
        log.write(b'{"filing": {"ba')
    desk.file(desk.original("b.pdf"), move=True)
    assert desk.undo() == FilingReport(2, 0, [])


@pytest.mark.parametrize(("line", "cause"), [(json.dumps({"format": 2}), "newer"), ("[", "damaged")])
def test_a_log_that_cannot_be_understood_is_refused(desk, line, cause):
    desk.folder.mkdir(parents=True)
    (desk.folder / LOG_NAME).write_text(line + "\n")
    with pytest.raises(QueueloopError, match=cause):
        desk.file(desk.original())


def started(work):
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    return process


def test_runs_at_the_same_time_file_nothing_twice(desk):
    originals = [desk.original(f"{number}.pdf") for number in range(20)]

    def work():
        assert not desk.file(*originals, move=True).problems

    for process in [started(work) for _ in range(3)]:
        process.join()
        assert process.exitcode == 0
    assert sorted(desk.filed().values()) == sorted(original.source.encode() for original in originals)


def is_killed_at(point, work):
    """Runs `work` in a process that gets SIGKILL at its Nth change to the disk."""

    def doomed():
        points, fsync = count(), os.fsync

        def pass_point(event, _):
            changes = ("os.link", "os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.utime", "fsync")
            if event in changes and next(points) == point:
                os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(pass_point)
        os.fsync = lambda descriptor: (sys.audit("fsync"), fsync(descriptor))
        work()

    process = started(doomed)
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0


@pytest.mark.parametrize("then", ["again", "undo"])
@pytest.mark.parametrize("move", [False, True])
@pytest.mark.parametrize("action", ["file", "correct", "undo"])
def test_a_kill_at_any_point_loses_nothing_and_doubles_nothing(tmp_path, action, move, then):
    for point in count():
        desk = Desk(tmp_path / "desk")
        originals = [desk.original("a.pdf"), desk.original("b.pdf")]
        untouched = contents(desk.root)
        if action != "file":
            desk.file(*originals, move=move)
            originals = [corrected(original, category="travel") for original in originals]

        def file(desk=desk, originals=originals):
            return desk.file(*originals, move=move)

        killed = is_killed_at(point, desk.undo if action == "undo" else file)
        assert {b"a.pdf", b"b.pdf"} <= set(contents(desk.root).values())
        if then == "again" and action != "undo":
            assert not file().problems
            stem = f"{originals[0].result['category']}/2026-03-04 Birch 7"
            assert desk.filed() == {f"{stem}.pdf": b"a.pdf", f"{stem} (2).pdf": b"b.pdf"}
            assert len(contents(desk.inbox)) == (0 if move else 2)
        elif then == "again":
            assert not file().problems
            assert sorted(desk.filed().values()) == [b"a.pdf", b"b.pdf"]
        assert not desk.undo().problems
        assert contents(desk.root) == untouched
        assert not list(desk.folder.glob("*"))
        shutil.rmtree(desk.root)
        if not killed:
            break
    assert point > 10


@pytest.mark.parametrize(
    ("template", "values", "name"),
    [
        (TEMPLATE, {"issue_date": None}, "office/Birch 7"),
        (TEMPLATE, {"category": "", "invoice_number": None}, "no category/2026-03-04 Birch"),
        (TEMPLATE, dict.fromkeys(RESULT), "no category/scan 1"),
        (
            "{issue_date} - {vendor} - {category} ({invoice_number})",
            {"vendor": None},
            "2026-03-04 - office (7)",
        ),
        ("{vendor} ({invoice_number})", {"invoice_number": None}, "Birch"),
        ("{issue_date:%Y/%m}/{vendor}", {}, "2026/03/Birch"),
        ("{issue_date:%Y-%m}/{vendor}", {"issue_date": None}, "no issue date/Birch"),
        ("{category}/{vendor}", {"category": "..", "vendor": "../../etc/x"}, "no category/-..-etc-x"),
        ("{category}/{vendor}", {"category": "NUL", "vendor": "com1.txt"}, "NUL_/com1_.txt"),
        ("{vendor}", {"vendor": "A\0\u202efdp\nB Inc."}, "Afdp B Inc"),
        ("{vendor} {invoice_number}", {"vendor": "é" * 500}, "é" * 40 + " 7"),
    ],
)
def test_names_read_well(template, values, name):
    check_template(template, RESULT)
    assert name_for(template, RESULT | values, "inbox/scan 1.PDF") == (name, ".PDF")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.text(st.sampled_from("./\\\0 -\u202e\udc80é") | st.characters()), min_size=5, max_size=5))
def test_no_value_changes_the_shape_of_the_path(texts):
    parts = "".join(name_for(TEMPLATE, dict(zip(RESULT, texts, strict=False)), texts[4])).split("/")
    assert len(parts) == 2
    for part in parts:
        assert part.isprintable() and part == part.strip(" .") and 0 < len(part.encode()) < 240
        assert not set(part) & set('\\:*?"<>|')


@pytest.mark.parametrize(
    "template",
    [
        "",
        "{nope}",
        "{}",
        "{0}",
        "{vendor.x}",
        "{vendor[0]}",
        "{vendor!r}",
        "{vendor:>999}",
        "{vendor",
        "a:{vendor}",
        "/{vendor}",
        "../{vendor}",
        "{vendor}/",
        "{issue_date:%Y/../%m}",
        "{issue_date:%n}",
        "\0{vendor}",
    ],
)
def test_a_bad_template_is_refused(template):
    with pytest.raises(UsageError, match="file_as"):
        check_template(template, RESULT)
