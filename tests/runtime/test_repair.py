import os
import signal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.api import backup
from queueloop.runtime.embedded_redis import aof
from queueloop.runtime.embedded_redis.repair import DataDamaged
from queueloop.tracker.erasure import Erasure
from queueloop.tracker.session import open_session
from tests.support.homes import fill, opened, settings_of, work


def command(*words):
    return b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%s\r\n" % (len(word), word) for word in words)


def file_of(home, pattern="*.incr.aof"):
    (path,) = home.glob(f"redis/appendonlydir/{pattern}")
    return path


def completed(home):
    with opened(home) as session:
        return session.batches.state("b").summary.completed


def make_home(home, items):
    """Returns the file of changes, and its size before each item ended."""
    with opened(home) as session:
        fill(session, "b", *(b"%d" % number for number in range(items)))
        sizes = []
        for _ in range(items):
            sizes.append(file_of(home).stat().st_size)
            work(session, "b")
    return file_of(home), sizes


values = st.binary(max_size=20) | st.just(command(b"EXEC"))
single = values.map(lambda value: command(b"SET", b"key", value))
script = st.lists(single, min_size=1, max_size=3).map(
    lambda all: b"".join([command(b"MULTI"), *all, command(b"EXEC")])
)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(single | script, min_size=1, max_size=6), st.data())
def test_a_file_cut_anywhere_is_whole_up_to_its_last_whole_change(changes, data):
    content = b"".join(changes)
    ends = [len(b"".join(changes[:count])) for count in range(len(changes) + 1)]
    size = data.draw(st.integers(0, len(content)))
    damage = aof.find_damage(content[:size])
    assert damage == (None if size in ends else aof.Damage(max(end for end in ends if end < size), None))

    at = data.draw(st.sampled_from(ends[:-1]))
    assert aof.find_damage(content[:at] + b"\0?\r\n" + content[at:]) == aof.Damage(at, at + 4)
    assert aof.find_damage(content[:at] + b"?" + content[at + 1 :]) == aof.Damage(at, None)


@pytest.mark.parametrize(
    ("pattern", "tail"),
    [
        ("*.incr.aof", b"not a command\r\n"),
        ("*.incr.aof", b"*3\r\n$3" + bytes(70_000)),
        ("*.incr.aof", command(b"MULTI") + command(b"DEL", b"ql:batches")),
        ("*.incr.aof", command(b"NONSENSE", b"x")),
        ("*.base.rdb", b"\xff garbage"),
        ("*.manifest", b"\xff garbage"),
    ],
    ids=["text", "zeros", "open script", "unknown command", "base", "manifest"],
)
def test_garbage_at_the_end_is_cut_off_and_a_copy_is_kept(tmp_path, logged, pattern, tail):
    make_home(tmp_path, 2)
    path = file_of(tmp_path, pattern)
    path.write_bytes(damaged := path.read_bytes() + tail)

    assert (completed(tmp_path), completed(tmp_path)) == (2, 2)
    (copy,) = tmp_path.glob("damaged/*")
    assert (copy / path.name).read_bytes() == damaged
    assert [(entry["event"], entry["copy"]) for entry in logged] == [("redis_repaired", str(copy))]


def test_a_lost_manifest_does_not_start_an_empty_home(tmp_path):
    make_home(tmp_path, 2)
    file_of(tmp_path, "*.manifest").unlink()
    assert completed(tmp_path) == 2


def test_garbage_that_changes_follow_is_taken_out_when_redis_restarts_in_use(tmp_path):
    with opened(tmp_path) as session:
        fill(session, "b", *(b"%d" % number for number in range(12)))
        with file_of(tmp_path).open("ab") as file:
            file.write(b"garbage\n")
        for _ in range(12):
            work(session, "b")
        os.kill(session.connection.server_info()["process_id"], signal.SIGKILL)
        assert session.batches.state("b").summary.completed == 12


def test_a_small_loss_is_accepted_and_named(tmp_path, logged):
    path, sizes = make_home(tmp_path, 5)
    content = path.read_bytes()
    path.write_bytes(content[: sizes[3] + 30] + b"???" + content[sizes[3] + 30 :])

    assert completed(tmp_path) == 3
    assert "changes to 2 items of b" in logged[0]["lost"]


def test_a_large_loss_needs_the_users_consent(tmp_path, logged):
    path, sizes = make_home(tmp_path, 14)
    content = path.read_bytes()
    # Redis itself takes a length that reaches past the end for a write that a crash has cut short.
    path.write_bytes(
        damaged := content[: sizes[2]] + content[sizes[2] :].replace(b"$5\r\n", b"$9999999\r\n", 1)
    )

    for _ in range(2):
        with pytest.raises(DataDamaged, match=r"12 items of b.*restore --replace.*doctor --repair"):
            completed(tmp_path)
    assert path.read_bytes() == damaged
    with open_session(settings_of(tmp_path), repairs=True) as session:
        assert session.batches.state("b").summary.completed == 2
    assert "12 items of b" in logged[0]["lost"]


def test_a_home_beyond_repair_is_brought_back_by_the_printed_advice(tmp_path):
    home, file = tmp_path / "home", tmp_path / "backup"
    make_home(home, 3)
    with opened(home) as session:
        backup.back_up(session, file)
        Erasure(session.connection).rewrite_files()
    base = file_of(home, "*.base.rdb")
    base.write_bytes(damaged := base.read_bytes()[:-200])

    with pytest.raises(DataDamaged, match="restore --replace"):
        completed(home)
    earlier = backup.restore(settings_of(home), file, replace=True).earlier_home
    assert (completed(home), file_of(earlier, "*.base.rdb").read_bytes()) == (3, damaged)
