import asyncio
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from queueloop import ItemError, StillStarting, UsageError
from queueloop.errors import BatchStop
from queueloop.runtime.isolation import Constant, IsolatedFailure, Isolation, Scope
from queueloop.runtime.isolation import pool as isolation_module

CODE = """
import asyncio, os, pathlib, re, subprocess, sys, time
from queueloop import ItemError, StillStarting
from queueloop.errors import BatchStop
from queueloop.runtime.isolation import ask_host

class Own: pass
class Warming(StillStarting):
    def __init__(self): super().__init__("warming up")

kept = []
def spin(): re.match("(a+)+$", "a" * 99 + "b")
def sleep(): time.sleep(600)
def abort(): os.abort()
def leave(): sys.exit(3)
def read(): return input()
def divide(): return 1 / 0
def own(): return Own()
def unpicklable(): return lambda: 1
def eat():
    while True: kept.append(b"x" * 2**22); time.sleep(0.002)
def eat_in_a_child(): subprocess.run([sys.executable, "-c", "import time; x = b'x' * 2**29; time.sleep(600)"])
def abort_leaving_a_fork():
    if os.fork() == 0: time.sleep(600)
    os.abort()
def leak(): kept.append(b"x" * 2**25); time.sleep(0.06)
def is_same(value): kept.append(value); return value is kept[0], value
def fork(): return os.fork() != 0
def shout(): print("x" * 10**6); print("y" * 10**6, file=sys.stderr); return "done"
def corrupt(): raise ItemError("unreadable", "It is torn.")
def warming(): raise Warming
def stop(): raise BatchStop("storage", "Full.", 5)
def ask(): return ask_host("double", 21)
async def later(value): await asyncio.sleep(0); return value
def mark_and_sleep(folder): pathlib.Path(folder, str(os.getpid())).touch(); time.sleep(600)
def spin_with_a_child(path):
    child = subprocess.Popen(["sleep", "600"])
    pathlib.Path(path + ".part").write_text(f"{os.getpid()} {child.pid}")
    os.rename(path + ".part", path)
    spin()
def numerical():
    import mmap, numpy, onnxruntime
    reserved = mmap.mmap(-1, 2**30, flags=mmap.MAP_PRIVATE)
    time.sleep(0.2)
    return float((numpy.ones((200, 200)) @ numpy.ones((200, 200)))[0, 0])
"""


@pytest.fixture
def scope(tmp_path):
    (tmp_path / "work.py").write_text(CODE)
    return Scope(str(tmp_path))


@pytest.fixture
async def pool():
    pool = Isolation(processes=6, memory_mb=200)
    yield pool
    await pool.close()


async def eventually(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.02)


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def pids_in(path):
    await eventually(path.exists)
    return [int(pid) for pid in path.read_text().split()]


async def test_a_constant_arrives_as_its_value_and_is_unpickled_once(pool, scope):
    first, other = Constant({"a": [1]}), Constant({"a": [2]})
    seen = [await pool.call("work:is_same", each, timeout=30, scope=scope) for each in (first, first, other)]
    assert seen == [(True, {"a": [1]}), (True, {"a": [1]}), (False, {"a": [2]})]


async def test_a_process_is_reused_even_after_an_exception(pool, scope):
    first = await pool.call("os:getpid", timeout=30, scope=scope)
    with pytest.raises(IsolatedFailure):
        await pool.call("work:divide", timeout=30, scope=scope)
    assert await pool.call("os:getpid", timeout=30, scope=scope) == first != os.getpid()


async def test_async_functions_and_large_values_work(pool, scope):
    value = os.urandom(5_000_000)
    assert await pool.call("work:later", value, timeout=30, scope=scope) == value


@pytest.mark.parametrize(
    ("function", "kind", "words"),
    [
        ("spin", "timeout", "after 0.5 s"),
        ("sleep", "timeout", "after 0.5 s"),
        ("abort", "crashed", "signal 6"),
        ("abort_leaving_a_fork", "crashed", "signal 6"),
        ("leave", "crashed", "sys.exit(3)"),
        ("read", "raised", "EOFError"),
        ("divide", "raised", "ZeroDivisionError: division by zero"),
        ("own", "raised", "return plain data"),
        ("unpicklable", "raised", "pickle"),
        ("eat", "memory", "200 MB"),
        ("eat_in_a_child", "memory", "200 MB"),
    ],
)
async def test_misbehaviour_costs_one_failure(pool, scope, function, kind, words):
    with pytest.raises(IsolatedFailure) as caught:
        await pool.call(f"work:{function}", timeout=0.5 if kind == "timeout" else 30, scope=scope)
    assert caught.value.kind == kind
    assert words in str(caught.value)
    assert await pool.call("work:later", 1, timeout=30, scope=scope) == 1


async def test_printing_and_forking_disturb_nothing(pool, scope, capfd):
    assert await pool.call("work:fork", timeout=30, scope=scope) is True
    assert await pool.call("work:shout", timeout=30, scope=scope) == "done"
    assert capfd.readouterr() == ("", "")


async def test_no_call_is_blamed_for_memory_that_earlier_calls_left(pool, scope):
    results = [await pool.call("work:leak", timeout=30, scope=scope) for _ in range(8)]
    assert results == [None] * 8


async def test_reserved_address_space_does_not_count_as_memory(pool, scope):
    assert await pool.call("work:numerical", timeout=60, scope=scope) == 200


