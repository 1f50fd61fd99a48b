"""Imitations of the three Batch APIs, which answer from a script and keep the provider's own count.

with BatchService("anthropic", lambda prompt: submit({"team": "billing"})) as service:
    ...  # --model service.model, with service.env or with --base-url service.url

The provider is "openai", "anthropic", "google", or "compatible" for someone else's model behind OpenAI's API.
Live calls get the same script. In a provider batch, `drop()` leaves a request without a line in the results.
"""

import asyncio
import inspect
import itertools
import json
import random
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from aiohttp import web

from queueloop.models.choice import URL_VARIABLES
from queueloop.models.keys import CUSTOM_KEY_VARIABLE, KEY_VARIABLES
from tests.support.batch_wire.anthropic_wire import AnthropicWire
from tests.support.batch_wire.gemini_wire import GeminiWire
from tests.support.batch_wire.openai_wire import OpenAIWire
from tests.support.batch_wire.state import ImitatedBatch, Prompt, Refusal, refusal_in
from tests.support.model_server import Answer, Completion, Raw, ScriptedModel

KEY = "secret-Bt37-key-0091"
MODELS = {
    "openai": "openai:gpt-6-luna",
    "anthropic": "anthropic:claude-haiku-4-5",
    "google": "google:gemini-3.6-flash",
    "compatible": "some/model",
}
KEY_HEADERS = ("authorization", "x-api-key", "x-goog-api-key")
CAP_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens")


