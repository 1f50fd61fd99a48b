"""Deleting single items, by name and by age."""

import json
import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import pytest
from click.testing import CliRunner

from queueloop.api import deleting, expiry
from queueloop.api.adding import NewItem, add_items
from queueloop.api.exports import refresh
from queueloop.api.retention import finish_erasing
from queueloop.api.waiting import wait_for_item
from queueloop.cli.main import cli
from queueloop.errors import Conflict, NotFound, UsageError
from queueloop.export.destinations import Destination, remember_destination
from queueloop.tracker.erasure import Erasure
from tests.api.test_retention import REMEMBERS
from tests.support.homes import claim, files_with, fill, opened, work
from tests.support.model_server import submit
from tests.support.project import wait_until


def tech(_):
    return submit({"team": "tech"})


def texts(*values, **more):
    return [{"text": value} | more for value in values]


def expire(rig):
    """Only this test's batch has items, since the rig deletes each at its end."""
    settings = rig.session.settings.overridden({"delete_after_days": 1e-9})
    expiry.delete_expired(replace(rig.session, settings=settings))


def test_no_file_holds_a_deleted_row_or_file_and_no_scan_brings_them_back(rig):
    old, gone, kept = (secrets.token_hex(8) for _ in range(3))
    home, out = rig.session.settings.home, rig.files.folder / "out"

    def scan(*rows):
        rig.files.write("in/rows.jsonl", "\n".join(map(json.dumps, rows)))
        report = rig.start(
            lambda call: submit({"team": "tech"}, thought=json.dumps(call.body)[-600:]),
            source=rig.files.folder / "in",
            code=REMEMBERS,
            checks=["rules:check"],
        ).report
        rig.wait()
        return report

    rig.files.write("in/note.txt", gone)
    scan({"n": "7", "text": old})
    scan({"n": "6", "text": kept}, {"n": "7", "text": gone})
    remember_destination(rig.session, rig.batch, Destination(out))
    refresh(rig.session, rig.batch)
    before = rig.summary
    assert files_with(home, old.encode())
    assert files_with(out, gone.encode())

    assert deleting.delete_items(rig.session, rig.batch, ["rows.jsonl:2", "note.txt"]) == 2

    assert [files_with(at, text.encode()) for at in (home, out) for text in (old, gone)] == [[]] * 4
    assert files_with(out, kept.encode())
    assert rig.summary == replace(before, total=1, completed=1)

    rig.files.write("in/copy.txt", gone)
    report = scan({"n": "6", "text": kept}, {"n": "7", "text": gone})
    assert (report.added, report.deleted, files_with(home, gone.encode())) == (0, 3, [])

    deleting.readmit(rig.session, rig.batch)
    assert scan({"n": "6", "text": kept}, {"n": "7", "text": gone}).added == 3


def scan_tables(rig, header, *tables):
    """Each table is its rows with | between. Returns the id of every row that there has been."""
    for table in tables:
        rig.start(tech, source=rig.files.write("t.csv", "\n".join([header, *table.split("|")]) + "\n"))
    return stored_rows(rig)


def stored_rows(rig):
    records = (
        each for name in ("order", "superseded") for each in rig.session.batches.items(rig.batch, name)
    )
    return {",".join(record.json("row").values()): record.id for record in records}


@pytest.mark.parametrize(
    ("header", "tables", "named", "earlier"),
    [
        ("name,text", ["ann,a|bob,b|cy,c", "bob,b|cy,c"], "bob,b", []),
        ("name,text", ["ann,a|cy,c", "bob,b|cy,c"], "bob,b", []),
        ("team,text", ["tech,a|tech,b|x,c", "tech,b|x,c"], "tech,b", []),
        ("team,text", ["tech,a|x,c", "tech,b|x,d"], "tech,b", []),
        ("id,text", ["1,jan a|2,jan b", "1,feb c|2,feb d"], "1,feb c", []),
        ("id,who,text", ["7,ann,hi|8,bo,x", "9,ann,hi|8,bo,x"], "9,ann,hi", []),
        ("via,land,text", ["mail,pe,a|mail,us,b", "mail,pe,c|mail,us,d|mail,us,e"], "mail,pe,c", []),
        ("text", ["ticket 1|ticket 2", "ticket 3|ticket 2"], "ticket 3", []),
        ("id,text", ["1,a|2,b", "1,c|2,b", "0,z|1,d|2,b"], "1,d", ["1,a", "1,c"]),
        ("name,text", ["ann,a|bob,b", "cy,c|ann,new|bob,b"], "ann,new", ["ann,a"]),
        ("name,text", ["ann,a|bob,b", "ann,c|bob,b", "ann,a|bob,b"], "ann,a", ["ann,c"]),
        (
            "text",
            ["my card was chargd twice|no", "my card was charged twice|no"],
            "my card was charged twice",
            ["my card was chargd twice"],
        ),
    ],
)
def test_only_real_earlier_versions_go_with_a_row(rig, header, tables, named, earlier):
    ids = scan_tables(rig, header, *tables)
    deleting.drop_items(rig.session, rig.batch, deleting.named_items(rig.session, rig.batch, [ids[named]]))
    assert ids.keys() - stored_rows(rig).keys() == {named, *earlier}


