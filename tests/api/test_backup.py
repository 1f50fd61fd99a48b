import contextlib
import io
import json
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from queueloop.api import manage
from queueloop.api.backup import back_up, restore
from queueloop.api.backup_file import reading_backup
from queueloop.errors import UsageError
from queueloop.ingest.sources.piped import save_piped
from queueloop.jobs.versions import batch_rows
from queueloop.runtime.blobs import digest_of
from queueloop.tracker import snapshot
from queueloop.tracker.connection import RedisConnection
from tests.support.homes import claim, fill, opened, settings_of, work
from tests.support.model_server import submit
from tests.support.project import wait_until
from tests.support.redis_process import RedisProcess

QUICK = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))


@pytest.fixture(scope="module")
def backup_path(tmp_path_factory):
    """A backup of a home in which one item has ended, and one is in the middle of a call."""
    home = tmp_path_factory.mktemp("made")
    with opened(home) as session:
        fill(session, "b", b"first", b"second", b"third")
        work(session, "b", "noted")
        claim(session, "b", "held")
        terms = {"model": "m", "cost": 700, "tokens": 7, "default_max_tokens": 1000, "backoff": 1}
        assert session.connection.run("reserve", token="held", call="c", **terms)["verdict"] == "granted"
        save_piped(io.BytesIO(b"Who?"), home)
        (home / "mail-stamp-1").write_bytes(b"key")
        back_up(session, home / "backup")
    return home / "backup"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with RedisProcess(tmp_path_factory.mktemp("redis")) as running:
        yield running


@pytest.fixture
def external(server):
    server.client.flushall()
    with contextlib.closing(RedisConnection(server.url, retry_seconds=5)) as connection:
        yield connection


@pytest.mark.parametrize("is_external", [False, True])
def test_a_restore_brings_everything_back_and_settles_what_was_in_flight(
    backup_path, tmp_path, external, is_external
):
    where = {"redis_url": external.url} if is_external else {}
    assert restore(settings_of(tmp_path, **where), backup_path).unfinished == 2

    with opened(tmp_path, **where) as session:
        state = session.batches.state("b")
        assert (state.summary.completed, state.summary.pending, state.summary.running) == (1, 2, 0)
        assert (state.fields["cost"], state.fields["held_cost"]) == ("700", "0")
        assert set(session.connection.client.hvals("ql:held")) == {"0"}
        assert "lost" not in session.batches.item("b", "1").fields
        assert session.batches.journal("b", "0") == {"note": "noted"}
        assert session.blobs("b").get(digest_of(b"third")) == b"third"
        assert not session.connection.run("finish", token="held", ending="completed", outcome="{}", set={})
    assert [path.read_bytes() for path in tmp_path.glob("piped/*/*")] == [b"Who?\n"]
    assert (tmp_path / "mail-stamp-1").read_bytes() == b"key"
    assert {path.stat().st_mode & 0o777 for path in (backup_path, tmp_path / "mail-stamp-1")} == {0o600}
    with pytest.raises(UsageError, match="holds batches"):
        restore(settings_of(tmp_path, **where), backup_path, replace=is_external)


def test_a_backup_made_while_a_worker_runs_is_one_moment(rig, tmp_path):
    rig.model.latency = 0.02
    rig.start(lambda _: submit({"team": "tech"}), 200)
    wait_until(lambda: rig.summary.completed > 10)
    back_up(rig.session, tmp_path / "backup")
    rows = rig.wait()
    assert (rig.summary.completed, len(rig.model.calls)) == (200, 200)

    restore(settings_of(tmp_path / "other"), tmp_path / "backup")
    with opened(tmp_path / "other") as session:
        state, items = session.batches.state(rig.batch), list(session.batches.items(rig.batch))
        done = [row for row in batch_rows(session, rig.batch) if row.status == "completed"]
    assert (len(done), state.summary.pending) == (state.summary.completed, 200 - len(done))
    assert 10 < len(done) < 200 and all(row in rows for row in done)
    assert int(state.fields["cost"]) == sum(item.count("cost") for item in items)


def test_changes_wait_for_the_last_page_however_long_that_takes(tmp_path):
    with opened(tmp_path) as session, ThreadPoolExecutor() as pool:
        fill(session, "b", b"x")
        pages = snapshot.read_keys(session.connection)
        next(pages)
        change = pool.submit(work, session, "b")
        time.sleep(0.2)
        assert not change.done()
        list(pages)
        change.result(5)


texts = st.text(st.characters(codec="utf-8"), max_size=8)
scores = st.floats(allow_nan=False, allow_subnormal=False)


