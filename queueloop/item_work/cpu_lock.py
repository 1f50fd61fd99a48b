"""A lock on the CPU. OCR shares it and the local model holds it alone: side by side, both are very slow."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from queueloop.runtime.cpu import usable_cores


class CpuLock:
    def __init__(self) -> None:
        self._shares = max(1, usable_cores() // 2)
        self._free = asyncio.Semaphore(self._shares)
        self._queue = asyncio.Lock()  # first come, first served, so neither side starves

    def shared(self) -> contextlib.AbstractAsyncContextManager[None]:
        return self._take(1)

    def exclusive(self) -> contextlib.AbstractAsyncContextManager[None]:
        return self._take(self._shares)

    @contextlib.asynccontextmanager
    async def _take(self, shares: int) -> AsyncIterator[None]:
        async with contextlib.AsyncExitStack() as held:
            async with self._queue:
                for _ in range(shares):
                    await held.enter_async_context(self._free)
            yield
