"""The floor: one call for each row, with no checks, retries or record."""

import asyncio
import json
from typing import Any

import aiohttp
from files import (
    CONCURRENCY,
    INSTRUCTIONS,
    MODEL,
    PROTOCOL,
    SCHEMA,
    URL,
    messages_for,
    read_rows,
    write_results,
)


async def post(session: aiohttp.ClientSession, path: str, **request: Any) -> Any:
    async with session.post(f"{URL}/{path}", json={"model": MODEL, **request}) as response:
        return await response.json()


async def chat(session: aiohttp.ClientSession, row: dict[str, str]) -> Any:
    form = {"type": "json_schema", "json_schema": {"name": "routing", "schema": SCHEMA}}
    reply = await post(session, "chat/completions", messages=messages_for(row), response_format=form)
    return json.loads(reply["choices"][0]["message"]["content"])


async def responses(session: aiohttp.ClientSession, row: dict[str, str]) -> Any:
    form = {"type": "json_schema", "name": "routing", "schema": SCHEMA}
    reply = await post(session, "responses", input=messages_for(row), text={"format": form})
    return json.loads(reply["output"][0]["content"][0]["text"])


async def anthropic(session: aiohttp.ClientSession, row: dict[str, str]) -> Any:
    reply = await post(
        session,
        "messages",
        system=INSTRUCTIONS,
        messages=[{"role": "user", "content": row["text"]}],
        output_config={"format": {"type": "json_schema", "schema": SCHEMA}},
        max_tokens=2048,
    )
    return json.loads(reply["content"][0]["text"])


async def main() -> None:
    ask = {"chat": chat, "responses": responses, "anthropic": anthropic}[PROTOCOL]
    rows = iter(read_rows())
    results: list[dict[str, Any]] = []

    async def work(session: aiohttp.ClientSession) -> None:
        for row in rows:
            results.append(row | await ask(session, row))

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        await asyncio.gather(*(work(session) for _ in range(CONCURRENCY)))
    write_results(results)


asyncio.run(main())
