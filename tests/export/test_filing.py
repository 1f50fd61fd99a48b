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
from queueloop.export.filing import FilingReport, OriginalFile, file_documents, undo_filing
from queueloop.export.filing_log import LOG_NAME
from queueloop.export.filing_names import check_template, name_for
from queueloop.runtime.blobs import digest_of

TEMPLATE = "{category}/{issue_date} {vendor} {invoice_number}"
RESULT = {"category": "office", "issue_date": "2026-03-04", "vendor": "Birch", "invoice_number": "7"}
NAME = "office/2026-03-04 Birch 7.pdf"


class Workspace:
    def __init__(self, root):
        self.root, self.inbox, self.folder = root, root / "inbox", root / "books" / "filed"
        self.inbox.mkdir(parents=True)

    def original(self, name="a.pdf", content=None, **values):
        content = content or name.encode()
        (self.inbox / name).write_bytes(content)
        return OriginalFile(
            name, name, digest_of(content), self.inbox / name, RESULT | values, lambda: content
        )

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
def workspace(tmp_path):
    return Workspace(tmp_path)


def test_a_document_is_copied_once_and_undo_leaves_no_trace(workspace):
    original = workspace.original()
    assert workspace.file(original) == FilingReport(1, 0, [])
    assert workspace.file(original) == FilingReport(0, 1, [])
    assert workspace.filed() == {NAME: b"a.pdf"}
    assert workspace.undo() == FilingReport(1, 0, [])
    assert sorted(workspace.root.rglob("*")) == [workspace.inbox, original.path]


def test_a_moved_file_comes_back_with_its_time_and_permissions(workspace):
    original = workspace.original()
    original.path.chmod(0o600)
    os.utime(original.path, (1e9, 1e9))
    assert workspace.file(original, move=True) == FilingReport(1, 0, [])
    assert workspace.file(original, move=True) == FilingReport(0, 1, [])
    workspace.inbox.rmdir()
    workspace.undo()
    assert contents(workspace.root) == {"inbox/a.pdf": b"a.pdf"}
    assert (original.path.stat().st_mtime, original.path.stat().st_mode & 0o777) == (1e9, 0o600)


def test_names_that_differ_only_in_case_or_accent_form_never_collide(workspace):
    (workspace.folder / "office").mkdir(parents=True)
    (workspace.folder / "office/2026-03-04 CAFE\u0301 7.PDF").write_bytes(b"mine")
    workspace.file(workspace.original("a.pdf", vendor="Café"), workspace.original("b.pdf", vendor="café"))
    assert workspace.filed() == {
        "office/2026-03-04 CAFE\u0301 7.PDF": b"mine",
        "office/2026-03-04 Café 7 (2).pdf": b"a.pdf",
        "office/2026-03-04 café 7 (3).pdf": b"b.pdf",
    }
    workspace.undo()
    assert list(workspace.filed().values()) == [b"mine"]


@pytest.mark.parametrize("move", [False, True])
@pytest.mark.parametrize(
    ("values", "name"),
    [
        ({"category": "travel"}, "travel/2026-03-04 Birch 7.pdf"),
        ({"vendor": "BIRCH"}, NAME.replace("irch", "IRCH")),
    ],
)
def test_a_copy_follows_a_correction_with_the_notes_made_in_it(workspace, move, values, name):
    original = workspace.original()
    workspace.file(original, move=move)
    (workspace.folder / NAME).write_bytes(b"with notes")
    assert workspace.file(corrected(original, **values), move=move).filed == 1
    assert workspace.filed() == {name: b"with notes"}
    assert len([path for path in workspace.folder.iterdir() if path.is_dir()]) == 1


def test_an_original_that_has_changed_stays_and_the_version_that_was_read_is_filed(workspace):
    original = workspace.original()
    original.path.write_bytes(b"edited")
    (problem,) = workspace.file(original, move=True).problems
    assert "changed since it was read" in problem
    assert (original.path.read_bytes(), workspace.filed()) == (b"edited", {NAME: b"a.pdf"})


def test_an_original_stays_when_its_copy_has_changed(workspace):
    original = workspace.original()
    workspace.file(original)
    (workspace.folder / NAME).write_bytes(b"damaged")
    assert "has been changed" in workspace.file(original, move=True).problems[0]
    assert original.path.exists()


