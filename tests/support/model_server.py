"""An OpenAI-compatible server that answers from a script and keeps the provider's own count.

with ScriptedModel(lambda call: submit({"team": "billing"})) as model:
    ...  # point --base-url at model.url

A script runs on the server's event loop, so one that waits must be async. Successful answers take
`usage=(prompt_tokens, completion_tokens)`, or `usage=None` to report none. Any answer can be given
another usage with `.using(...)`, which is the way for `tool`, whose keywords are the tool's arguments.
"""

import asyncio
import inspect
import json
import threading
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

from aiohttp import web

Usage = tuple[int, int] | Literal["counted"] | None


@dataclass
class Call:
    body: dict[str, Any]
    headers: Mapping[str, str]  # names in any case
    number: int  # from 1, in order of arrival
    time: float  # time.monotonic() at arrival
    path: str
    size: int  # of the body, in bytes
    peer: str | None = None  # the caller's address

    @cached_property
    def text(self) -> str:
        return "\n".join(_text_of(message) for message in self.body["messages"])

    @property
    def last(self) -> str:
        return _text_of(self.body["messages"][-1])


@dataclass(frozen=True)
class Completion:
    text: str | None = None
    calls: tuple[tuple[str, str], ...] = ()  # name and arguments
    finish: str = "stop"
    usage: Usage = "counted"

    def using(self, usage: Usage) -> "Completion":
        return replace(self, usage=usage)


@dataclass(frozen=True)
class Raw:
    body: bytes
    content_type: str
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


Answer = Completion | Raw | Literal["drop", "hang"]
Script = Callable[[Call], Answer | Awaitable[Answer]]


def submit(
    result: Any, confidence: float | None = None, thought: str | None = None, *, usage: Usage = "counted"
) -> Completion:
    extras = {"confidence": confidence, "thought": thought}
    given = {name: value for name, value in extras.items() if value is not None}
    return tool("submit", result=result, **given).using(usage)


def tool(name: str, /, **args: Any) -> Completion:
    return Completion(calls=((name, json.dumps(args)),), finish="tool_calls")


def tools(*calls: Completion, usage: Usage = "counted") -> Completion:
    """Several answers of `tool` or `submit` in one reply."""
    return Completion(calls=sum((each.calls for each in calls), ()), finish="tool_calls", usage=usage)


def say(text: str | None, finish: str = "stop", *, usage: Usage = "counted") -> Completion:
    return Completion(text, finish=finish, usage=usage)


def http_error(
    status: int,
    message: str = "",
    type: str | None = None,
    code: str | int | None = None,
    headers: dict[str, str] | None = None,
) -> Raw:
    body = {"error": {"message": message, "type": type, "code": code, "param": None}}
    return Raw(json.dumps(body).encode(), "application/json", status, headers or {})


def raw(body: str | bytes, content_type: str = "application/json", *, status: int = 200) -> Raw:
    return Raw(body.encode() if isinstance(body, str) else body, content_type, status)


def drop() -> Answer:
    """Close the connection without a reply. Nothing is billed."""
    return "drop"


def hang() -> Answer:
    """Stay silent until the client gives up. Nothing is billed."""
    return "hang"