@settings(QUICK, max_examples=6)
@given(st.dictionaries(texts, scores, min_size=1), st.sampled_from([0, 2500]))
def test_keys_of_every_type_and_size_come_back_equal(external, members, more):
    client, members = external.client, members | {f"member {n}": n / 3 for n in range(more)}
    client.flushall()
    client.set("ql:new:string", next(iter(members)), ex=1000)
    client.hset("ql:new:hash", mapping={name: name for name in members})
    client.sadd("ql:new:set", *members)
    client.zadd("ql:new:zset", members)
    client.rpush("ql:new:list", *members)
    client.mset({"theirs": 1, "ql:broker:all": 1, "ql:turn:b": 1})

    pages = list(snapshot.read_keys(external))
    client.flushall()
    assert snapshot.write_keys(external, pages)

    assert client.dbsize() == 5
    assert client.get("ql:new:string") == next(iter(members)) and 990 < client.ttl("ql:new:string") <= 1001
    assert client.hgetall("ql:new:hash") == {name: name for name in members}
    assert client.smembers("ql:new:set") == set(members)
    assert dict(client.zrange("ql:new:zset", 0, -1, withscores=True)) == members
    assert client.lrange("ql:new:list", 0, -1) == list(members)


@settings(QUICK, max_examples=80)
@given(st.data())
def test_a_damaged_backup_is_refused_or_reads_the_same(backup_path, tmp_path, data):
    def read(path):
        with reading_backup(path) as backup:
            return list(backup.keys()), list(backup.blobs()), backup.files

    content = bytearray(backup_path.read_bytes())
    at = data.draw(st.integers(0, len(content) - 1))
    content[at] ^= data.draw(st.integers(1, 255))
    (tmp_path / "changed").write_bytes(content)
    with contextlib.suppress(UsageError):
        assert read(tmp_path / "changed") == read(backup_path)
    (tmp_path / "cut").write_bytes(content[:at])
    with pytest.raises(UsageError, match=r"incomplete|not a queueloop backup"):
        restore(settings_of(tmp_path / "home"), tmp_path / "cut")
    assert not (tmp_path / "home").exists()


def test_a_newer_format_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "newer", "w") as archive:
        archive.writestr("queueloop-backup", "2")
    with pytest.raises(UsageError, match=r"format 2.*Upgrade"):
        restore(settings_of(tmp_path / "home"), tmp_path / "newer")


def with_redis_format(path, **stamp):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("queueloop-backup", "1")
        archive.writestr("manifest.json", json.dumps({"made": 0} | stamp))
    return path


@pytest.mark.parametrize("stamp", [{}, {"redis_format": 2}, {"redis_format": 3}])
def test_a_known_or_absent_redis_format_is_read(tmp_path, stamp):
    with reading_backup(with_redis_format(tmp_path / "backup", **stamp)) as backup:
        assert list(backup.keys()) == []


@pytest.mark.parametrize(("number", "words"), [(0, "no release"), (1, "no release"), (4, "Upgrade")])
def test_an_unknown_redis_format_is_refused(tmp_path, number, words):
    with pytest.raises(UsageError, match=f"Redis format {number}.*{words}"):
        restore(settings_of(tmp_path / "home"), with_redis_format(tmp_path / "backup", redis_format=number))
    assert not (tmp_path / "home").exists()


def test_a_backup_replaces_only_a_backup_and_never_with_a_poorer_one(tmp_path):
    file, books = tmp_path / "backup", tmp_path / "books.xlsx"
    with zipfile.ZipFile(books, "w") as archive:
        archive.writestr("sheet", "1")
    with opened(tmp_path / "home") as session:
        with pytest.raises(UsageError, match="no batches"):
            back_up(session, file)
        fill(session, "b", b"kept", b"damaged", b"missing")
        for taken in (books, tmp_path):
            with pytest.raises(UsageError, match="not a queueloop backup"):
                back_up(session, taken)
        assert [back_up(session, file).blobs for _ in range(2)] == [3, 3]
        whole = file.read_bytes()
        next(tmp_path.rglob(digest_of(b"damaged"))).write_bytes(b"dam")
        next(tmp_path.rglob(digest_of(b"missing"))).unlink()
        with pytest.raises(UsageError, match="only copy"):
            back_up(session, file)
        assert back_up(session, tmp_path / "new").lacking == 2
    assert file.read_bytes() == whole
    assert sorted(path.name for path in tmp_path.iterdir()) == ["backup", "books.xlsx", "home", "new"]


def test_replace_sets_the_home_aside_but_not_while_it_is_in_use(backup_path, tmp_path):
    with opened(tmp_path) as session:
        fill(session, "b", b"later")
        fill(session, "other", b"other")
        with pytest.raises(UsageError, match="Stop it first"):
            restore(settings_of(tmp_path), backup_path, replace=True)

    restored = restore(settings_of(tmp_path), backup_path, replace=True)

    assert restored.batches == ["b"]
    with opened(tmp_path) as session:
        manage.delete(session, "b")
    with opened(restored.earlier_home) as earlier:
        assert earlier.batches.names() == ["other"]
        assert earlier.blobs("other").get(digest_of(b"other")) == b"other"


def test_a_killed_restore_is_not_taken_for_a_whole_one(backup_path, tmp_path, external):
    external.run("restore_keys", token="killed", begin=True)
    external.run("restore_keys", token="killed", entries=[["ql:batches", "set", ["half"], "0"]])
    with pytest.raises(UsageError, match="restore FILE` again"), opened(tmp_path, redis_url=external.url):
        pass
    assert restore(settings_of(tmp_path, redis_url=external.url), backup_path).batches == ["b"]
