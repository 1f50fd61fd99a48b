"""Parsing documents in killable processes for a synchronous caller, with a cache of the slow results."""

import asyncio
import threading
from concurrent.futures import Future
from contextlib import suppress
from typing import Self

from pydantic import TypeAdapter, ValidationError

from queueloop.core.document import Document
from queueloop.errors import ItemError
from queueloop.ingest.search_index.read_cache import ReadCache
from queueloop.runtime.blobs import digest_of
from queueloop.runtime.cpu import usable_cores
from queueloop.runtime.isolation import IsolatedFailure, Isolation

DocumentOrError = Document | str

_SLOW_FORMATS = ("pdf", "image")
_MAX_PROCESSES = 3
_READ_TIMEOUT_SECONDS = 300
_CACHE_ENTRY: TypeAdapter[DocumentOrError] = TypeAdapter(DocumentOrError)


class DocumentReader:
    """Runs its own event loop in a thread, because the caller's thread may already be running one."""

    def __init__(self, function: str, cache: ReadCache, memory_mb: int) -> None:
        """`function` is "module:name" of what takes `(content, ocr, is_mail)` and gives a Document."""
        self._function = function
        self._cache = cache
        self._isolation = Isolation(processes=min(usable_cores(), _MAX_PROCESSES), memory_mb=memory_mb)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def start(self, content: bytes, is_mail: bool) -> Future[DocumentOrError]:
        return asyncio.run_coroutine_threadsafe(self._read(content, is_mail), self._loop)

    async def _read(self, content: bytes, is_mail: bool) -> DocumentOrError:
        name = digest_of(content) + ("-mail" if is_mail else "")
        if cached := self._cache.get(name):
            with suppress(ValidationError):
                return _CACHE_ENTRY.validate_json(cached)
        result: DocumentOrError
        try:
            result = await self._isolation.call(
                self._function, content, True, is_mail, timeout=_READ_TIMEOUT_SECONDS
            )
        except IsolatedFailure as failure:  # not cached: a crash or timeout may not recur
            return f"The file could not be read. {failure}"
        except ItemError as error:  # cached: it takes a slow OCR run to learn that a photo has no text
            result = error.message
        if isinstance(result, str) or result.format in _SLOW_FORMATS:
            with suppress(ValueError):  # text that is not Unicode
                self._cache.put(name, _CACHE_ENTRY.dump_json(result))
        return result

    async def _close(self) -> None:
        reads = asyncio.all_tasks() - {asyncio.current_task()}
        for read in reads:
            read.cancel()
        await self._isolation.close()
        await asyncio.gather(*reads, return_exceptions=True)