class ScriptedModel:
    """Each call waits `latency` seconds, then asks `script`. Both can be reassigned at any time."""

    def __init__(self, script: Script, *, latency: float = 0.0, host: str = "127.0.0.1") -> None:
        self._host = host
        self.script = script
        self.latency = latency
        self.url = ""
        self.calls: list[Call] = []
        self.ollama: dict[str, Callable[[], Any]] = {}  # answers by path, such as /api/ps; others get a 404
        self.input_tokens = 0
        self.output_tokens = 0
        self.in_flight = 0
        self.peak = 0
        self._script_errors: list[Exception] = []

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="scripted-model", daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *exception: object) -> None:
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        if self._script_errors:  # the client saw only a 500, and may have got over it
            raise self._script_errors[0]

    def wait_for(self, predicate: Callable[..., object], timeout: float = 30.0) -> None:
        """Block until `predicate()` holds. One that takes an argument is given this server."""
        parameters = inspect.signature(predicate).parameters.values()
        arguments = [self for parameter in parameters if parameter.default is parameter.empty]
        deadline = time.monotonic() + timeout
        while not predicate(*arguments):
            if time.monotonic() > deadline:
                raise TimeoutError(f"after {timeout} s: {len(self.calls)} calls, {self.in_flight} in flight")
            time.sleep(0.005)

    async def _start(self) -> None:
        app = web.Application(client_max_size=2**28)
        app.router.add_route("*", "/api/{name:ps|show|generate}", self._serve_ollama)
        app.router.add_post("/{path:.*}", self._serve)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, self._host, 0, backlog=2048).start()
        self.url = f"http://{self._host}:{self._runner.addresses[0][1]}/v1"

    async def _stop(self) -> None:
        await self._runner.cleanup()
        unfinished = asyncio.all_tasks() - {asyncio.current_task()}
        for task in unfinished:
            task.cancel()
        await asyncio.gather(*unfinished, return_exceptions=True)

    async def _serve_ollama(self, request: web.Request) -> web.Response:
        answer = self.ollama.get(request.path)
        return web.json_response(answer()) if answer else web.Response(status=404)

    async def _serve(self, request: web.Request) -> web.Response:
        try:
            sent = await request.read()
        except ConnectionError:  # the client was killed while it was sending
            return web.Response(status=400)
        number = len(self.calls) + 1
        call = Call(
            json.loads(sent),
            request.headers,
            number,
            time.monotonic(),
            request.path,
            len(sent),
            request.remote,
        )
        self.calls.append(call)
        self.in_flight += 1
        self.peak = max(self.peak, self.in_flight)
        try:
            await asyncio.sleep(self.latency)
            answer = _pairing_error(call.body.get("messages", ())) or self.script(call)
            return await self._respond(request, call, await answer if inspect.isawaitable(answer) else answer)
        except Exception as error:
            self._script_errors.append(error)
            return web.Response(status=500, text=f"the script failed: {error!r}")
        finally:
            self.in_flight -= 1

    async def _respond(self, request: web.Request, call: Call, answer: Answer) -> web.Response:
        match answer:
            case Completion():
                return web.json_response(self._bill(call, answer))
            case Raw(body, content_type, status, headers):
                headers = {"Content-Type": content_type, **headers}
                return web.Response(body=body, status=status, headers=headers)
            case "hang":
                while request.transport is not None:
                    await asyncio.sleep(0.05)
            case "drop":
                if request.transport is not None:
                    request.transport.abort()
            case _:
                raise TypeError(f"a script must return an answer, not {answer!r}")
        return web.Response()

    def _bill(self, call: Call, answer: Completion) -> dict[str, Any]:
        message: dict[str, Any] = {"role": "assistant", "content": answer.text}
        if answer.calls:
            message["tool_calls"] = [
                {"id": f"call_{index}", "type": "function", "function": {"name": name, "arguments": args}}
                for index, (name, args) in enumerate(answer.calls)
            ]
        if isinstance(answer.usage, tuple):
            prompt, completion = answer.usage
        else:
            prompt, completion = call.size // 4, len(json.dumps(message)) // 4
            cap = call.body.get("max_completion_tokens") or call.body.get("max_tokens")
            completion = min(completion, cap or completion)
        self.input_tokens += prompt
        self.output_tokens += completion
        usage = {
            "prompt_tokens": prompt,
            "completion_tokens": completion,
            "total_tokens": prompt + completion,
        }
        return {
            "id": f"chatcmpl-{call.number}",
            "object": "chat.completion",
            "created": int(time.time()),
            "model": call.body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": answer.finish}],
            **({} if answer.usage is None else {"usage": usage}),
        }


def _pairing_error(messages: list[dict[str, Any]]) -> Raw | None:
    """Like OpenAI, refuses a call that is not answered at once, and an answer to no call."""
    unanswered: set[str] = set()
    for message in [*messages, {"role": "end"}]:
        if message["role"] == "tool":
            if message.get("tool_call_id") not in unanswered:
                return http_error(400, "A 'tool' message must answer a preceding message with 'tool_calls'.")
            unanswered.remove(message["tool_call_id"])
        elif unanswered:
            return http_error(400, f"These tool_call_ids have no response messages: {sorted(unanswered)}")
        else:
            unanswered = {call["id"] for call in message.get("tool_calls") or ()}
    return None


def _text_of(message: dict[str, Any]) -> str:
    content = message.get("content") or ""
    texts = [content] if isinstance(content, str) else [part.get("text", "") for part in content]
    calls = [call["function"] for call in message.get("tool_calls") or ()]
    lines = [f'{{"tool": "{call["name"]}", "args": {call["arguments"]}}}' for call in calls]
    return "\n".join([*filter(None, texts), *lines])