def test_a_document_without_its_bytes_is_reported_and_the_others_are_filed(workspace):
    lost = replace(workspace.original("lost.pdf"), path=None, read=(workspace.root / "nothing").read_bytes)
    wrong = replace(workspace.original("wrong.pdf"), path=None, read=lambda: b"other bytes")
    report = workspace.file(lost, wrong, workspace.original())
    assert [problem.split()[0] for problem in report.problems] == ["lost.pdf", "wrong.pdf"]
    assert workspace.filed() == {NAME: b"a.pdf"}


def test_a_file_that_already_has_its_place_is_never_removed(workspace):
    original = workspace.original()
    (workspace.folder / "office").mkdir(parents=True)
    original = replace(original, path=original.path.rename(workspace.folder / NAME))
    assert workspace.file(original, move=True) == FilingReport(0, 1, [])
    workspace.undo()
    assert workspace.filed() == {NAME: b"a.pdf"}


def test_a_scan_that_finds_the_filed_copy_does_not_make_it_the_original(workspace):
    original = workspace.original()
    workspace.file(original, move=True)
    assert workspace.file(replace(original, path=workspace.folder / NAME), move=True) == FilingReport(
        0, 1, []
    )
    workspace.undo()
    assert contents(workspace.root) == {"inbox/a.pdf": b"a.pdf"}


def test_two_batches_share_a_copy_until_both_are_undone(workspace):
    first, second = workspace.original("a.pdf", b"same"), workspace.original("b.pdf", b"same")
    workspace.file(first)
    workspace.file(second, batch="april", move=True)
    workspace.undo()
    assert workspace.filed() == {NAME: b"same"}
    workspace.undo("april")
    assert contents(workspace.root) == {"inbox/a.pdf": b"same", "inbox/b.pdf": b"same"}


@pytest.mark.parametrize(
    ("move", "tamper", "cause"),
    [
        (False, lambda home, copy: home.unlink(), "last copy"),
        (False, lambda home, copy: home.write_bytes(b"edited"), "last copy"),
        (False, lambda home, copy: (home.unlink(), home.symlink_to(copy)), "last copy"),
        (False, lambda home, copy: copy.write_bytes(b"with notes"), "has been changed"),
        (True, lambda home, copy: home.write_bytes(b"the next scan"), "another file"),
    ],
)
def test_neither_withdrawal_nor_undo_loses_anything(workspace, move, tamper, cause):
    original = workspace.original()
    workspace.file(original, move=move)
    tamper(original.path, workspace.folder / NAME)
    before = contents(workspace.root)
    assert cause in workspace.file(withdrawn=[original.id]).problems[0]
    assert cause in workspace.undo().problems[0]
    assert contents(workspace.root) == before


@pytest.mark.parametrize("move", [False, True])
def test_a_withdrawn_document_gives_up_its_name(workspace, move):
    workspace.file(workspace.original("a.pdf"), move=move)
    workspace.file(workspace.original("b.pdf"), withdrawn=["a.pdf", "never filed"])
    assert workspace.filed() == {NAME: b"b.pdf"}
    assert contents(workspace.inbox) == {"a.pdf": b"a.pdf", "b.pdf": b"b.pdf"}


def test_undo_says_where_a_moved_file_that_is_gone_came_from(workspace):
    original = workspace.original()
    workspace.file(original, move=True)
    (workspace.folder / NAME).unlink()
    assert str(original.path) in workspace.undo().problems[0]


@pytest.mark.parametrize("archive_is_kept", [True, False])
def test_a_member_s_copy_is_removed_only_while_its_archive_is_there(workspace, archive_is_kept):
    archive = workspace.root / "all.zip"
    archive.write_bytes(b"zip")
    workspace.file(replace(workspace.original(), path=None, archive=archive), move=True)
    assert archive.exists()
    if not archive_is_kept:
        archive.unlink()
    workspace.undo()
    assert (NAME in workspace.filed()) != archive_is_kept


@pytest.mark.parametrize("link", ["office", NAME, LOG_NAME])
def test_no_link_leads_out_of_the_folder(workspace, link):
    outside = workspace.root / "outside"
    outside.mkdir()
    (workspace.folder / link).parent.mkdir(parents=True)
    (workspace.folder / link).symlink_to(outside if link == "office" else outside / "file")
    if link == LOG_NAME:
        with pytest.raises(QueueloopError, match="symbolic link"):
            workspace.file(workspace.original())
    else:
        assert workspace.file(workspace.original()).filed == (link == NAME)
    assert not list(outside.iterdir())


