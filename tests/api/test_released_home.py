"""A home that the release 26286b8 wrote, in format 2. `released/make_home.py` says how it was made.

| Batch | Job | As the release left it |
|---|---|---|
| books | invoices | one completed, one completed by an answer that is remembered, one open question |
| inbox | triage | two mails, and an attached invoice as a child |
| asked | research | one answer, and its index |
| half | research | stopped by its ceiling: one row done, one with a journaled reply, one untouched |
"""

import json
import shutil
import tarfile

import openpyxl
import pytest

from queueloop.settings import Settings
from queueloop.tracker.session import open_session
from tests.api.released import make_home
from tests.api.released.make_home import INVOICE, JOBS, NOTICE, RENT, command, question_in
from tests.support.project import wait_until

DIGESTS = {"digest.html", "digest.txt"}  # only a run writes them


@pytest.fixture
def shown(project, provider):
    """Unpacks into `project`. For each batch, the `status` and the `items` that the release showed."""
    with tarfile.open(make_home.ARCHIVE) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Python 3.11.4 and later
        archive.extractall(project.folder)
    provider.script = make_home.script
    project.env |= make_home.environment(provider)
    return json.loads((project.folder / "shown.json").read_text())


def as_far_as(earlier, now):
    """`now`, without the fields that later releases have added."""
    if isinstance(earlier, dict) and isinstance(now, dict):
        return {key: as_far_as(earlier[key], now[key]) for key in earlier if key in now}
    if isinstance(earlier, list) and isinstance(now, list) and len(earlier) == len(now):
        return list(map(as_far_as, earlier, now))
    return now


def assert_kept(earlier, now):
    assert as_far_as(earlier, now) == earlier


def show(project, batch, item):
    return json.loads(project.cli("show", batch, item, "--json").stdout)


def statuses(project):
    return {each["batch"]: each for each in json.loads(project.cli("status", "--json").stdout)}


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def cells_of(workbook):
    return {cell for sheet in openpyxl.load_workbook(workbook) for row in sheet.values for cell in row}


def remove_sources(project):
    for name in make_home.COPIED:
        shutil.rmtree(project.folder / name)
    for path in project.folder.glob("questions.*"):
        path.unlink()


def test_every_result_and_trace_reads_as_the_release_showed_it(project, shown):
    remove_sources(project)

    assert_kept({batch: each["status"] for batch, each in shown.items()}, statuses(project))
    for batch, each in shown.items():
        for item in each["items"]:
            assert_kept(item, show(project, batch, item["id"]))


def test_the_results_and_the_built_in_reports_export(project, shown):
    remove_sources(project)
    old, new = project.folder / "out", project.folder / "new"

    for batch in ("books", "inbox", "asked"):
        project.cli("export", batch, "--out", new / batch)
        assert_kept(project.results(old / batch), project.results(new / batch))
        assert files_in(old / batch) - files_in(new / batch) <= DIGESTS

    for folder, vendor, total in (
        ("books", "Papierhaus Wendelin GmbH", "1,436.39"),
        ("inbox/invoices", "Lumenfold Labs, Inc.", "159.00"),
    ):
        assert vendor in cells_of(new / folder / "documents.xlsx")
        assert total in (new / folder / "report.html").read_text("utf-8")
        assert vendor in (new / folder / "bills.csv").read_text("utf-8")
    assert "dark rye to £22.40" in (new / "asked/report.md").read_text("utf-8")


@pytest.mark.parametrize("batch", ["books", "inbox", "asked"])
def test_the_same_command_again_does_no_item_again(project, provider, shown, batch):
    out = f"out/{batch}"
    before = project.results(out)

    done = project.cli("run", *command(batch, provider), "--out", out)

    assert provider.calls == []
    assert_kept(before, project.results(out))
    assert ("digest.html" in done.stdout) == (batch == "inbox")
    if batch == "asked":  # the others have a test of their own
        assert project.summary(out)["outdated"] == 0


def test_only_what_the_released_invoice_reader_read_is_outdated(project, provider, shown):
    """Triage's fingerprint includes that of its child, the invoices job."""
    for batch in ("books", "inbox"):
        project.cli("enqueue", *command(batch, provider))

    outdated = {batch: each["outdated"] for batch, each in statuses(project).items()}
    assert outdated == dict.fromkeys(JOBS, 0) | {"books": 3, "inbox": 3}