class BatchService(ScriptedModel):
    """`calls` holds every `Prompt`, and `input_tokens` and `output_tokens` the bill, live calls included."""

    def __init__(self, provider: str, script: Callable[[Prompt], Any]) -> None:
        super().__init__(script)
        self.provider, self.model = provider, MODELS[provider]
        self.wire = {"anthropic": AnthropicWire, "google": GeminiWire}.get(provider, OpenAIWire)(self)
        self.batches: list[ImitatedBatch] = []  # oldest first, deleted ones too
        self.other_batches: list[ImitatedBatch] = []
        self.files: dict[str, bytes] = {}
        self.http_requests: list[tuple[str, str, Any]] = []  # method, path and headers
        self.requests_run = self.batch_input_tokens = self.batch_output_tokens = 0  # in provider batches
        self.hold = False  # while true, no request is run and nothing ends
        self.run_before_cancel = 0  # requests that a cancelled provider batch has run, at least
        self.queue_limit: int | None = None  # requests in provider batches that have not ended
        self.lose_create_reply = 0  # so many creations happen, and then their connection drops
        self.on_create: Callable[[ImitatedBatch], Any] | None = None  # between creating and replying
        self.page_size = 100
        self._expiries: list[int] = []
        self._faults: list[tuple[str | None, str, Answer]] = []
        self._numbers = itertools.count(1)
        self._tasks: list[asyncio.Task[None]] = []

    @property
    def env(self) -> dict[str, str]:
        """The key, and the address too, so that a test cannot reach the real provider."""
        if self.provider == "compatible":
            return {CUSTOM_KEY_VARIABLE: KEY}
        return {KEY_VARIABLES[self.provider][0]: KEY, URL_VARIABLES[self.provider]: self.url}

    def expire(self, after: int = 0) -> None:
        """The next provider batch runs `after` requests and expires. Gemini's then has no results."""
        self._expiries.append(after)

    def fail_next(self, path_part: str, answer: Answer, method: str | None = None) -> None:
        """The next request with this in its path gets `answer`, and has no effect."""
        self._faults.append((method, path_part, answer))

    def add_other_batch(self, count: int = 1, *, age: float = 0.0, ended: bool = True) -> ImitatedBatch:
        """Someone else's, created `age` seconds ago. It never runs; `end` ends it."""
        requests = {f"other-{number}": {} for number in range(count)}
        batch = ImitatedBatch(self.new_id(self.wire.id_prefix), requests, created=time.time() - age)
        self.other_batches.append(batch)
        if ended:
            self.end(batch, "cancelled")
        return batch

    def end(self, batch: ImitatedBatch, state: Any) -> None:
        batch.state = state
        self.wire.write_results(batch)

    # The rest serves the wire formats.

    def new_id(self, prefix: str) -> str:
        return f"{prefix}{next(self._numbers):06}"

    def batch(self, batch_id: str) -> ImitatedBatch:
        for batch in self._listing():
            if batch.id == batch_id and not batch.deleted:
                return batch
        raise Refusal(404, f"No batch found with id '{batch_id}'.")

    def file(self, name: str) -> bytes:
        if name not in self.files:
            raise Refusal(404, f"No such file: {name}")
        return self.files[name]

    def page(self, after: str | None, limit: int, most: int) -> tuple[list[ImitatedBatch], bool]:
        if limit > most:
            raise Refusal(400, f"The limit is at most {most}.")
        listing = self._listing()
        start = [batch.id for batch in listing].index(after) + 1 if after else 0
        rest, size = [batch for batch in listing[start:] if not batch.deleted], min(limit, self.page_size)
        return rest[:size], len(rest) > size

    def overfills_queue(self, count: int) -> bool:
        queued = sum(len(batch.requests) for batch in self.batches if not batch.ended)
        return self.queue_limit is not None and queued + count > self.queue_limit

    def result_file(self, lines: list[dict[str, Any]]) -> bytes:
        shuffled = random.Random(len(lines)).sample(lines, len(lines))
        text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in shuffled)
        return text.encode("utf-8", "backslashreplace")

    async def create(self, request: web.Request, requests: dict[str, Any], **fields: Any) -> web.Response:
        batch = ImitatedBatch(self.new_id(self.wire.id_prefix), requests, **fields)
        described = self.wire.describe(batch)
        self.batches.append(batch)
        if batch.error:
            self.end(batch, "failed")
        else:
            batch.expires_after = self._expiries.pop(0) if self._expiries else None
            self._tasks.append(asyncio.create_task(self._run(batch)))
        if self.on_create and inspect.isawaitable(waiting := self.on_create(batch)):
            await waiting
        if self.lose_create_reply:
            self.lose_create_reply -= 1
            return await self._send(request, "drop")
        return web.json_response(described)

    async def serve_live(self, request: web.Request) -> web.Response:
        prompt, answer = await self._ask(await request.json())
        if isinstance(answer, Completion):
            return web.json_response(self._charge(prompt, answer))
        return await self._send(request, answer)

    async def _start(self) -> None:
        app = web.Application(client_max_size=256 * 10**6, middlewares=[self._handle])
        app.add_routes(self.wire.routes())
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=2048).start()
        path = "/v1" if isinstance(self.wire, OpenAIWire) else ""
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}{path}"

    @web.middleware
    async def _handle(self, request: web.Request, handler: Any) -> web.StreamResponse:
        self.http_requests.append((request.method, request.path, request.headers))
        try:
            for fault in self._faults:
                if fault[0] in (None, request.method) and fault[1] in request.path:
                    self._faults.remove(fault)
                    await request.read()
                    return await self._send(request, fault[2])
            if not any(name in request.headers for name in KEY_HEADERS) and "upload_id" not in request.query:
                raise Refusal(401, "No API key was given.")
            return await handler(request)
        except Refusal as refusal:
            return web.json_response(self.wire.error(refusal), status=refusal.status)
        except (web.HTTPException, ConnectionError):  # no such route, or the client was killed
            return web.Response(status=404)
        except Exception as error:
            self._script_errors.append(error)
            return web.Response(status=500, text=f"the imitation failed: {error!r}")

    async def _send(self, request: web.Request, answer: Answer) -> web.Response:
        if isinstance(answer, Raw) and (refusal := refusal_in(answer)):
            return web.json_response(self.wire.error(refusal), status=answer.status, headers=answer.headers)
        return await self._respond(request, None, answer)

    async def _run(self, batch: ImitatedBatch) -> None:
        for number, (custom_id, body) in enumerate(batch.requests.items()):
            await self._wait_while_held()
            if batch.cancelling and number >= self.run_before_cancel:
                return self.end(batch, "cancelled")
            if number == batch.expires_after:
                return self.end(batch, "expired")
            # Gemini returns nothing of an expired one, so nothing of it is run and billed.
            if batch.expires_after is None or self.provider != "google":
                await self._run_request(batch, custom_id, body)
        await self._wait_while_held()
        return self.end(batch, "completed" if batch.expires_after is None else "expired")

    async def _run_request(self, batch: ImitatedBatch, custom_id: str, body: dict[str, Any]) -> None:
        self.requests_run += 1
        try:
            prompt, answer = await self._ask(body, custom_id)
            if isinstance(answer, Completion):
                batch.answers[custom_id] = 200, self._charge(prompt, answer)
            elif isinstance(answer, Raw):
                refusal, reply = refusal_in(answer), answer.body.decode("utf-8", "replace")
                with suppress(ValueError):
                    reply = json.loads(reply)
                batch.answers[custom_id] = answer.status, self.wire.error(refusal) if refusal else reply
        except Exception as error:
            self._script_errors.append(error)

    async def _wait_while_held(self) -> None:
        await asyncio.sleep(0)
        while self.hold:
            await asyncio.sleep(0.005)

    async def _ask(self, body: dict[str, Any], custom_id: str | None = None) -> tuple[Prompt, Answer]:
        prompt = Prompt(body, custom_id is not None, len(self.calls) + 1, custom_id)
        self.calls.append(prompt)
        answer = self.script(prompt)
        return prompt, await answer if inspect.isawaitable(answer) else answer

    def _charge(self, prompt: Prompt, answer: Completion) -> dict[str, Any]:
        usage = answer.usage
        if not isinstance(usage, tuple):
            written = len(json.dumps([answer.text, answer.calls])) // 4
            cap = next(
                filter(None, map((prompt.body | prompt.body.get("generationConfig", {})).get, CAP_FIELDS)),
                written,
            )
            usage = len(json.dumps(prompt.body, ensure_ascii=False)) // 4, min(written, cap)
        self.input_tokens += usage[0]
        self.output_tokens += usage[1]
        if prompt.in_batch:
            self.batch_input_tokens += usage[0]
            self.batch_output_tokens += usage[1]
        return self.wire.reply(prompt.body, answer, answer.usage and usage)

    def _listing(self) -> list[ImitatedBatch]:
        return sorted([*self.batches, *self.other_batches], key=lambda batch: -batch.created)
