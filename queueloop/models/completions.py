"""The direct client for chat completions. What a batch's requests share is serialised once."""

import base64
import os
import re
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from queueloop.models.chat import Prefix, Request
from queueloop.models.choice import ModelChoice
from queueloop.models.completion_replies import Answer, parse_completion
from queueloop.models.features import Feature, Lacking, used_by
from queueloop.models.history import JOINER, Turn, turns_of
from queueloop.models.keys import key_header, key_provider
from queueloop.models.prefix import PREFIXES_KEPT, SCHEMA_NAME, compact_json, unpack
from queueloop.models.settings import ModelSettings
from queueloop.models.strict import strict_for_openai
from queueloop.models.transport import Transport

_OPENAI_NAME = re.compile(r"(.*/)?(ft:)?(gpt-(?!oss)|chatgpt-|o\d+(-|$))")
_REJECTS_MAX_TOKENS = re.compile(r"(ft:)?(o\d+(-|$)|gpt-([5-9]|(?!35)\d\d))")
# GPT-5.4 and later refuse tools plus reasoning on chat completions.
NEEDS_RESPONSES = re.compile(r"(ft:|openai/|azure/)?gpt-(5\.([4-9]|\d\d)|[6-9]|(?!35)\d\d)")
# A self-hosted server would read these as its chat template's own, and so let an item forge a turn.
_SPECIAL_TOKEN = re.compile(
    r"<(?=[|\uff5c][^\s<>]{1,60}>|\w{1,30}\|>|<?/?(s|SYS|bos|eos|think|tool_call|tool_response"
    r"|(start|end)_of_\w+|extra_id_\d+|SPECIAL_\d+|seed:\w+)>)"
    r"|\[(?=/?(INST|SYSTEM_PROMPT|THINK|AVAILABLE_TOOLS|TOOL_[A-Z]+|CALL_ID|ARGS|gMASK)\])"
)
_ADDED_JOINER = re.compile(rf"(?:(?<=[<\[])|(?<=\\u003c))(?:{JOINER}|\\{{1,2}}u200[dD])")


class Completions:
    def __init__(self, choice: ModelChoice, url: str, key: str | None) -> None:
        self._provider = choice.provider
        self._name = "local" if choice.provider == "local" else choice.name
        self._is_self_hosted = choice.provider in ("local", "ollama")
        if choice.provider == "ollama":
            url = url.removesuffix("/v1") + "/v1"
        self._url = f"{url}/chat/completions"
        self.transport = Transport(url, direct=choice.provider == "local")
        self.headers = {"accept": "application/json", "content-type": "application/json"}
        self.headers |= {"user-agent": "queueloop", **key_header("openai", key)}
        if key_provider(choice) == "openai":
            self.headers |= _account_headers()
        self._head = lru_cache(PREFIXES_KEPT)(self._serialise_head)
        self.known_to_lack = self._known_to_lack(choice)

    def features(self, request: Request, lacking: Lacking) -> set[Feature]:
        return (used_by(request, lacking) | {Feature.MAX_TOKENS}) - lacking

    async def send(self, request: Request, lacking: Lacking) -> Answer:
        trace = await self.transport.send("POST", self._url, self.headers, self._body(request, lacking))
        if not 200 <= (trace.status or 0) < 300:
            raise ValueError("the reply is an error")
        # A model that copies from its input copies the joiners too.
        return parse_completion(_ADDED_JOINER.sub("", trace.body) if self._is_self_hosted else trace.body)

    async def close(self) -> None:
        await self.transport.close()

    def _known_to_lack(self, choice: ModelChoice) -> Lacking:
        """Only OpenAI's models need `strict` to enforce a schema. Elsewhere it would only cost tokens."""
        is_azure = (urlsplit(self._url).hostname or "").endswith((".azure.com", ".azure.us"))
        is_openai = is_azure or choice.service == "openai" or _OPENAI_NAME.match(self._name)
        if self._is_self_hosted or not is_openai:
            return frozenset({Feature.STRICT})
        # Ollama, and older llama.cpp, silently ignore the newer name of the output cap. OpenAI's reasoning
        # models reject the older one, and some servers reject both at once.
        return frozenset({Feature.MAX_TOKENS} if _REJECTS_MAX_TOKENS.match(self._name) else ())

    def _body(self, request: Request, lacking: Lacking) -> bytes:
        head, has_system = self._head(request.prefix, lacking)
        messages = [_message(turn) for turn in turns_of(request, lacking)]
        if request.images:
            first = next(message for message in messages if message["role"] == "user")
            first["content"] = [{"type": "text", "text": first["content"]}, *map(_image, request.images)]
        own = self._inert(compact_json(messages)[1:-1]).encode()
        cap = b"max_completion_tokens" if Feature.MAX_TOKENS in lacking else b"max_tokens"
        comma = b"," if has_system and own else b""
        return b'%b%b%b],"%b":%d}' % (head, comma, own, cap, request.output_tokens)

    def _serialise_head(self, prefix: Prefix, lacking: Lacking) -> tuple[bytes, bool]:
        """The body up to the item's own messages, and whether it ends in a system message."""
        shared = unpack(prefix, lacking)
        body: dict[str, Any] = {"model": self._name, "stream": False}
        if shared.tools:
            functions = (
                {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
                for tool in shared.tools
            )
            body["tools"] = [{"type": "function", "function": function} for function in functions]
            body["tool_choice"] = "auto"
        if shared.reply_schema is not None:
            body["response_format"] = _response_format(shared.reply_schema, lacking)
        body |= self._settings(shared.settings, has_tools=bool(shared.tools))
        system = compact_json({"role": "system", "content": shared.system}) if shared.system else ""
        return f'{compact_json(body)[:-1]},"messages":[{self._inert(system)}'.encode(), bool(system)

    def _settings(self, settings: ModelSettings, *, has_tools: bool) -> dict[str, Any]:
        given = settings.model_dump(include={"temperature", "seed", "reasoning_effort"}, exclude_none=True)
        if self._provider == "local":
            given.setdefault("temperature", 0)
        if has_tools and not self._is_self_hosted and NEEDS_RESPONSES.match(self._name):
            given.setdefault("reasoning_effort", "none")
        return given | settings.extra_body

    def _inert(self, text: str) -> str:
        return _SPECIAL_TOKEN.sub(rf"\g<0>{JOINER}", text) if self._is_self_hosted else text


def _response_format(schema: dict[str, Any], lacking: Lacking) -> dict[str, Any]:
    strict = None if Feature.STRICT in lacking else strict_for_openai(schema)
    described = {"schema": schema} if strict is None else {"strict": True, "schema": strict}
    return {"type": "json_schema", "json_schema": {"name": SCHEMA_NAME, **described}}


def _message(turn: Turn) -> dict[str, Any]:
    message: dict[str, Any] = {"role": turn.role, "content": turn.text or None}
    if turn.answers:
        message["tool_call_id"] = turn.answers.id
    elif turn.calls:
        message["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in turn.calls
        ]
    return message


def _image(jpeg: bytes) -> dict[str, Any]:
    url = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def _account_headers() -> dict[str, str]:
    """What OpenAI's SDK takes from the environment."""
    variables = {"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"}
    headers = {name: os.environ[variable] for name, variable in variables.items() if os.environ.get(variable)}
    lines = (line.partition(":") for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines())
    return headers | {name.strip().lower(): value.strip() for name, colon, value in lines if colon}
