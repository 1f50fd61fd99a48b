import io
import json
import os
import secrets

import pytest

from queueloop.api import manage
from queueloop.api.books import ExportRequest
from queueloop.api.handover import export_on_request
from queueloop.api.retention import apply_retention
from queueloop.core.progress import Watcher
from queueloop.errors import UsageError
from queueloop.export.destinations import Destination
from queueloop.ingest.search_index.read_cache import ReadCache
from queueloop.ingest.sources.piped import save_piped
from queueloop.runtime.blobs import digest_of
from queueloop.tracker.batches import ScanPart
from queueloop.tracker.erasure import Erasure
from tests.support.homes import files_with, fill, opened, work
from tests.support.model_server import submit
from tests.support.redis_process import RedisProcess

REMEMBERS = """
def check(result, item):
    text = item.row["text"] if item.row else item.document.text
    item.memory.set(f"seen:{text}", text)
    item.memory.claim("slot", text, text)
    return []
"""


@pytest.fixture
def marker():
    """Random, so that Redis's compression cannot hide it."""
    return secrets.token_hex(8).encode()


def test_after_delete_no_file_in_the_home_holds_what_the_batch_held(rig, marker):
    home = rig.session.settings.home
    rig.files.write("in/rows.jsonl", json.dumps({"text": marker.decode()}))
    rig.files.write("in/note.txt", marker)
    reply = submit({"team": "tech"}, thought=marker.decode())
    rows = rig.run(lambda _: reply, source=rig.files.folder / "in", code=REMEMBERS, checks=["rules:check"])
    assert [row.status for row in rows] == ["completed"] * 2
    rig.session.batches.number_origin(rig.batch, str(save_piped(io.BytesIO(marker), home)))
    cache = ReadCache(home)
    cache.put(digest_of(marker), marker)
    cache.note_use_by(rig.batch)
    (home / "damaged" / "2026-01-01-000000-abcdefgh").mkdir(parents=True)
    (home / "damaged" / "2026-01-01-000000-abcdefgh" / "appendonly.aof.1.incr.aof").write_bytes(marker)
    rig.session.connection.client.save()
    assert {name.split("/")[0] for name in files_with(home, marker)} == {
        "redis",
        "blobs",
        "piped",
        "read",
        "damaged",
    }

    manage.delete(rig.session, rig.batch)

    assert files_with(home, marker) == []


def test_what_another_batch_uses_outlasts_a_delete(tmp_path):
    with opened(tmp_path) as session:

        def memory(batch, key, value=None):
            return session.connection.run("memory", batch=batch, memory="tickets", key=key, value=value)

        question = save_piped(io.BytesIO(b"Who?"), tmp_path)
        for batch in ("a", "b"):
            fill(session, batch, b"same")
            session.batches.number_origin(batch, str(question))
            cache = ReadCache(tmp_path)
            for name in ("shared", f"only-{batch}"):
                cache.put(name, b"text")
            cache.note_use_by(batch)
        session.connection.client.hset("ql:memory:tickets", "from an earlier release", "0")
        memory("a", "from an earlier release")
        memory("a", "own", "1")
        memory("a", "shared", "2")
        assert memory("b", "shared") == 2

        manage.delete(session, "a")
        memory("a", "written by an item in flight", "3")
        assert set(session.connection.client.hkeys("ql:memory:tickets")) == {
            "from an earlier release",
            "shared",
        }
        assert {path.stem for path in tmp_path.rglob("*.json")} == {"shared", "only-b"}
        assert question.exists()

        manage.delete(session, "b")
        assert not session.connection.client.keys("ql:memory*")
        assert not (question.exists() or list(tmp_path.rglob("*.json")))


def test_retention_takes_superseded_items_off_the_disk_too(tmp_path, marker):
    with opened(tmp_path, retention_days=1e-12) as session:
        fill(session, "b", *(b"%d %s" % (number, marker) for number in range(4)), b"still open")
        for ending in ("completed", "completed", "needs_review"):
            work(session, "b", marker.decode(), ending)
        session.batches.apply_scan("b", "scan", ScanPart(gone=["1", "2", "3"]), finished=True)
        ReadCache(tmp_path).put("name", marker)

        for _ in range(2):  # an item that never ended ages from the first pass
            apply_retention(session)

        assert files_with(tmp_path, marker) == []
        assert len(files_with(tmp_path, b"still open")) == 1
        assert [session.batches.item("b", item).status for item in "12"] == ["completed", "needs_review"]


def test_retention_leaves_what_is_young_and_misses_none_of_many_that_ended_at_once(tmp_path):
    with opened(tmp_path, retention_days=1) as session:
        fill(session, "b", b"ended", b"open")
        work(session, "b", "trace")
        session.batches.apply_scan("b", "scan", ScanPart(gone=["0", "1"]), finished=True)
        apply_retention(session)
        assert (session.batches.journal("b", "0"), len(list(session.blobs("b").digests()))) == (
            {"note": "trace"},
            2,
        )

        session.connection.client.zadd("ql:b:b:completed", {f"old {number}": 5 for number in range(1001)})
        assert session.batches.prune("b", 86400) == 1001


def test_caches_are_pruned_without_a_setting_and_an_interrupted_delete_is_finished(tmp_path, marker):
    with opened(tmp_path) as session:
        fill(session, "b", marker)
        work(session, "b", marker.decode())
        Erasure(session.connection).begin("b")
        session.batches.delete("b")
        ReadCache(tmp_path).put("old", marker)
        for path in (save_piped(io.BytesIO(marker), tmp_path).parent, *tmp_path.rglob("old.json")):
            os.utime(path, (0, 0))
        ReadCache(tmp_path).put("new", b"recent")
        save_piped(io.BytesIO(b"recent"), tmp_path)

        apply_retention(session)

        assert (files_with(tmp_path, marker), len(files_with(tmp_path, b"recent"))) == ([], 2)


def test_a_partly_deleted_batch_is_neither_continued_nor_exported_and_its_delete_is_finished(tmp_path):
    with opened(tmp_path) as session:
        fill(session, "b", b"one", b"two")
        work(session, "b")
        Erasure(session.connection).begin("b")
        session.connection.run("delete", batch="b")

        with pytest.raises(UsageError, match="partly deleted"):
            manage.resume(session, "b")
        with pytest.raises(UsageError, match="partly deleted"):
            export_on_request(session, "b", Destination(tmp_path / "out"), ExportRequest(), Watcher())
        apply_retention(session)

        assert session.batches.names() == []


def test_a_users_redis_rewrites_its_files_or_the_user_is_told(tmp_path, marker, logged):
    with (
        RedisProcess(tmp_path / "redis", "--appendonly", "yes", "--save", "3600 1") as server,
        opened(tmp_path / "home", redis_url=server.url) as session,
    ):
        for batch in ("a", "b"):
            fill(session, batch, b"x")
        work(session, "a", marker.decode())
        server.client.save()
        assert len(files_with(tmp_path, marker)) == 2
        manage.delete(session, "a")
        assert (files_with(tmp_path, marker), logged) == ([], [])

        server.client.execute_command("ACL SETUSER default -bgrewriteaof")
        manage.delete(session, "b")
        assert [entry["event"] for entry in logged] == ["dropped_data_stays_in_redis_files"]
