"""A moved source finds its batch, and a temporarily absent one is not treated as removed."""

import shutil

import pytest

from queueloop.api import questions
from tests.support.model_server import submit


@pytest.fixture
def run(rig):
    """Runs a job without a name for the batch, and returns its rows' sources."""
    rig.model.script = lambda _: submit({"team": "tech"})
    rig.files.job(input="{{ text }}")

    def run(source, job="job.yaml", named=False):
        folder = rig.files.folder
        run.report = rig.enqueue(folder / job, folder / source, settings=rig.scripted, named=named).report
        return [row.source for row in rig.wait()]

    return run


def files(rig, folder, **numbers):
    for name, number in numbers.items():
        rig.files.write(f"{folder}/{name}.txt", f"ticket {number}")
    return rig.files.folder / folder


def test_a_table_that_is_renamed_and_gains_a_column_finds_its_batch(rig, run):
    rig.files.write("old.csv", "text,id\nticket 1,a\nticket 2,b\n")
    run("old.csv")
    first = rig.batch
    questions.correct(rig.session, first, "old.csv:2", {"team": "billing"})
    (rig.files.folder / "old.csv").unlink()
    rig.files.write("new.csv", "text,id,note\nticket 1,a,x\nticket 2,b,y\n")

    for _ in range(2):
        assert (run("new.csv"), rig.batch) == (["new.csv:1", "new.csv:2"], first)
    assert ([row.result["team"] for row in rig.rows], len(rig.model.calls)) == (["tech", "billing"], 2)

    rig.files.write("old.csv", "text,id\nticket 3,c\n")
    assert run("old.csv") == ["old.csv:1"]
    assert rig.batch != first


def test_a_folder_that_moves_with_its_job_finds_its_batch_and_an_edit_counts_once(rig, run):
    files(rig, "a/in", x=1, y=2, z=3)
    shutil.copy(rig.files.folder / "job.yaml", rig.files.folder / "a")
    run("a/in", "a/job.yaml")
    first = rig.batch
    (rig.files.folder / "a").rename(rig.files.folder / "b")
    files(rig, "b/in", z=4)

    assert (run("b/in", "b/job.yaml"), rig.batch) == (["x.txt", "y.txt", "z.txt"], first)
    assert len(rig.model.calls) == 4


def test_a_job_file_that_moves_alone_finds_its_batch(rig, run):
    files(rig, "in", x=1)
    run("in")
    first = rig.batch
    (rig.files.folder / "jobs").mkdir()
    (rig.files.folder / "job.yaml").rename(rig.files.folder / "jobs/job.yaml")

    assert (run("in", "jobs/job.yaml"), rig.batch, len(rig.model.calls)) == (["x.txt"], first, 1)


def test_a_copy_beside_its_original_is_another_batch(rig, run):
    run(files(rig, "a", x=1, y=2))
    first = rig.batch
    run(files(rig, "b", x=1, y=2))

    assert rig.batch != first


def test_the_next_months_folder_is_no_move_of_the_last(rig, run):
    run(january := files(rig, "january", logo=0, bill=1), named=True)
    shutil.rmtree(january)

    assert run(files(rig, "february", logo=0, bill=2), named=True).count("bill.txt") == 2


def test_a_file_edited_while_its_disk_was_away_counts_once(rig, run):
    run(inbox := files(rig, "in", x=1))
    away = inbox.rename(inbox.with_name("away"))
    inbox.mkdir()
    for _ in range(2):
        assert (run("in"), run.report.replaced) == (["x.txt"], [inbox])
    inbox.rmdir()
    away.rename(inbox)
    files(rig, "in", x=2)

    assert (run("in"), run.report.superseded, run.report.replaced) == (["x.txt"], 1, [])


def test_files_that_come_back_together_were_away_and_the_others_removed(rig, run):
    run(inbox := files(rig, "in/nas", x=1, y=2, z=3, zz=5).parent)
    shutil.rmtree(inbox / "nas")
    run("in")
    files(rig, "in/nas", x=1, y=2, z=4)
    assert run("in") == ["nas/x.txt", "nas/y.txt", "nas/z.txt", "nas/zz.txt"]

    files(rig, "in/nas", zz=6)
    assert run("in").count("nas/zz.txt") == 2