def test_a_line_that_unrelated_rows_have_had_is_refused_and_the_output_says_what_went(rig, monkeypatch):
    ids = scan_tables(rig, "name,text", "ann,a|bob,b|cy,c", "bob,b|cy,c", "bob,b|cy,new")
    with pytest.raises(UsageError, match=f"{ids['bob,b']} .* name: bob.*\n.*{ids['ann,a']} .* name: ann"):
        deleting.delete_items(rig.session, rig.batch, ["t.csv:1"])
    assert stored_rows(rig) == ids

    monkeypatch.setenv("QUEUELOOP_HOME", str(rig.session.settings.home))
    shown = CliRunner().invoke(cli, ["delete", rig.batch, "t.csv:2", "--yes"]).stdout
    assert f"t.csv:2 from {rig.batch}, with 1 earlier version." in shown
    assert [row for row, item in ids.items() if item in shown] == ["cy,new", "cy,c"]


def test_a_parquet_file_given_as_out_loses_a_deleted_item(rig):
    first, _ = rig.run(tech, texts("gone", "kept"))
    remember_destination(rig.session, rig.batch, Destination(file=(out := rig.files.folder / "x.parquet")))
    refresh(rig.session, rig.batch)
    assert list(pd.read_parquet(out)["text"]) == ["gone", "kept"]

    deleting.delete_items(rig.session, rig.batch, [first.id])
    assert list(pd.read_parquet(out)["text"]) == ["kept"]


def test_expired_rows_are_not_paid_for_again_but_a_further_equal_row_is_new(rig):
    rig.run(tech, texts("a", "b"))
    expire(rig)
    assert (rig.rows, rig.summary.total) == ([], 0)

    for rows in (texts("b", "a"), texts("a", "b", added="column")):
        report = rig.start(tech, rows).report
        assert (report.added, report.deleted) == (0, 2)
    assert [row.source for row in rig.run(tech, texts("a", "b", "a"))] == ["rows.jsonl:3"]


def test_a_running_item_is_deleted_and_the_equal_one_behind_it_goes_on(rig):
    asked, may_answer = threading.Event(), threading.Event()

    def slowly(_):
        asked.set()
        may_answer.wait(60)
        return submit({"team": "tech"})

    rig.start(slowly, texts("a", "a"))
    wait_until(lambda: asked.is_set() and rig.session.batches.state(rig.batch).waiting)
    (running,) = rig.session.batches.items(rig.batch, "running")
    deleting.delete_items(rig.session, rig.batch, [running.id])
    may_answer.set()

    (row,) = rig.wait()
    assert row.status == "completed"
    wait_until(lambda: rig.summary.cost == 2 * row.cost)
    assert not rig.session.connection.client.keys(f"ql:b:{rig.batch}:*:{running.id}")


def test_a_wait_for_a_deleted_item_ends_and_its_id_is_free_again(rig):
    may_answer = threading.Event()
    rig.start(lambda call: may_answer.wait(60) and submit({"team": call.last.split("team=")[1][:4]}), 0)
    add_items(rig.session, rig.batch, [NewItem("team=none", "T1")])
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(wait_for_item, rig.session, rig.batch, "T1", 60)
        wait_until(lambda: rig.summary.running)
        deleting.delete_items(rig.session, rig.batch, ["T1"])
        assert isinstance(waiting.exception(), NotFound)

    with pytest.raises(Conflict, match=r"items\.0 and items\.1 have the id 'T1' and different input"):
        add_items(rig.session, rig.batch, [NewItem("team=tech", "T1"), NewItem("team=none", "T1")])
    add_items(rig.session, rig.batch, [NewItem("team=tech", "T1")])
    may_answer.set()
    assert wait_for_item(rig.session, rig.batch, "T1", 60).to_row().result == {"team": "tech"}


def test_a_wrong_name_or_the_start_of_an_id_deletes_nothing(rig):
    first, second = rig.run(tech, 2)

    with pytest.raises(NotFound):
        deleting.delete_items(rig.session, rig.batch, [first.id, second.id[:8]])
    assert rig.summary.total == 2


def test_a_busy_batch_keeps_shared_and_unrecorded_blobs_and_many_deletions_share_a_rewrite(tmp_path):
    with opened(tmp_path) as session:
        fill(session, "b", b"running", b"shared", b"shared", b"own")
        claim(session, "b", "busy")
        blobs = session.blobs("b")
        blobs.put(b"for a step in progress")
        for item in ("2", "3"):
            deleting.drop_items(session, "b", [session.batches.item("b", item)])
        rewrites = session.connection.server_info()["aof_rewrites"]
        finish_erasing(session)

        assert sorted(map(blobs.get, blobs.digests())) == [b"for a step in progress", b"running", b"shared"]
        assert session.connection.server_info()["aof_rewrites"] == rewrites + 1
        assert Erasure(session.connection).unswept() == {"b"}


def test_a_command_that_stays_deletes_what_has_expired_and_leaves_what_is_in_review(tmp_path):
    marker = secrets.token_hex(8)
    with opened(tmp_path, delete_after_days=1e-9) as session:
        fill(session, "b", marker.encode(), b"asks", b"waits")
        work(session, "b", marker)
        work(session, "b", ending="needs_review")
        with expiry.cleaning_up(lambda: session):
            wait_until(
                lambda: not (session.batches.item("b", "0") or Erasure(session.connection).unfinished())
            )

        assert [record.id for record in session.batches.items("b")] == ["1", "2"]
        assert files_with(tmp_path, marker.encode()) == []
