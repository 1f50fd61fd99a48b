"""Instructor with asyncio.gather and a semaphore."""

import asyncio
from functools import partial
from typing import Any

import instructor
from files import CONCURRENCY, MODEL, PROTOCOL, URL, messages_for, read_rows, write_results
from output import Routing


def connect() -> tuple[Any, Any]:
    """The SDK's client and Instructor's `create`. Only the SDK in use is imported, as that takes time."""
    if PROTOCOL == "anthropic":
        import anthropic

        claude = anthropic.AsyncAnthropic(
            base_url=URL.removesuffix("/v1"), http_client=anthropic.DefaultAioHttpClient()
        )
        return claude, partial(instructor.from_anthropic(claude).create, max_tokens=2048)
    import openai

    sdk = openai.AsyncOpenAI(base_url=URL, http_client=openai.DefaultAioHttpClient())
    mode = instructor.Mode.RESPONSES_TOOLS if PROTOCOL == "responses" else instructor.Mode.TOOLS
    return sdk, instructor.from_openai(sdk, mode=mode).create


async def main() -> None:
    slots = asyncio.Semaphore(CONCURRENCY)
    sdk, create = connect()

    async def route(row: dict[str, str]) -> dict[str, Any]:
        async with slots:
            result = await create(model=MODEL, messages=messages_for(row), response_model=Routing)
        return {**row, **result.model_dump()}

    async with sdk:
        write_results(await asyncio.gather(*map(route, read_rows())))


asyncio.run(main())
