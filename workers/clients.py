"""A worker's model clients. Each is made, and the local model fetched and loaded, when an item needs it."""

import asyncio
import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from queueloop.core.progress import Progress
from queueloop.core.slow_imports import slow_imports
from queueloop.errors import BatchStop
from queueloop.item_work.cpu_lock import CpuLock
from queueloop.models.choice import ModelChoice

if TYPE_CHECKING:
    from queueloop.models.client import ModelClient


class Clients:
    def __init__(self, home: Path, cpu_lock: CpuLock, on_progress: Callable[[Progress | None], None]) -> None:
        self._home = home
        self._cpu_lock = cpu_lock
        self._on_progress = on_progress
        self._models: dict[ModelChoice, asyncio.Future[ModelClient]] = {}
        self._servers = contextlib.ExitStack()

    async def client(self, choice: ModelChoice) -> "ModelClient":
        if choice not in self._models:
            self._models[choice] = asyncio.ensure_future(self._start(choice))
        opening = self._models[choice]
        try:
            return await asyncio.shield(opening)
        except Exception:
            if self._models.get(choice) is opening:
                del self._models[choice]  # so that a resumed batch tries again
            raise

    async def close(self) -> None:
        for opening in self._models.values():
            if opening.done() and not opening.exception():
                await opening.result().close()
        await asyncio.to_thread(self._servers.close)

    async def _start(self, choice: ModelChoice) -> "ModelClient":
        client = await asyncio.to_thread(self._open, choice)
        await client.learn_context()
        return client

    def _open(self, choice: ModelChoice) -> "ModelClient":
        with slow_imports():
            if choice.needs_price:  # a batch of an earlier release, or a worker with an older catalogue
                raise BatchStop(
                    "model",
                    f"The cost ceiling needs the price of {choice.label}. Give it with --price IN,OUT.",
                )
            from queueloop.models.client import ModelClient

        local = self._serve(choice.name) if choice.provider == "local" else None
        with slow_imports():
            return ModelClient(
                choice, local=local, cpu_lock=self._cpu_lock.exclusive if local else contextlib.nullcontext
            )

    def _serve(self, name: str) -> tuple[str, str, int]:
        from queueloop.runtime.downloads import default_cache
        from queueloop.runtime.local_model.files import DEFAULT_MODEL
        from queueloop.runtime.local_model.server import shared_model

        try:
            server = shared_model(name or DEFAULT_MODEL, self._home, default_cache(), self._on_progress)
            served = self._servers.enter_context(server)
        finally:
            self._on_progress(None)
        return served.base_url, served.api_key, served.context_tokens
