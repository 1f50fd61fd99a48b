"""The `fetch` tool: a bounded GET from allowed hosts. The download runs in an isolated process."""

import asyncio
import zlib
from typing import TYPE_CHECKING

from queueloop.core.charsets import codec_of_label, codec_of_markup
from queueloop.core.encoding import decode
from queueloop.models.chat import ToolSpec
from queueloop.tools.config import Fetch
from queueloop.tools.outputs import Output
from queueloop.tools.tool import Storage

if TYPE_CHECKING:
    from aiohttp import ClientResponse, ClientSession
    from yarl import URL

_REDIRECTS = (301, 302, 303, 307, 308)
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


class _FetchError(Exception):
    pass


def describe_fetch(config: Fetch) -> ToolSpec:
    return ToolSpec(
        "fetch",
        f"Get the text at an http(s) URL. Allowed hosts: {', '.join(config.hosts)}.",
        {
            "type": "object",
            "properties": {"url": {"type": "string"}},
            "required": ["url"],
            "additionalProperties": False,
        },
    )


async def fetch(address: str, config: Fetch, seconds: float, storage: Storage) -> Output:
    import aiohttp

    deadline = asyncio.get_running_loop().time() + seconds
    try:
        # aiohttp's own decompression passes off a gzip stream that stops short as whole.
        async with aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(), auto_decompress=False, headers={"Accept-Encoding": "gzip"}
        ) as session:
            async with asyncio.timeout_at(deadline):
                response = await _get_following_redirects(session, address, config)
            async with response:
                body, cut_off = await _body(response, config.max_bytes, deadline)
        failed = response.status >= 300
        text = _body_text(body, response)
    except _FetchError as error:
        return storage.store(str(error), failed=True)
    except TimeoutError:
        return storage.store(f"The server did not answer within {seconds:g} s.", failed=True)
    except (aiohttp.ClientError, ValueError) as error:
        return storage.store(f"It could not be fetched: {error}", failed=True)
    if failed:
        text = f"HTTP {response.status} {response.reason}\n{text}".strip()
    return storage.store(text, failed=failed, cut_off=cut_off)


async def _get_following_redirects(session: "ClientSession", address: str, config: Fetch) -> "ClientResponse":
    from yarl import URL

    # Check and request the same URL object, so that two parsers cannot disagree about its host.
    url = URL(address.strip())
    for _ in range(config.max_redirects + 1):
        _check_allowed(url, config.hosts)
        response = await session.get(url, allow_redirects=False)
        if response.status not in _REDIRECTS or "Location" not in response.headers:
            return response
        response.close()
        url = url.join(URL(response.headers["Location"]))
    raise _FetchError(f"It redirects more than {config.max_redirects} times.")


def _check_allowed(url: "URL", hosts: list[str]) -> None:
    from yarl import URL

    if url.scheme not in ("http", "https") or not url.raw_host:
        raise _FetchError("Only full http:// and https:// addresses can be fetched.")
    host = url.raw_host.lower().removesuffix(".")
    for entry in hosts:
        allowed = URL("//" + entry.removeprefix("*."))
        matches = host.endswith(f".{allowed.raw_host}") if entry[0] == "*" else host == allowed.raw_host
        if matches and allowed.explicit_port in (None, url.port):
            return
    raise _FetchError(f"{url.host_port_subcomponent} is not an allowed host. Allowed: {', '.join(hosts)}.")


async def _body(response: "ClientResponse", max_bytes: int, deadline: float) -> tuple[bytearray, str | None]:
    """The decompressed body, and the reason if it is incomplete."""
    import aiohttp

    encoding = response.headers.get("Content-Encoding", "identity").lower()
    if encoding not in ("identity", "gzip", "x-gzip", "deflate"):
        raise _FetchError(f"It is compressed as {encoding}, which cannot be read.")
    body = bytearray()
    inflater = None
    try:
        async with asyncio.timeout_at(deadline):
            async for chunk in response.content.iter_chunked(1 << 16):
                if encoding == "identity":
                    body += chunk
                while encoding != "identity" and chunk and len(body) <= max_bytes:
                    if inflater is None or inflater.eof:  # gzip streams may follow one another
                        inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
                    body += inflater.decompress(chunk, max_bytes + 1 - len(body))
                    chunk = inflater.unused_data
                if len(body) > max_bytes:
                    del body[max_bytes:]
                    return body, f"the download reached its limit of {max_bytes} bytes"
    except TimeoutError:
        return body, f"the deadline passed after {len(body)} bytes"
    except (aiohttp.ClientError, zlib.error):
        return body, f"the transfer broke after {len(body)} bytes"
    partial = response.status == 206 or (inflater and not inflater.eof)
    return body, "the server sent only a part" if partial else None


def _body_text(body: bytearray, response: "ClientResponse") -> str:
    content = bytes(body)
    text = decode(content, codec_of_label(response.charset or "") or codec_of_markup(content))
    if "\0" in text[:8192] or text.startswith("%PDF-"):
        raise _FetchError(f"It is not text but {response.content_type}.")
    if response.content_type not in ("text/html", "application/xhtml+xml"):
        return text
    from inscriptis import get_text  # type: ignore[import-untyped, unused-ignore]
    from inscriptis.model.config import ParserConfig  # type: ignore[import-untyped, unused-ignore]

    return str(get_text(text, ParserConfig(display_links=True))).strip()