def test_the_open_question_can_be_answered(project, provider, shown):
    remove_sources(project)
    (before,) = [item for item in shown["books"]["items"] if item["status"] == "needs_review"]

    project.cli("answer", "books", before["source"], "1.476,00")  # a spelling that only the job's code reads

    after = show(project, "books", before["id"])
    assert (after["status"], after["result"]["total"], after["outdated"]) == ("completed", "1476.00", False)
    assert after["answers"] == [{"question": before["question"], "answer": "1.476,00"}]
    assert_kept(before["trace"], after["trace"][: len(before["trace"])])
    assert provider.calls == []
    assert project.summary("out/books")["completed"] == 3


def test_what_the_release_has_exported_is_not_handed_over_again(project, provider, shown):
    with open_session(Settings(home=project.home)) as session:  # all that its `export` recorded
        session.batches.set_field("books", "exported", repr(session.batches.state("books").now))
        done = next(item for item in shown["books"]["items"] if item["status"] == "completed")
        project.cli("correct", "books", done["id"], "total=10.00")
        project.cli("export", "books", "--new", "--out", "new")

    assert len((project.folder / "new/bills.csv").read_text().splitlines()) == 1
    assert f"total,{done['result']['total']},10.00" in (project.folder / "new/changes.csv").read_text()


def test_the_memory_applies_to_new_invoices(project, shown):
    later = INVOICE.format(number="A-1002", date="16 February 2026")
    project.write("new/known.txt", later)
    project.write("new/stranger.txt", later.replace("Acorn", "Zephyr").replace("acorn", "zephyr"))
    project.write("new/again.pdf", (project.folder / "invoices/wendelin.pdf").read_bytes())

    project.cli("run", "invoices", "new", "--model", "none", "--out", "out/new")

    again, known, stranger = project.results("out/new")
    assert (known["status"], known["result"]["currency"]) == ("completed", "CAD")
    assert stranger["result"]["currency"] != "CAD"
    assert_kept({"batch": "books", "source": "wendelin.pdf"}, again["result"]["duplicate_of"])


def assert_half_went_on(project, provider, shown):
    done, begun, untouched = shown["half"]["items"]
    assert [(item["status"], item["steps"]) for item in (begun, untouched)] == [
        ("pending", 1),
        ("pending", 0),
    ]

    rows = project.results("out/half")
    assert [(row["id"], row["status"], row["outdated"]) for row in rows] == [
        (item["id"], "completed", False) for item in (done, begun, untouched)
    ]
    assert (rows[0]["result"], rows[0]["cost"]) == (done["result"], done["cost"])
    assert [found["quote"] for found in rows[1]["result"]["findings"]] == [
        quote for _, quote in make_home.FINDINGS[RENT]
    ]
    # A round and a synthesis each. The journaled round would be a third call about the rent.
    assert sorted(map(question_in, provider.calls)) == sorted([RENT, NOTICE] * 2)
    paid = (provider.input_tokens + 2 * provider.output_tokens) / 1e6
    assert project.summary("out/half")["cost"] == pytest.approx(shown["half"]["status"]["cost"] + paid)


def resume_half(project):
    remove_sources(project)
    project.cli("resume", "half", "--max-cost", "1")
    worker = project.start("worker")
    wait_until(lambda: (now := project.status("half"))["stopped_by"] or not now["pending"] + now["running"])
    worker.terminate()
    worker.wait()
    project.cli("export", "half", "--out", "out/half")


def test_the_half_finished_batch_goes_on_by_resume_from_its_stored_job_alone(project, provider, shown):
    resume_half(project)

    assert_half_went_on(project, provider, shown)


def test_the_half_finished_batch_goes_on_by_run(project, provider, shown):
    project.cli("run", *command("half", provider), "--out", "out/half", "--max-cost", "1")

    assert_half_went_on(project, provider, shown)


def test_a_backup_restores_to_a_home_that_reads_the_same_and_goes_on(project, provider, shown):
    blobs = files_in(project.home / "blobs")
    project.cli("backup", "all.backup")
    shutil.rmtree(project.home)

    project.cli("restore", "all.backup")

    assert files_in(project.home / "blobs") == blobs
    assert_kept({batch: each["status"] for batch, each in shown.items()}, statuses(project))
    for batch in ("books", "inbox"):
        item = shown[batch]["items"][0]
        assert_kept(item, show(project, batch, item["id"]))
    resume_half(project)
    assert_half_went_on(project, provider, shown)
