"""Curator's OpenAI backend, which calls through aiohttp, with its rate limits lifted; or its batch mode."""

from typing import Any

import litellm.litellm_core_utils.default_encoding  # noqa: F401  # else tiktoken downloads its vocabulary
from bespokelabs import curator
from files import BATCH_API, CONCURRENCY, MODEL, URL, messages_for, read_rows, write_results
from output import Routing


class Router(curator.LLM):
    response_format = Routing

    def prompt(self, input: dict[str, str]) -> list[dict[str, str]]:
        return messages_for(input)

    def parse(self, input: dict[str, str], response: Routing) -> dict[str, Any]:
        return {**input, **response.model_dump()}


live = {
    "max_concurrent_requests": CONCURRENCY,
    "max_requests_per_minute": 10**9,
    "max_tokens_per_minute": 10**12,
}
settings = {"base_url": URL, **({"batch_check_interval": 1} if BATCH_API else live)}
router = Router(model_name=MODEL, backend="openai", batch=BATCH_API, backend_params=settings)
write_results(router(read_rows()).dataset)
