"""Parsing documents in killable processes for a synchronous caller, with a cache of the slow results."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial

from pydantic import TypeAdapter, ValidationError

from queueloop.core.document import Document
from queueloop.errors import ItemError
from queueloop.ingest.search_index.read_cache import ReadCache
from queueloop.runtime.blobs import digest_of
from queueloop.runtime.cpu import usable_cores
from queueloop.runtime.isolation import IsolatedFailure, Isolation

DocumentOrError = Document | str
StartReading = Callable[[bytes, bool], Future[DocumentOrError]]  # takes the content, and whether it is a mail

_SLOW_FORMATS = ("pdf", "image")
_MAX_PROCESSES = 3
_READ_TIMEOUT_SECONDS = 300
_CACHE_ENTRY: TypeAdapter[DocumentOrError] = TypeAdapter(DocumentOrError)


@contextmanager
def document_reader(function: str, cache: ReadCache, memory_mb: int) -> Iterator[StartReading]:
    """`function` is "module:name" of what takes `(content, ocr, is_mail)` and gives a Document."""
    from anyio.from_thread import start_blocking_portal  # only a job that searches needs it

    isolation = Isolation(processes=min(usable_cores(), _MAX_PROCESSES), memory_mb=memory_mb)
    # The portal runs an event loop in a thread, because the caller's thread may already be running one.
    with start_blocking_portal() as portal:
        try:
            yield partial(portal.start_task_soon, _read, isolation, function, cache)
        finally:
            portal.call(isolation.close)


async def _read(
    isolation: Isolation, function: str, cache: ReadCache, content: bytes, is_mail: bool
) -> DocumentOrError:
    name = digest_of(content) + ("-mail" if is_mail else "")
    if cached := cache.get(name):
        with suppress(ValidationError):
            return _CACHE_ENTRY.validate_json(cached)
    result: DocumentOrError
    try:
        result = await isolation.call(function, content, True, is_mail, timeout=_READ_TIMEOUT_SECONDS)
    except IsolatedFailure as failure:  # not cached: a crash or timeout may not recur
        return f"The file could not be read. {failure}"
    except ItemError as error:  # cached: it takes a slow OCR run to learn that a photo has no text
        result = error.message
    if isinstance(result, str) or result.format in _SLOW_FORMATS:
        with suppress(ValueError):  # text that is not Unicode
            cache.put(name, _CACHE_ENTRY.dump_json(result))
    return result