def test_undo_does_not_follow_a_folder_that_became_a_link(workspace):
    workspace.file(workspace.original())
    outside = (workspace.folder / "office").rename(workspace.root / "outside")
    (workspace.folder / "office").symlink_to(outside)
    assert "symbolic link" in workspace.undo().problems[0]
    assert len(contents(outside)) == 1


def test_a_drive_without_hard_links_works(workspace, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)
    original = workspace.original()
    workspace.file(original, move=True)
    workspace.file(corrected(original, vendor="Ash"), move=True)
    assert contents(workspace.root) == {"books/filed/office/2026-03-04 Ash 7.pdf": b"a.pdf"}


def test_a_full_disk_stops_the_filing_and_keeps_the_original(workspace, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "link", refuse)
    with pytest.raises(BatchStop, match="disk is full"):
        workspace.file(workspace.original(), move=True)
    assert contents(workspace.root) == {"inbox/a.pdf": b"a.pdf"}


def test_a_torn_last_line_of_the_log_is_dropped(workspace):
    workspace.file(workspace.original("a.pdf"), move=True)
    with (workspace.folder / LOG_NAME).open("ab") as log:
        log.write(b'{"filing": {"ba')
    workspace.file(workspace.original("b.pdf"), move=True)
    assert workspace.undo() == FilingReport(2, 0, [])


@pytest.mark.parametrize(("line", "cause"), [(json.dumps({"format": 2}), "newer"), ("[", "damaged")])
def test_a_log_that_cannot_be_understood_is_refused(workspace, line, cause):
    workspace.folder.mkdir(parents=True)
    (workspace.folder / LOG_NAME).write_text(line + "\n")
    with pytest.raises(QueueloopError, match=cause):
        workspace.file(workspace.original())


def start_process(work):
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    return process


def test_runs_at_the_same_time_file_nothing_twice(workspace):
    originals = [workspace.original(f"{number}.pdf") for number in range(20)]

    def work():
        assert not workspace.file(*originals, move=True).problems

    for process in [start_process(work) for _ in range(3)]:
        process.join()
        assert process.exitcode == 0
    assert sorted(workspace.filed().values()) == sorted(original.source.encode() for original in originals)


def is_killed_at(point, work):
    """Runs `work` in a process that gets SIGKILL at its Nth change to the disk."""

    def run_until_killed():
        points, fsync = count(), os.fsync

        def pass_point(event, _):
            changes = ("os.link", "os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.utime", "fsync")
            if event in changes and next(points) == point:
                os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(pass_point)
        os.fsync = lambda descriptor: (sys.audit("fsync"), fsync(descriptor))
        work()

    process = start_process(run_until_killed)
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0


@pytest.mark.parametrize("then", ["again", "undo"])
@pytest.mark.parametrize("move", [False, True])
@pytest.mark.parametrize("action", ["file", "correct", "undo"])
def test_a_kill_at_any_point_loses_nothing_and_doubles_nothing(tmp_path, action, move, then):
    for point in count():
        workspace = Workspace(tmp_path / "workspace")
        originals = [workspace.original("a.pdf"), workspace.original("b.pdf")]
        untouched = contents(workspace.root)
        if action != "file":
            workspace.file(*originals, move=move)
            originals = [corrected(original, category="travel") for original in originals]

        def file(workspace=workspace, originals=originals):
            return workspace.file(*originals, move=move)

        killed = is_killed_at(point, workspace.undo if action == "undo" else file)
        assert {b"a.pdf", b"b.pdf"} <= set(contents(workspace.root).values())
        if then == "again" and action != "undo":
            assert not file().problems
            stem = f"{originals[0].result['category']}/2026-03-04 Birch 7"
            assert workspace.filed() == {f"{stem}.pdf": b"a.pdf", f"{stem} (2).pdf": b"b.pdf"}
            assert len(contents(workspace.inbox)) == (0 if move else 2)
        elif then == "again":
            assert not file().problems
            assert sorted(workspace.filed().values()) == [b"a.pdf", b"b.pdf"]
        assert not workspace.undo().problems
        assert contents(workspace.root) == untouched
        assert not list(workspace.folder.glob("*"))
        shutil.rmtree(workspace.root)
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
