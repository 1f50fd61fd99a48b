"""A program's use of the dashboard: adding items, and waiting for them."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import aiohttp
import httpx2
import pytest

from queueloop.dashboard.server import serving
from queueloop.tracker import endings
from tests.support.dashboard import READ_TOKEN, TOKEN, bearer
from tests.support.project import wait_until


def test_the_dashboard_alone_works_on_added_items_and_exports_them(site):
    batch = site.enqueue(1)
    items = f"batches/{batch}/items"
    given = [{"id": f"T{n}", "input": {"text": f"ticket {n}"}, "priority": n} for n in (3, 5, 6)]
    added = site.post(items, items=given)
    assert site.post(items, items=given) == added
    with ThreadPoolExecutor() as pool:
        ended = list(pool.map(lambda name: site.get(f"{items}/{name}", wait=50), ("T3", "T5", "T6")))
    assert added == {"items": [{"id": item["id"]} for item in ended]}
    assert [item["status"] for item in ended] == ["completed", "failed", "needs_review"]
    exported = site.exported(batch, total=4, pending=0, running=0)
    assert [row["source"] for row in exported] == [f"{batch}.jsonl:1", "T3", "T5", "T6"]
    wait_until(lambda: site.get(f"batches/{batch}/overview")["ceilings"][0]["per"] == "day")
    assert site.api.get(f"/batches/{batch}/items/{ended[0]['id']}").status_code == 200

    clash = site.api.post(f"/api/{items}", json={"items": [{"input": "new"}, {"id": "T3", "input": "other"}]})
    assert (clash.status_code, site.get(f"batches/{batch}")["total"]) == (409, 4)
    site.session.batches.delete(batch)
    wait_until(lambda: batch not in [worker["batch"] for worker in site.get("workers")])


@pytest.mark.parametrize(
    ("item", "status"),
    [
        ({"id": "T1"}, 422),
        ({"input": "a", "prio": 1}, 422),
        ({"input": "a", "priority": True}, 422),
        ({"input": "a", "priority": 10**30}, 422),
        ({"input": None}, 400),
        ({"input": "a", "id": ["T1"]}, 400),
        ({"input": "a" * 2**20}, 413),
    ],
)
def test_a_bad_item_is_refused(site, ended, item, status):
    reply = site.api.post(f"/api/batches/{ended}/items", json={"items": [item]})
    assert (reply.status_code, site.get(f"batches/{ended}")["total"]) == (status, 8)


def test_the_read_token_waits_but_does_not_add(site, ended):
    path, reader = f"/api/batches/{ended}/items", bearer(READ_TOKEN)
    assert site.api.post(path, json={"items": [{"input": "a"}]}, headers=reader).status_code == 403
    assert site.api.get(f"{path}/{site.items(ended)[0]['id']}?wait=30", headers=reader).status_code == 200
    assert site.api.get(f"{path}/T1?wait=30").status_code == 404


async def test_more_waiters_than_the_server_has_threads_block_no_other_route(site):

    batch = site.enqueue(1)
    url = f"{site.url}/api/batches/{batch}"
    item = site.items(batch)[0]["id"]
    async with aiohttp.ClientSession(
        headers=bearer(TOKEN), connector=aiohttp.TCPConnector(limit=0)
    ) as client:

        async def status(wait):
            async with client.get(f"{url}/items/{item}?wait={wait}") as reply:
                return (await reply.json())["status"]

        waiters = [asyncio.create_task(status(50)) for _ in range(100)]
        assert await status(0.5) == "pending"
        assert not any(waiter.done() for waiter in waiters)
        await asyncio.to_thread(site.post, f"batches/{batch}/cancel")
        assert set(await asyncio.gather(*waiters)) == {"failed"}


def test_a_wait_ends_when_its_client_leaves_or_the_server_shuts_down(site):
    batch = site.enqueue(1)
    path = f"api/batches/{batch}/items/{site.items(batch)[0]['id']}?wait=600"

    def is_waited_on():
        return any(by_item for (_, name), by_item in list(endings._waiters.items()) if name == batch)

    with ThreadPoolExecutor() as pool:
        with serving(site.session.settings, "127.0.0.1", 0, print, or_any_port=False, beside_run=True) as own:
            token = bearer(own.tokens.all[0].secret)
            get = partial(httpx2.get, own.url + path, headers=token, trust_env=False)
            with pytest.raises(httpx2.ReadTimeout):
                get(timeout=0.3)
            wait_until(lambda: not is_waited_on())
            reply = pool.submit(get, timeout=60)
            wait_until(is_waited_on)
        assert reply.result().json()["status"] == "pending"
