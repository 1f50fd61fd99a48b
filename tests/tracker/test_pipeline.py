import asyncio
import json

import pytest
import redis

from queueloop.tracker.address import RedisAddress
from queueloop.tracker.pipeline import Pipeline
from queueloop.tracker.scripts import source_of


@pytest.fixture
async def client(server):
    client = RedisAddress(server.url).async_client()
    yield client
    await client.aclose()


async def test_each_caller_gets_its_own_reply_whatever_happens_to_the_others(client):
    pipe = Pipeline(client, 10)
    await client.script_flush()
    for number in range(150):
        await client.hset(f"ql:b:n{number}", "spec", number)

    def ask(number):
        return asyncio.ensure_future(pipe.run("summary", json.dumps({"batch": f"n{number}"})))

    cancelled, broken = ask(0), asyncio.ensure_future(pipe.run("summary", "not JSON"))
    asked = [ask(number) for number in range(150)]
    await asyncio.sleep(0)
    cancelled.cancel()

    assert [json.loads(reply)["batch"]["spec"] for reply in await asyncio.gather(*asked)] == [
        str(number) for number in range(150)
    ]
    with pytest.raises(redis.ResponseError):
        await broken


async def test_a_reply_that_comes_too_late_is_not_taken_for_the_next(client):
    pipe = Pipeline(client, 0.3)
    await client.hset("ql:b:next", "spec", "next")
    await client.script_load(source_of("summary"))
    await client.client_pause(1000)

    with pytest.raises(redis.TimeoutError):
        await pipe.run("summary", json.dumps({"batch": "late"}))
    reply = await Pipeline(client, 10).run("summary", json.dumps({"batch": "next"}))

    assert json.loads(reply)["batch"]["spec"] == "next"
