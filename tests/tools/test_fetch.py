import asyncio
import gzip
import random
from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from queueloop.tools.config import Fetch

NOISE = random.Random(0).randbytes(20_000).hex()
GZIP = {"Content-Encoding": "gzip"}
PAGES = {
    "/plain": {"text": "Grüße"},
    "/exact": {"text": "x" * 50_000},
    "/latin": {"body": "Grüße".encode("cp1252")},
    "/html": {"text": "<script>code()</script><p>Hello</p>", "content_type": "text/html"},
    "/binary": {"body": b"\x89PNG\0\0", "content_type": "image/png"},
    "/missing": {"status": 404, "text": "Gone."},
    "/circle": {"status": 302, "headers": {"Location": "/circle"}},
    "/two-streams": {"body": gzip.compress(b"one") + gzip.compress(b"two"), "headers": GZIP},
    "/packed": {"body": gzip.compress(b"x" * 10**7), "headers": GZIP},
    "/half-packed": {"body": gzip.compress(NOISE.encode())[:10_000], "headers": GZIP},
}


@pytest.fixture
async def site(make_registry, run):
    visits = []

    async def handle(request):
        visits.append(request.url.port)
        if request.path == "/go":
            return web.Response(status=302, headers={"Location": request.query["to"]})
        if request.path in PAGES:
            return web.Response(**PAGES[request.path])
        response = web.StreamResponse(headers={"Content-Length": "1000"})
        await response.prepare(request)
        await response.write(b"the start")
        await asyncio.sleep(600 if request.path == "/stalls" else 0.3)
        request.transport.close()
        return response

    async with RawTestServer(handle) as allowed, RawTestServer(handle) as other:

        def fetch(url, **config):
            tool_registry = make_registry(
                fetch=Fetch(hosts=[f"127.0.0.1:{allowed.port}"], max_bytes=50_000, **config)
            )
            return run(
                tool_registry, "fetch", url=f"http://127.0.0.1:{allowed.port}{url}" if url[0] == "/" else url
            )

        yield SimpleNamespace(fetch=fetch, port=allowed.port, other_port=other.port, visits=visits)


async def test_a_whole_page_is_not_marked_as_cut_off(site):
    pages = {"/plain": "Grüße", "/latin": "Grüße", "/go?to=/plain": "Grüße", "/html": "Hello"}
    for path, text in (pages | {"/exact": "x" * 1000, "/two-streams": "onetwo"}).items():
        output = await site.fetch(path)
        assert (output.head, output.failed, output.cut_off) == (text, False, None)


async def test_only_allowed_hosts_are_visited_also_through_a_redirect(site):
    other = f"http://127.0.0.1:{site.other_port}/plain"
    for url in (other, f"/go?to={other}", f"http://localhost:{site.port}/plain"):
        output = await site.fetch(url)
        assert output.failed and "not an allowed host" in output.head
    assert site.visits == [site.port]


async def test_what_cannot_be_fetched_is_an_error_with_the_cause(site):
    for url, words in {
        "/missing": "HTTP 404",
        "/circle": "more than 5 times",
        "/binary": "image/png",
        f"ftp://127.0.0.1:{site.port}/plain": "Only full http",
        "plain": "Only full http",
    }.items():
        output = await site.fetch(url)
        assert output.failed and words in output.head


async def test_a_limit_or_a_broken_transfer_gives_the_text_so_far_as_cut_off(site):
    packed = await site.fetch("/packed")
    assert (packed.size, packed.dropped, packed.failed) == (50_000, 0, False)
    assert "limit of 50000 bytes" in packed.cut_off
    stalled, broken = await site.fetch("/stalls", seconds=1), await site.fetch("/breaks")
    assert stalled.head == broken.head == "the start"
    assert "deadline" in stalled.cut_off and "broke" in broken.cut_off
    half = await site.fetch("/half-packed")
    assert half.head == NOISE[:1000] and half.cut_off
