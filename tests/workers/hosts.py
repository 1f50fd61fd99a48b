"""Workers on hosts of their own: each has a network namespace, a name, and a disk that no other sees.

All of it lives in a sandbox of namespaces with no way out. The kernel removes its links, mounts and
processes when it ends, however it ends. An ordinary user needs unprivileged user namespaces.
"""

import contextlib
import os
import shutil
import subprocess
import sys

import pytest

from queueloop.runtime.downloads import default_cache
from queueloop.runtime.embedded_redis.server import redis_program
from queueloop.tracker.batches import Batches
from queueloop.tracker.connection import RedisConnection
from tests.support.model_server import ScriptedModel
from tests.support.project import REPOSITORY, Project
from tests.support.redis_process import RedisProcess
from tests.support.seaweed import AWS_ENV, Seaweed, isolate_aws, weed_program

HUB = "10.77.0.1"
NUMBERED = {"type": "object", "properties": {"number": {"type": "integer"}}, "required": ["number"]}
_NOBODY = "02:00:00:00:00:01"  # frames for this address vanish
_PATH = f"{os.environ.get('PATH', '')}:/usr/sbin:/sbin"
_SANDBOX = ["setpriv", "--pdeathsig", "KILL"]  # so that it never outlives what started it
_SANDBOX += ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
_SANDBOX += ["--map-root-user"] if os.geteuid() else []


def can_make_hosts():
    has_programs = all(shutil.which(name, path=_PATH) for name in ("setpriv", "unshare", "nsenter", "ip"))
    return has_programs and subprocess.run([*_SANDBOX, "true"], capture_output=True).returncode == 0


def in_sandbox(function, folder, **how):
    """Calls `function`, given as "module:name", with a Path. `how` is for subprocess.run."""
    weed_program()  # nothing can be downloaded inside
    redis_program(default_cache(), lambda _: None)
    call = "import sys, pathlib, pkgutil; pkgutil.resolve_name(sys.argv[1])(pathlib.Path(sys.argv[2]))"
    command = [*_SANDBOX, sys.executable, "-c", call, function, folder]
    return subprocess.run(command, cwd=REPOSITORY, env=os.environ | {"PATH": _PATH}, **how)


def _ip(command):
    subprocess.run(["ip", *command.split()], check=True)


class Hub:
    """Redis, S3, the scripted model and the producer. Only for use inside the sandbox."""

    def __init__(self, folder, script):
        self.folder = folder
        self._script = script
        self._hosts = 0

    def __enter__(self):
        assert os.getpid() == 1, "not in the sandbox"
        subprocess.run(["mount", "-t", "tmpfs", "none", "/run"], check=True)
        _ip("link set lo up")
        _ip(f"address add {HUB}/32 dev lo")
        with contextlib.ExitStack() as stack:
            isolate_aws(stack.enter_context(pytest.MonkeyPatch.context()))
            keeping = ("--appendonly", "yes", "--appendfsync", "always")
            redis = stack.enter_context(
                RedisProcess(self.folder / "redis", *keeping, password="dummy", host=HUB)
            )
            store = stack.enter_context(Seaweed(self.folder / "seaweed", HUB))
            self.model = stack.enter_context(ScriptedModel(self._script, host=HUB))
            self._servers = stack.pop_all()
        self.env = AWS_ENV | {"QUEUELOOP_REDIS_URL": redis.url, "QUEUELOOP_BLOB_URL": store.url("fleet")}
        self._batches = Batches(RedisConnection(redis.url, retry_seconds=30))
        self.producer = self.project("producer")
        return self

    def __exit__(self, *exception):
        self._servers.close()

    def project(self, name):
        (self.folder / name).mkdir()
        project = Project(self.folder / name)
        project.env |= self.env
        return project

    def enqueue(self, batch, source, concurrency):
        flags = ("--name", batch, "--concurrency", concurrency, "--max-cost", 1000)
        self.producer.cli(*self.producer.arguments(self.model, *flags, command="enqueue", source=source))

    def summary(self, batch):
        return self._batches.state(batch).summary

    def host(self):
        self._hosts += 1
        return Host(self, self._hosts)


class Host:
    def __init__(self, hub, number):
        self.name, self.address = f"host{number}", f"10.77.{number}.2"
        self.disk = hub.project(self.name)
        self._hub = hub
        self._gateway = f"10.77.{number}.1"
        name = self.name
        _ip(f"netns add {name}")
        _ip(f"link add {name} type veth peer name eth0 netns {name}")
        for place, link, address in (("", name, self._gateway), (f"-n {name}", "eth0", self.address)):
            _ip(f"{place} address add {address}/24 dev {link}")
            _ip(f"{place} link set {link} up")
        _ip(f"-n {name} link set lo up")
        _ip(f"-n {name} route add {HUB} via {self._gateway}")

    @property
    def calls(self):
        return [call for call in self._hub.model.calls if call.peer == self.address]

    def start_worker(self, **env):
        """Its own folder is mounted over the one that holds everyone's."""
        shared = str(self._hub.folder)
        enter = 'hostname "$1" && mount --bind "$2/$1" "$2" && cd "$2" && shift 2 && exec "$@"'
        through = ["nsenter", f"--net=/run/netns/{self.name}", "unshare", "--mount", "--uts"]
        through += ["sh", "-c", enter, "-", self.name, shared]
        own = {"QUEUELOOP_HOME": f"{shared}/home", "QUEUELOOP_CACHE": f"{shared}/cache", "PYTHONPATH": shared}
        self.worker = self.disk.start("worker", through=through, **own, **env)

    def cut(self):
        """Packets are dropped both ways, and neither side is told."""
        _ip(f"neighbour replace {self.address} lladdr {_NOBODY} dev {self.name}")
        _ip(f"-n {self.name} neighbour replace {self._gateway} lladdr {_NOBODY} dev eth0")

    def heal(self):
        _ip(f"neighbour delete {self.address} dev {self.name}")
        _ip(f"-n {self.name} neighbour delete {self._gateway} dev eth0")
