"""Asking Ollama for the size of a model's context. It silently drops input that does not fit."""

import asyncio
import json
import re
from collections.abc import Mapping
from typing import Any

from queueloop.models.transport import HttpTrace, Transport, current_trace

OLLAMA_PORT = 11434
SIGNATURE = '"fp_ollama"'  # in each of its replies
DEFAULT_CONTEXT = 4096
_ASK_SECONDS = 10
_LOAD_SECONDS = 300


class OllamaContext:
    """`given` is the user's `context_tokens`. It cannot raise what the server is known to have."""

    def __init__(
        self, transport: Transport, url: str, headers: Mapping[str, str], name: str, given: int | None
    ) -> None:
        self._transport, self._headers = transport, headers
        self._url = url.removesuffix("/v1")
        self._name = name
        self._given = given
        self._loaded: int | None = None
        self._of_modelfile: int | None = None
        self._trained: int | None = None

    @property
    def tokens(self) -> int:
        allotted = self._loaded or self._of_modelfile or self._given or DEFAULT_CONTEXT
        return min(filter(None, (allotted, self._of_modelfile, self._trained, self._given)))

    @property
    def is_loaded(self) -> bool:
        return self._loaded is not None

    async def learn(self) -> None:
        """Only a loaded model shows the server's default, which depends on its memory and its variables."""
        shown = await self._ask("/api/show", {"model": self._name})
        if setting := re.search(r"^num_ctx\s+(\d+)", str(shown.get("parameters")), re.MULTILINE):
            self._of_modelfile = int(setting[1])
        if isinstance(facts := shown.get("model_info"), dict):
            self._trained = _size(facts.get(f"{facts.get('general.architecture')}.context_length"))
        await self.refresh()
        if shown and not (self._loaded or self._of_modelfile):
            # With no prompt, this only loads the model, as the first call would.
            await self._ask("/api/generate", {"model": self._name, "stream": False}, _LOAD_SECONDS)
            await self.refresh()

    async def refresh(self) -> None:
        """The server may have been restarted, or another program may have loaded the model."""
        models = (await self._ask("/api/ps")).get("models")
        for model in models if isinstance(models, list) else ():
            if isinstance(model, dict) and _tagged(self._name) in (
                _tagged(str(model.get(field))) for field in ("name", "model")
            ):
                self._loaded = _size(model.get("context_length"))

    async def _ask(self, path: str, body: object = None, seconds: float = _ASK_SECONDS) -> dict[str, Any]:
        """Empty if the server does not say. Whatever is wrong with it, a call will report."""
        method, data = ("POST", json.dumps(body).encode()) if body else ("GET", None)
        token = current_trace.set(HttpTrace())
        try:
            async with asyncio.timeout(seconds):
                trace = await self._transport.send(method, self._url + path, self._headers, data)
            answer = json.loads(trace.body)
        except (OSError, ValueError, RecursionError):
            return {}
        finally:
            current_trace.reset(token)
        return answer if trace.status == 200 and isinstance(answer, dict) else {}


def _tagged(name: str) -> str:
    return name.lower().removesuffix(":latest")


def _size(value: object) -> int | None:
    return value if type(value) is int and value > 0 else None
