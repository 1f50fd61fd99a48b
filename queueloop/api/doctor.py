"""`queueloop doctor`: health checks of Redis, the disk, the workers, the model and its key."""

import asyncio
import secrets
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from queueloop.api.plan import model_of
from queueloop.core.progress import OnProgress
from queueloop.errors import QueueloopError
from queueloop.models.chat import CallFailed, ErrorKind, Message, Request
from queueloop.models.choice import ModelChoice
from queueloop.models.keys import missing_key
from queueloop.models.retirement import retirement_of
from queueloop.runtime.blobs import Blobs
from queueloop.runtime.disk import disk_full, is_full
from queueloop.runtime.embedded_redis.safety_copies import DAMAGED, list_safety_copies
from queueloop.runtime.worker_process import ALL_BATCHES_PREFIX
from queueloop.settings import Settings, settings_file
from queueloop.tracker.session import open_session

_LOW_DISK_BYTES = 500_000_000


@dataclass(frozen=True)
class Diagnosis:
    subject: str
    level: Literal["ok", "warning", "problem"]
    message: str


def diagnose(settings: Settings, on_progress: OnProgress, *, repairs: bool = False) -> Iterator[Diagnosis]:
    yield Diagnosis("settings", "ok", str(settings_file() or "no queueloop.toml; the defaults apply"))
    yield from _check_redis(settings, on_progress, repairs)
    for copy in list_safety_copies(settings.home, DAMAGED):
        yield Diagnosis("redis", "warning", f"Its data was repaired. The damaged files are kept in {copy}.")
    if settings.blob_url:
        yield _check_blobs(settings.blob_url)
    if is_full(settings.home):
        yield Diagnosis("disk", "problem", str(disk_full(settings.home)))
    elif settings.home.is_dir():
        free = shutil.disk_usage(settings.home).free
        yield Diagnosis(
            "disk",
            "ok" if free > _LOW_DISK_BYTES else "warning",
            f"{free / 1e9:.1f} GB free in {settings.home}",
        )
    yield from _check_model(model_of(settings))


def _check_redis(settings: Settings, on_progress: OnProgress, repairs: bool) -> Iterator[Diagnosis]:
    try:
        with open_session(settings, on_progress, repairs=repairs) as session:
            session.connection.stamp_format()  # a write, which a full or read-only Redis refuses
            where = (
                session.connection.address.label
                if settings.redis_url
                else "queueloop's own, started on demand"
            )
            yield Diagnosis("redis", "ok", where)
            yield from (
                Diagnosis("redis", "warning", warning) for warning in session.connection.durability_warnings()
            )
            alive = session.fleet.live_workers()
            left = sum(session.batches.state(batch).summary.left for batch in session.batches.names())
            if alive:
                standing = sum(name.startswith(ALL_BATCHES_PREFIX) for name in alive)
                yield Diagnosis("workers", "ok", f"{len(alive)} running, {standing} of them for every batch")
            elif left:
                yield Diagnosis(
                    "workers", "warning", f"none, and {left} items wait. Start `queueloop worker`."
                )
            else:
                yield Diagnosis("workers", "ok", "none running; `queueloop run` starts its own")
    except QueueloopError as error:
        yield Diagnosis("redis", "problem", str(error))


def _check_blobs(url: str) -> Diagnosis:
    try:
        blobs = Blobs(url, f":doctor {secrets.token_hex(4)}")  # no batch has such a name
        blobs.get(blobs.put(b"This is a test of the blob store."))
        blobs.delete_all()
    except (QueueloopError, OSError) as error:
        return Diagnosis("blobs", "problem", str(error))
    return Diagnosis("blobs", "ok", f"{url} took, gave back and deleted a test blob")


def _check_model(choice: ModelChoice) -> Iterator[Diagnosis]:
    if retirement := retirement_of(choice):
        yield Diagnosis("model", "problem" if retirement.is_shut_down else "warning", retirement.message)
        if retirement.is_shut_down:
            return
    if choice.provider == "none":
        yield Diagnosis("model", "ok", "none: proposals only")
    elif choice.provider == "local":
        yield _check_local_model(choice)
    elif problem := missing_key(choice):
        yield Diagnosis("key", "problem", problem)
    else:
        yield asyncio.run(_test_call(choice))
        if choice.needs_price:
            yield Diagnosis("price", "warning", "unknown, so a run is refused until you give --price IN,OUT.")
        elif choice.pricing == "unknown":
            yield Diagnosis(
                "price", "warning", "unknown, so only the token ceiling holds. Give --price IN,OUT."
            )


def _check_local_model(choice: ModelChoice) -> Diagnosis:
    from queueloop.runtime.downloads import default_cache
    from queueloop.runtime.local_model.files import DEFAULT_MODEL, is_fetched

    name = choice.name or DEFAULT_MODEL
    state = "on this machine" if is_fetched(name, default_cache()) else "fetched when an item first needs it"
    return Diagnosis("model", "ok", f"local, {name}, {state}; no key is needed")


async def _test_call(choice: ModelChoice) -> Diagnosis:
    from queueloop.models.client import ModelClient

    model = ModelClient(choice)
    try:
        await model.ask(Request("This is a connection test.", (Message("user", "Say OK."),), 16), timeout=30)
    except CallFailed as failure:
        return Diagnosis("key" if failure.kind is ErrorKind.AUTH else "model", "problem", str(failure))
    finally:
        await model.close()
    return Diagnosis("model", "ok", f"{choice.label} answered a test call of a few tokens")
