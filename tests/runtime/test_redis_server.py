import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
import redis

from queueloop.errors import BatchStop, QueueloopError, UsageError
from queueloop.runtime.downloads import default_cache
from queueloop.runtime.embedded_redis.server import redis_program, shared_redis, why_redis_is_down
from tests.runtime.processes import eventually, processes_in

USER_SCRIPT = """
import os, signal, sys, time
from pathlib import Path
from queueloop.runtime.downloads import default_cache
from queueloop.runtime.embedded_redis.server import shared_redis

signal.signal(signal.SIGINT, lambda *_: print("interrupted", flush=True))
with shared_redis(Path(sys.argv[1]), default_cache(), lambda _: None) as url:
    if "fork" in sys.argv and os.fork() == 0:
        sys.stdin.read()
        os._exit(0)
    print(url, flush=True)
    sys.stdin.read()
"""


def running_redis(home, on_progress=lambda _: None):
    return shared_redis(home, default_cache(), on_progress)


def execute(url, *command):
    with redis.Redis.from_url(url, retry=None, decode_responses=True) as client:
        return client.execute_command(*command)


def server_pid(url):
    with contextlib.suppress(redis.RedisError):
        return execute(url, "INFO")["process_id"] if execute(url, "PING") else None


def restarted(url, old_pid):
    return eventually(lambda: (pid := server_pid(url)) != old_pid and pid)


@pytest.fixture
def start_user(tmp_path):
    with contextlib.ExitStack() as stack:

        def start(*options):
            command = [sys.executable, "-c", USER_SCRIPT, str(tmp_path), *options]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            return stack.enter_context(subprocess.Popen(command, text=True, start_new_session=True, **pipes))

        yield start


@pytest.fixture
def wrap_program(tmp_path_factory, monkeypatch):
    """Puts a shell script on PATH in which $REDIS is the real program."""

    def wrap(script):
        monkeypatch.setenv("REDIS", str(redis_program(default_cache(), lambda _: None)))
        wrapper = tmp_path_factory.mktemp("bin") / "redis-server"
        wrapper.write_text(f'#!/bin/sh\n[ "$1" = --version ] && exec "$REDIS" "$1"\n{script}\n')
        wrapper.chmod(0o700)
        monkeypatch.setenv("PATH", str(wrapper.parent), prepend=os.pathsep)

    return wrap


def test_the_server_is_durable_private_and_gone_with_its_last_user(tmp_path):
    with running_redis(tmp_path) as url:
        execute(url, "SET", "kept", "yes")
        with redis.Redis.from_url(url, decode_responses=True) as client:
            settings = client.config_get()
    assert processes_in(tmp_path) == []
    wanted = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction", "port": "0"}
    assert wanted.items() <= settings.items()
    assert Path(settings["unixsocket"]).parent.stat().st_mode & 0o777 == 0o700
    with running_redis(tmp_path) as url:
        assert execute(url, "GET", "kept") == "yes"


@pytest.mark.parametrize("name", ["long" * 50, 'it\'s a "home" #1 ?x=%20 ü'])
def test_any_folder_can_be_the_home(tmp_path, name):
    with running_redis(tmp_path / name) as url:
        assert execute(url, "PING")
    assert (tmp_path / name / "redis" / "appendonlydir").is_dir()


def test_commands_that_start_together_share_one_server(tmp_path, start_user):
    users = [start_user() for _ in range(4)]
    (url,) = {user.stdout.readline().strip() for user in users}
    pid = server_pid(url)
    assert (tmp_path / "redis" / "server.log").read_text().count("--- starting ---") == 1
    for user in users[:-1]:
        user.communicate()
    assert server_pid(url) == pid
    users[-1].communicate()
    assert processes_in(tmp_path) == []


def test_users_that_come_and_go_always_find_the_server_up(tmp_path):
    def visit(number):
        time.sleep(number % 4 * 0.05)
        with running_redis(tmp_path) as url:
            return execute(url, "INCR", "visits")

    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(visit, range(15))) == list(range(1, 16))
    assert processes_in(tmp_path) == []


@pytest.mark.parametrize("victims", ["server", "parent", "both"])
def test_the_server_comes_back_with_its_data_after_each_kill(tmp_path, victims):
    with running_redis(tmp_path) as url:
        for round_ in (1, 2, 3):
            assert execute(url, "INCR", "rounds") == round_
            server = psutil.Process(server_pid(url))
            parent = server.parent()
            if victims == "both":
                os.killpg(parent.pid, signal.SIGKILL)
            else:
                (server if victims == "server" else parent).kill()
            restarted(url, server.pid)
        assert len(processes_in(tmp_path)) == 2
    assert processes_in(tmp_path) == []


def test_a_later_user_restarts_the_server_of_one_that_was_killed(tmp_path, start_user):
    first = start_user()
    first.stdout.readline()
    with running_redis(tmp_path) as url:
        first.kill()
        pid = server_pid(url)
        os.kill(pid, signal.SIGKILL)
        assert restarted(url, pid)


def test_the_server_stops_when_its_last_user_is_killed_even_if_a_fork_of_it_lives(tmp_path, start_user):
    user = start_user("fork")
    assert server_pid(user.stdout.readline().strip())
    user.kill()
    eventually(lambda: not processes_in(tmp_path))


