"""A Redis on a loopback port, as a user would run one beside queueloop."""

import contextlib
import socket
import subprocess

import redis

from queueloop.runtime.downloads import default_cache
from queueloop.runtime.embedded_redis.server import redis_program
from tests.support.project import wait_until


def free_ports(count, host="127.0.0.1"):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server((host, 0))).getsockname()[1] for _ in range(count)]


class RedisProcess:
    def __init__(self, folder, *options, password=None, host="127.0.0.1"):
        folder.mkdir(exist_ok=True)
        (port,) = free_ports(1, host)
        program = redis_program(default_cache(), lambda _: None)
        self._command = [
            program,
            "--bind",
            host,
            "--port",
            str(port),
            "--dir",
            folder,
            "--save",
            "",
            *options,
        ]
        self._command += ["--requirepass", password] if password else []
        self.url = f"redis://{f':{password}@' if password else ''}{host}:{port}/0"
        self.client = redis.Redis.from_url(self.url, decode_responses=True)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.client.close()
        self.kill()

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        wait_until(self._answers)

    def kill(self):
        self._process.kill()
        self._process.wait()

    def _answers(self):
        with contextlib.suppress(redis.ConnectionError):
            return self.client.ping()
        return False
