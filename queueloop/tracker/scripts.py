"""Loads the tracker's Lua scripts with their includes, and classifies Redis errors."""

import json
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from redis import exceptions, sentinel
from redis.asyncio import sentinel as async_sentinel

from queueloop.errors import BatchStop

OUT_OF_MEMORY_MESSAGE = "Redis is out of memory. Raise its maxmemory, or delete old batches."
CLUSTER_MESSAGE = (
    "redis_url names a Redis Cluster, which queueloop cannot use: its scripts need every key on one server. "
    "Use a single Redis or Valkey, with or without Sentinel, or unset QUEUELOOP_REDIS_URL."
)
LUA = files("queueloop.tracker") / "lua"
_NO_MASTER = (sentinel.MasterNotFoundError, async_sentinel.MasterNotFoundError)


def includes_of(source: str) -> list[str]:
    """The files of lua/include/ that a Lua file names in lines such as `-- include: base, states`."""
    lines = re.findall(r"^-- include:(.*)", source, re.MULTILINE)
    return [name.strip() for line in lines for name in line.split(",")]


@cache
def source_of(name: str) -> str:
    """A script as Redis gets it: each include once, after those that it needs, and then the script."""
    included: dict[str, str] = {}

    def add_includes(source: str) -> None:
        for include in includes_of(source):
            if include not in included:
                text = (LUA / "include" / f"{include}.lua").read_text("utf-8")
                add_includes(text)
                included[include] = text

    script = (LUA / f"{name}.lua").read_text("utf-8")
    add_includes(script)
    return "\n".join([*included.values(), script])


def encode(args: Mapping[str, Any]) -> str:
    # Lua reads a JSON null as a true value, so None is left out.
    return json.dumps({name: value for name, value in args.items() if value is not None})


def storable(text: str) -> str:
    """Replaces lone surrogates, which a file name can hold and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def is_transient(error: BaseException) -> bool:
    """Whether a retry may succeed. Retrying is safe, since every script is idempotent."""
    if isinstance(error, exceptions.AuthenticationError):
        return False
    if isinstance(error, exceptions.ConnectionError | exceptions.TimeoutError | exceptions.ReadOnlyError):
        return True
    return isinstance(error, exceptions.ResponseError) and str(error).startswith(("BUSY", "NOREPLICAS"))


def is_locked_for_backup(error: BaseException) -> bool:
    return str(error).startswith("BUSY with a backup")


def cannot_persist(error: BaseException) -> bool:
    return isinstance(error, exceptions.ResponseError) and "MISCONF" in str(error)


def too_old_message(server: str) -> str:
    return (
        f"redis_url names {server}, and queueloop needs 6.2 or later. "
        "Upgrade it, or unset QUEUELOOP_REDIS_URL to use queueloop's own."
    )


def to_batch_stop(error: exceptions.RedisError) -> BatchStop:
    if isinstance(error, exceptions.OutOfMemoryError) or "OOM command" in str(error):
        return BatchStop("storage", OUT_OF_MEMORY_MESSAGE, retry_in=30)
    if cannot_persist(error):
        return BatchStop("storage", "Redis cannot write to its disk, which is probably full.", retry_in=30)
    if isinstance(error, exceptions.AuthenticationError):
        return BatchStop("storage", "Redis refused the user or password in redis_url, or wants one.")
    if isinstance(error, exceptions.ClusterError | exceptions.AskError) or "cluster mode" in str(error):
        return BatchStop("storage", CLUSTER_MESSAGE)
    if isinstance(error, _NO_MASTER):
        return BatchStop("outage", "Redis cannot be reached: no Sentinel knows a master that is up.")
    text = str(error).partition(", with args")[0]  # Redis quotes a command that it does not know
    if text.startswith("unknown command") and "HELLO" in text:
        return BatchStop("storage", too_old_message("a Redis older than 6"))
    if "DB index is out of range" in text:
        text += ". Correct its number in redis_url. If that names a Redis Cluster, queueloop cannot use it."
    if "CERTIFICATE_VERIFY_FAILED" in text:
        text += " For a private CA, add ?ssl_ca_certs=FILE to redis_url."
    if is_transient(error):
        return BatchStop("outage", f"Redis cannot be reached: {text}")
    return BatchStop("storage", f"Redis refused a command: {text}")
