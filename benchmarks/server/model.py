"""Answers a request in its own protocol, and counts it."""

import itertools

from benchmarks.server import chat, messages, responses
from benchmarks.server.answers import answer
from benchmarks.server.calls import Json, Reply, compact, tokens
from benchmarks.server.stats import Stats

PROTOCOLS = {
    "/v1/chat/completions": ("chat", chat.read, chat.write),
    "/v1/responses": ("responses", responses.read, responses.write),
    "/v1/messages": ("anthropic", messages.read, messages.write),
}


class Model:
    def __init__(self) -> None:
        self.stats = Stats()
        self._asked: set[int] = set()
        self._ids = itertools.count(1)

    def call(self, path: str, request: Json, *, batch_api: bool = False) -> tuple[Json, bool]:
        """The reply, and whether it counts. A call about no ticket is a client's probe, and does not."""
        if request.get("stream"):
            raise ValueError("The scripted model does not stream")
        protocol, read, write = PROTOCOLS[path]
        model, prompt = request["model"], read(request)
        tool, value, numbers = answer(model, prompt)
        text = compact(value)
        reply = Reply(next(self._ids), model, tool, value, text, prompt.tokens, tokens(text))
        if numbers:
            self.stats.count(model, protocol, batch_api, reply.input_tokens, reply.output_tokens)
            self._asked.update(numbers)
            self.stats.tickets = len(self._asked)
        return write(reply), bool(numbers)
