"""The local model, served on loopback in the OpenAI protocol."""

import contextlib
import ctypes
import hashlib
import http.client
import json
import os
import re
import secrets
import socket
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from queueloop.core.progress import OnProgress, Progress
from queueloop.errors import BatchStop, QueueloopError
from queueloop.runtime.conda_forge import Package, ensure_installed
from queueloop.runtime.local_model import process
from queueloop.runtime.local_model.files import model_file
from queueloop.runtime.server_parent import LOG
from queueloop.runtime.shared_server import Health, ServerSpec, failure_log, use_server

# Below the range that Linux and macOS hand to outgoing connections, so none takes the port during a restart.
_PORTS = range(20000, 32768)
_OPENMP = "libgomp.so.1"
_LLAMA_ERROR = re.compile(r"^[\d.]+ E (.+)$", re.M)


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    api_key: str = field(repr=False)
    context_tokens: int


@contextlib.contextmanager
def shared_model(name: str, home: Path, cache: Path, on_progress: OnProgress) -> Iterator[Endpoint]:
    """Yields once the model answers. The endpoint stays valid when the server is restarted."""
    with contextlib.ExitStack() as stack:
        try:
            server = _ModelServer(
                model_file(name, cache, on_progress), home, _missing_libraries(cache, on_progress)
            )
            on_progress(Progress(f"Loading {name}"))
            stack.enter_context(use_server(server.spec))
        except QueueloopError as error:
            raise BatchStop(
                error.cause if isinstance(error, BatchStop) else "model",
                f"The local model {name} is not available. {error} "
                "To go on without a model, use --model none.",
            ) from error
        yield server.endpoint()


def _missing_libraries(cache: Path, on_progress: OnProgress) -> list[Path]:
    """llama.cpp's wheel expects the system's OpenMP library, which slim Linux systems lack."""
    if sys.platform != "linux":
        return []
    try:
        ctypes.CDLL(_OPENMP)
    except OSError:
        package = Package("the OpenMP library", "libgomp", "lib/libgomp.so.1.0.0", "install libgomp1")
        return [ensure_installed(package, cache, on_progress)]
    return []


class _ModelServer:
    def __init__(self, model: Path, home: Path, libraries: list[Path]) -> None:
        self._model = model
        self._folder = home.resolve() / "models" / hashlib.sha256(os.fsencode(model)).hexdigest()[:16]
        self._access_file = self._folder / process.ACCESS_FILE
        self._context_tokens = 0
        command = [sys.executable, "-P", "-m", process.__name__, *map(str, (model, *libraries))]
        self.spec = ServerSpec(
            self._folder, command, self._write_access_file, self._health, self._startup_error
        )

    def endpoint(self) -> Endpoint:
        port, key = self._read_access_file()
        return Endpoint(f"http://127.0.0.1:{port}/v1", key, self._context_tokens)

    def _write_access_file(self) -> None:
        self._access_file.touch(0o600)
        self._access_file.write_text(json.dumps({"port": _free_port(), "key": secrets.token_urlsafe(32)}))

    def _read_access_file(self) -> tuple[int, str]:
        access = json.loads(self._access_file.read_bytes())
        return access["port"], access["key"]

    def _health(self) -> Health:
        port, key = self._read_access_file()
        try:
            with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=10)) as connection:
                connection.request("GET", "/props", headers={"Authorization": f"Bearer {key}"})
                response = connection.getresponse()
                if response.status == http.HTTPStatus.SERVICE_UNAVAILABLE:
                    return "loading"
                self._context_tokens = json.load(response)["default_generation_settings"]["n_ctx"]
        except (OSError, http.client.HTTPException, ValueError, KeyError):
            return "unreachable"
        return "ready"

    def _startup_error(self) -> QueueloopError:
        log = failure_log(self._folder)
        cause = " ".join(_LLAMA_ERROR.findall(log)[:1] or log.strip().splitlines()[-1:]) or "no answer"
        return QueueloopError(
            f"{self._model} cannot be loaded: {cause.rstrip('.')}. The log is {self._folder / LOG}."
        )


def _free_port() -> int:
    for port in secrets.SystemRandom().sample(_PORTS, 100):
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port
    raise QueueloopError("No port on 127.0.0.1 can be opened for it.")