async def test_our_own_errors_come_out_as_themselves(pool, scope):
    with pytest.raises(ItemError, match="It is torn") as caught:
        await pool.call("work:corrupt", timeout=30, scope=scope)
    assert caught.value.kind == "unreadable"
    with pytest.raises(StillStarting, match="warming up"):
        await pool.call("work:warming", timeout=30, scope=scope)
    with pytest.raises(BatchStop) as stopped:
        await pool.call("work:stop", timeout=30, scope=scope)
    assert (stopped.value.cause, stopped.value.retry_in) == ("storage", 5)


async def test_a_bad_reference_names_its_cause(pool, scope, tmp_path):
    (tmp_path / "needy.py").write_text("import not_installed")
    for reference, words in [
        ("work", "module:name"),
        ("absent:f", "no module absent"),
        ("work:absent", "does not define absent"),
        ("needy:f", "not_installed"),
    ]:
        with pytest.raises(UsageError, match=words):
            await pool.call(reference, timeout=30, scope=scope)


async def test_time_spent_in_the_host_is_not_counted(pool, scope):
    async def host(name, args):
        await asyncio.sleep(1.5)
        return name, args[0] * 2

    assert await pool.call("work:ask", timeout=1, scope=scope, host=host) == ("double", 42)


async def test_a_slow_import_is_not_counted(pool, scope, tmp_path):
    (tmp_path / "heavy.py").write_text("import time; time.sleep(1.5)\ndef one(): return 1")
    assert await pool.call("heavy:one", timeout=1, scope=scope) == 1


async def test_an_exception_in_the_host_reaches_the_caller(pool, scope):
    async def host(name, args):
        raise ConnectionResetError("no store")

    with pytest.raises(ConnectionResetError, match="no store"):
        await pool.call("work:ask", timeout=30, scope=scope, host=host)
    assert await pool.call("work:later", 1, timeout=30, scope=scope) == 1


async def test_scopes_keep_modules_apart_and_share_a_full_pool(tmp_path):
    pool = Isolation(processes=1, memory_mb=200)
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "rules.py").write_text(f"def name(): return '{name}'")
    calls = [pool.call("rules:name", timeout=30, scope=Scope(str(tmp_path / name))) for name in "abab"]
    assert await asyncio.gather(*calls) == list("abab")
    await pool.close()


async def test_a_busy_scope_does_not_keep_another_out():
    pool = Isolation(processes=1, memory_mb=200)

    async def hog():
        while True:
            await pool.call("os:getpid", timeout=30)

    hogs = [asyncio.create_task(hog()) for _ in range(4)]
    assert await pool.call("math:sqrt", 4, timeout=30, scope=Scope(revision="other")) == 2
    for task in hogs:
        task.cancel()
    await pool.close()


async def test_a_new_revision_sees_an_edit_of_the_same_size_and_time(pool, tmp_path):
    for revision in "12":
        (tmp_path / "rules.py").write_text(f"def version(): return '{revision}'")
        os.utime(tmp_path / "rules.py", (1e9, 1e9))
        assert await pool.call("rules:version", timeout=30, scope=Scope(str(tmp_path), revision)) == revision


async def test_many_callers_of_a_quick_function_share_few_processes():
    pool = Isolation(processes=64, memory_mb=200)

    async def caller():
        return {await pool.call("os:getpid", timeout=30) for _ in range(30)}

    assert len(set().union(*await asyncio.gather(*(caller() for _ in range(64))))) <= 8
    await pool.close()


async def test_sleepers_run_side_by_side_and_leave_room_for_other_work(pool, scope, tmp_path):
    marks = tmp_path / "marks"
    marks.mkdir()
    calls = [pool.call("work:mark_and_sleep", str(marks), timeout=600, scope=scope) for _ in range(16)]
    sleepers = asyncio.gather(*calls)
    await eventually(lambda: len(list(marks.iterdir())) == 5)
    assert await pool.call("work:later", 1, timeout=30, scope=scope) == 1
    assert not sleepers.done()
    sleepers.cancel()
    await asyncio.gather(sleepers, return_exceptions=True)


async def test_cancellation_kills_the_process_and_its_children(pool, scope, tmp_path):
    path = tmp_path / "pids"
    call = asyncio.create_task(pool.call("work:spin_with_a_child", str(path), timeout=600, scope=scope))
    pids = await pids_in(path)
    assert not any(map(gone, pids))
    call.cancel()
    await eventually(lambda: all(map(gone, pids)))


async def test_idle_processes_are_reaped_and_dead_ones_replaced(pool, monkeypatch):
    first = await pool.call("os:getpid", timeout=30)
    os.kill(first, signal.SIGKILL)
    await eventually(lambda: gone(first))
    second = await pool.call("os:getpid", timeout=30)
    assert second != first
    monkeypatch.setattr(isolation_module, "_IDLE_SECONDS", 0.1)
    await eventually(lambda: gone(second))


async def test_processes_miss_ctrl_c_but_die_with_a_killed_parent(scope, tmp_path):
    path = tmp_path / "pids"
    program = f"""
import asyncio, signal
from queueloop.runtime.isolation import Isolation, Scope
signal.signal(signal.SIGINT, lambda *_: None)
pool = Isolation(processes=1, memory_mb=200)
asyncio.run(pool.call("work:spin_with_a_child", {str(path)!r}, timeout=600, scope={scope!r}))
"""
    with subprocess.Popen([sys.executable, "-c", program], process_group=0) as parent:
        try:
            pids = await pids_in(path)
            os.killpg(parent.pid, signal.SIGINT)
            time.sleep(0.3)
            assert not any(map(gone, pids))
        finally:
            parent.kill()
    await eventually(lambda: all(map(gone, pids)))