def test_what_outlives_a_killed_parent_is_ended(tmp_path, wrap_program):
    wrap_program('sleep 300 & exec "$REDIS" "$@"')
    with running_redis(tmp_path) as url:
        server = psutil.Process(server_pid(url))
        (leftover,) = server.children()
        server.parent().kill()
        restarted(url, server.pid)
        assert leftover not in processes_in(tmp_path)
    assert processes_in(tmp_path) == []


def test_a_process_that_inherited_the_old_servers_pid_is_left_alone(tmp_path):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as bystander:
        (tmp_path / "redis").mkdir()
        (tmp_path / "redis" / "server.lock").write_text(str(bystander.pid))
        with running_redis(tmp_path):
            pass
        assert bystander.poll() is None


def test_ctrl_c_does_not_reach_the_server(start_user):
    user = start_user()
    url = user.stdout.readline().strip()
    pid = server_pid(url)
    os.killpg(user.pid, signal.SIGINT)
    assert user.stdout.readline() == "interrupted\n"
    time.sleep(0.3)  # Redis acts on a signal at its next tick
    assert server_pid(url) == pid


def append_to_data(home, content):
    (path,) = home.glob("redis/appendonlydir/*.incr.aof")
    with path.open("ab") as file:
        file.write(content)


def test_data_that_is_slow_to_load_is_waited_for(tmp_path, wrap_program):
    with running_redis(tmp_path):
        pass
    append_to_data(tmp_path, b"*2\r\n$4\r\nINCR\r\n$1\r\nn\r\n" * 5000)
    wrap_program('exec "$REDIS" "$@" --key-load-delay 100')
    shown = []
    with running_redis(tmp_path, shown.append) as url:
        assert execute(url, "GET", "n") == "5000"
    assert shown[0].label == "Loading the saved batches"


def test_a_server_that_cannot_start_says_why(tmp_path, wrap_program):
    wrap_program('exec "$REDIS" "$@" --no-such-setting 1')
    with pytest.raises(QueueloopError, match=r"no-such-setting.*server\.log"), running_redis(tmp_path):
        pass
    assert processes_in(tmp_path) == []


@pytest.mark.parametrize(
    ("script", "needs_valkey", "is_used"),
    [
        ("echo Redis server v=6.2.6 sha=0", False, False),
        ("echo Redis server v=7.0.15 sha=0", False, True),
        ("echo Redis server v=10.0.0 sha=0", False, True),
        ("echo Redis server v=10.0.0 sha=0", True, False),
        ("echo Valkey server v=9.0.0 sha=0", True, True),
        ("exit 127", False, False),
    ],
)
def test_a_program_on_path_is_used_only_if_it_will_do(tmp_path, monkeypatch, script, needs_valkey, is_used):
    on_path, downloaded = tmp_path / "redis-server", tmp_path / "valkey-server" / "bin" / "valkey-server"
    on_path.write_text(f"#!/bin/sh\n{script}\n")
    on_path.chmod(0o700)
    downloaded.parent.mkdir(parents=True)
    downloaded.touch()
    monkeypatch.setenv("PATH", str(tmp_path))
    assert redis_program(tmp_path, print, needs_valkey=needs_valkey) == (on_path if is_used else downloaded)


def test_a_server_that_is_killed_at_every_start_is_given_up(tmp_path, wrap_program):
    wrap_program("kill -9 $$")
    with pytest.raises(QueueloopError, match="lack of memory"), running_redis(tmp_path):
        pass


def test_windows_is_pointed_to_wsl_or_docker(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(UsageError, match="WSL or with Docker"), shared_redis(tmp_path, tmp_path, print):
        pass


def test_a_home_that_is_a_file_is_a_usage_error(tmp_path):
    (tmp_path / "home").touch()
    with pytest.raises(UsageError, match="QUEUELOOP_HOME"), running_redis(tmp_path / "home"):
        pass


def test_a_server_without_room_to_write_is_a_storage_stop(tmp_path, wrap_program):
    wrap_program('[ -e ../full ] && echo "No space left on device" && exit 1; exec "$REDIS" "$@"')
    with running_redis(tmp_path) as url:
        pid = server_pid(url)
        (tmp_path / "full").touch()
        os.kill(pid, signal.SIGKILL)
        eventually(lambda: isinstance(why_redis_is_down(tmp_path), BatchStop))
        time.sleep(1.5)
        assert (tmp_path / "redis" / "server.log").read_text().count("No space") <= 3
        (tmp_path / "full").unlink()
        restarted(url, pid)
    (tmp_path / "full").touch()
    with pytest.raises(BatchStop, match="disk is full") as stop, running_redis(tmp_path):
        pass
    assert stop.value.cause == "storage"


def test_a_failed_install_names_the_ways_out_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (tmp_path / "valkey-server.part" / "prefix" / "bin").mkdir(parents=True)  # of an interrupted install
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        for name in ("HTTPS_PROXY", "https_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{refusing.getsockname()[1]}")
            monkeypatch.delenv(name.replace("HTTPS", "NO").replace("https", "no"), raising=False)
        with pytest.raises(QueueloopError, match=r"Cannot download Redis.*QUEUELOOP_REDIS_URL"):
            redis_program(tmp_path, lambda _: None)
    assert [path.name for path in tmp_path.iterdir()] == ["valkey-server.lock"]
