"""Finding or downloading a Redis, starting it as a shared server, and explaining why it is down."""

import contextlib
import hashlib
import os
import re
import shutil
import socket
import stat
import subprocess
from collections.abc import Iterator
from pathlib import Path

from queueloop.core.progress import OnProgress, Progress
from queueloop.errors import BatchStop, QueueloopError, UsageError
from queueloop.runtime.disk import disk_full, is_full
from queueloop.runtime.embedded_redis.repair import (
    AOF_FOLDER,
    CANNOT_LOAD,
    RESTORE_ADVICE,
    DataDamaged,
    repair,
)
from queueloop.runtime.locks import require_unix
from queueloop.runtime.server_parent import LOG
from queueloop.runtime.shared_server import Health, ServerSpec, failure_log, latest_failure, use_server

_SETTINGS = {
    "port": "0",
    "unixsocketperm": "600",
    "dir": ".",
    "save": "",
    "appendonly": "yes",
    "appendfsync": "always",
    "aof-load-truncated": "no",  # or Redis would silently drop everything after a damaged length
    "hz": "100",  # the end of a rewrite and a request to stop are noticed at the next tick
    "maxmemory-policy": "noeviction",
    "hash-max-listpack-value": "1024",
}
# Fits macOS's limit of 104 bytes, and needs no quoting in a URL or in Redis's arguments.
_PLAIN_SOCKET_PATH = re.compile(r"[A-Za-z0-9_./-]{1,100}")
_DISK_FULL = re.compile("No space left|quota exceeded|File too large|File size limit|short write", re.I)
_WARNING = re.compile(r"^\d+:\w .*? # (?!WARNING)(.+)$", re.M)


@contextlib.contextmanager
def shared_redis(
    home: Path, cache: Path, on_progress: OnProgress, *, force_repair: bool = False
) -> Iterator[str]:
    """Yields the URL of this home's Redis, which stays the same when the server is restarted."""
    folder = redis_folder(home)
    program = redis_program(cache, on_progress, needs_valkey=_has_valkey_format(folder))
    address = _socket_path(folder)
    command = [str(program), "--unixsocket", str(address)]
    for name, value in _SETTINGS.items():
        command += [f"--{name}", value]

    def health() -> Health:
        answer = _ping(address)
        if answer == "loading":
            on_progress(Progress("Loading the saved batches"))
        return answer

    server = ServerSpec(
        folder,
        command,
        prepare=lambda: _make_private(address.parent),
        health=health,
        startup_error=lambda: why_redis_is_down(home),
        repair=lambda failure: repair(folder, program, failure, force=force_repair),
        is_damaged=lambda: bool(CANNOT_LOAD.search(failure_log(folder))),
    )
    with use_server(server):
        yield f"unix://{address}"


def redis_program(cache: Path, on_progress: OnProgress, *, needs_valkey: bool = False) -> Path:
    """One on PATH if it is new enough, or else the download."""
    require_unix()
    for found in filter(None, map(shutil.which, ("redis-server", "valkey-server"))):
        if _major_version(found, "Valkey" if needs_valkey else "") >= (9 if needs_valkey else 7):
            return Path(found).absolute()
    from queueloop.runtime.conda_forge import Package, ensure_installed

    alternative = "install Redis 7 or later or Valkey yourself, or set QUEUELOOP_REDIS_URL"
    valkey = Package("Redis (Valkey)", "valkey-server >=8", "bin/valkey-server", alternative)
    return ensure_installed(valkey, cache, on_progress)


def disk_full_error_if_any(home: Path) -> BatchStop | None:
    """The disk-full error, if that is why Redis is down. It just exits, so its clients cannot tell."""
    folder = redis_folder(home)
    # On a full disk, the error may not have reached the log.
    return disk_full(folder) if _DISK_FULL.search(latest_failure(folder)) or is_full(folder) else None


def why_redis_is_down(home: Path) -> QueueloopError:
    """The error to show when this home's Redis does not start or does not stay up."""
    folder = redis_folder(home)
    log = failure_log(folder)
    if _DISK_FULL.search(log) or is_full(folder):
        return disk_full(folder)
    cause = " ".join(_WARNING.findall(log)[-2:] or log.strip().splitlines()[-3:]) or "it does not answer"
    if "Can't handle RDB format version" in log:
        return UsageError(
            f"The data in {folder / AOF_FOLDER} was written by a newer Redis or Valkey than the one found. "
            "Put that one on PATH again."
        )
    if CANNOT_LOAD.search(log):
        return DataDamaged(
            f"Redis cannot load the data in {folder / AOF_FOLDER}, and it cannot be repaired. "
            f"{folder / LOG} says more. {RESTORE_ADVICE}"
        )
    return QueueloopError(
        f"Redis cannot run: {cause.rstrip('.')}. Its log is {folder / LOG}. "
        "To use another Redis, set QUEUELOOP_REDIS_URL."
    )


def drop_logs(home: Path) -> None:
    """Erases the servers' logs, whose crash reports may quote data, and any dump left by a manual SAVE."""
    folder = redis_folder(home)
    for log in (folder / LOG, *home.glob(f"models/*/{LOG}")):
        with contextlib.suppress(FileNotFoundError):
            os.truncate(log, 0)
        log.with_suffix(".old.log").unlink(missing_ok=True)
    (folder / "dump.rdb").unlink(missing_ok=True)


def redis_folder(home: Path) -> Path:
    return home.resolve() / "redis"


def _major_version(program: str, product: str) -> int:
    """0 for a program that does not run, or is another product."""
    try:
        output = subprocess.run([program, "--version"], capture_output=True, timeout=20).stdout
    except (OSError, subprocess.TimeoutExpired):
        return 0
    found = re.search(rf"{product} [Ss]erver v=(\d+)", output.decode(errors="replace"))
    return int(found[1]) if found else 0


def _has_valkey_format(folder: Path) -> bool:
    """Redis cannot read what Valkey 9 wrote, so a Redis that is installed later must not be chosen."""
    with contextlib.suppress(OSError):  # a rewrite has just replaced it
        for path in (folder / AOF_FOLDER).glob("*.base.rdb"):
            with path.open("rb") as file:
                return file.read(6) == b"VALKEY"
    return False


def _socket_path(folder: Path) -> Path:
    beside_data = folder / "redis.sock"
    if _PLAIN_SOCKET_PATH.fullmatch(str(beside_data)):
        return beside_data
    # Not TMPDIR: it can be long too, and can differ between the commands that share this home.
    name = hashlib.sha256(os.fsencode(folder)).hexdigest()[:24]
    return Path(f"/tmp/queueloop-{os.getuid()}/{name}.sock")


def _make_private(folder: Path) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid():
        raise UsageError(f"{folder} is not a folder of yours. Remove it, or choose another QUEUELOOP_HOME.")
    folder.chmod(0o700)


def _ping(address: Path) -> Health:
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(2)
            connection.connect(str(address))
            connection.sendall(b"PING\r\n")
            reply = connection.recv(256)
    except OSError:
        return "unreachable"
    if reply.startswith(b"-LOADING"):
        return "loading"
    # Any other error reply means that the server is up, and its clients can report the error better.
    return "ready" if reply else "unreachable"
