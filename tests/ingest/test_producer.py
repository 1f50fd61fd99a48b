"""Item identity across scans: what is paid for again, followed, or superseded."""

import pytest

from queueloop.ingest.entries import Entry
from queueloop.ingest.producer import Producer
from queueloop.jobs.job import Job
from tests.support.model_server import submit
from tests.support.project import JOB, ticket


@pytest.fixture
def scan(rig):
    """Runs the batch, and returns its sources and the tickets that this run paid for."""

    def run(source="in"):
        before = len(rig.model.calls)
        rows = rig.run(lambda _: submit({"team": "tech"}), source=rig.files.folder / source)
        return [row.source for row in rows], sorted(map(ticket, rig.model.calls[before:]))

    return run


def test_added_rows_are_paid_for_alone_and_the_inputs_order_is_kept(rig, scan):
    rig.files.tickets([1, 2], "in/t.jsonl")
    assert scan() == (["t.jsonl:1", "t.jsonl:2"], [1, 2])

    rig.files.tickets([0, 2, 2, 2, 1], "in/t.jsonl")

    assert scan() == ([f"t.jsonl:{n}" for n in range(1, 6)], [0])
    assert [row.input["text"][-1] for row in rig.rows] == list("02221")


def test_an_edited_row_is_superseded_and_comes_back_for_nothing(rig, scan):
    for tickets, paid in [([1, 2], [1, 2]), ([1, 3], [3]), ([1, 2], [])]:
        rig.files.tickets(tickets, "in/t.jsonl")
        assert scan() == (["t.jsonl:1", "t.jsonl:2"], paid)
        assert rig.summary.completed == 2


def test_a_table_that_cannot_be_read_now_keeps_its_rows(rig, scan):
    rig.files.tickets([1], "in/t.jsonl")
    scan()
    rig.files.write("in/t.jsonl", "")
    assert scan() == (["t.jsonl", "t.jsonl:1"], [])

    rig.files.tickets([1], "in/t.jsonl")
    assert scan() == (["t.jsonl:1"], [])


def test_moved_files_are_followed_edited_ones_superseded_and_removed_ones_kept(rig, scan):
    for number, name in enumerate("abc"):
        rig.files.write(f"in/{name}.txt", f"ticket {number}")
    scan()
    folder = rig.files.folder / "in"
    (folder / "a.txt").rename(folder / "moved.txt")
    rig.files.write("in/b.txt", "ticket 7")
    (folder / "c.txt").unlink()

    assert scan() == (["b.txt", "c.txt", "moved.txt"], [7])


def test_a_new_file_under_the_name_of_a_removed_one_is_no_edit(rig, scan):
    first = rig.files.write("in/scan001.txt", "ticket 1")
    scan()
    first.unlink()
    scan()
    rig.files.write("in/scan001.txt", "ticket 2")

    assert scan() == (["scan001.txt", "scan001.txt"], [2])


def test_a_copy_is_an_item_of_its_own(rig, scan):
    rig.files.write("in/a.txt", "ticket 1")
    scan()
    rig.files.write("in/b.txt", "ticket 1")

    assert scan() == (["a.txt", "b.txt"], [])


def test_another_folder_with_the_same_names_supersedes_nothing(rig, scan):
    for month, number, wanted in [("january", 1, [1, 5]), ("february", 2, [2])]:
        rig.files.write(f"{month}/scan.txt", f"ticket {number}")
        rig.files.tickets([5], f"{month}/t.jsonl")
        sources, paid = scan(month)
        assert paid == wanted

    assert sources == ["scan.txt", "t.jsonl:1"] * 2


def test_a_table_emptied_to_its_header_has_no_rows(rig, scan):
    rig.files.write("in/t.csv", "text,id\nticket 1,a\n")
    scan()
    rig.files.write("in/t.csv", "text,id\n")

    assert scan() == ([], [])


def test_two_producers_at_once_keep_their_items_apart(rig, scan):
    rig.files.tickets([0], "in/t.jsonl")
    scan()
    paths = [rig.files.write(name, "") for name in ("a.jsonl", "b.jsonl")]

    def enqueue(path, meanwhile=lambda: None):
        def entries():
            meanwhile()
            yield Entry(f"{path.name}:1", path, 1, row={"text": "ticket 1"})

        blobs = rig.session.blobs(rig.batch)
        Producer(rig.session.batches, blobs, rig.batch, [path], restore=False, job=Job(**JOB)).enqueue(
            entries()
        )

    enqueue(paths[0], meanwhile=lambda: enqueue(paths[1]))
    enqueue(paths[0])

    assert [row.source for row in rig.wait()] == ["t.jsonl:1", "b.jsonl:1", "a.jsonl:1"]


def test_a_renamed_table_costs_nothing(rig, scan):
    rig.files.tickets([1, 1, 2], "in/old.jsonl")
    scan()
    (rig.files.folder / "in/old.jsonl").rename(rig.files.folder / "in/new.jsonl")

    assert scan() == (["new.jsonl:1", "new.jsonl:2", "new.jsonl:3"], [])


def test_a_bad_file_or_row_is_one_failed_item_that_costs_nothing(rig, scan):
    rig.files.write("in/broken.pdf", b"%PDF-1.7\nnonsense")
    rig.files.write("in/empty.pdf", b"")
    rig.files.write("in/program", b"\x7fELF\x02\x01\x01" + bytes(200))
    rig.files.write("in/t.jsonl", '{"text": "ticket 1"}\n{"text": \n{"text": "ticket 3"}\n')

    assert scan()[1] == [1, 3]
    assert [(row.source, row.error.kind, row.cost) for row in rig.rows if row.error] == [
        ("broken.pdf", "unreadable", 0),
        ("empty.pdf", "unreadable", 0),
        ("program", "unsupported", 0),
        ("t.jsonl:2", "unreadable", 0),
    ]


def test_a_text_file_reaches_the_model_as_it_was_typed(rig, scan):
    text = "ticket 1\n\n    indented  twice\n\ttabbed"
    rig.files.write("in/a.txt", text)
    scan()

    assert text in rig.model.calls[0].text
