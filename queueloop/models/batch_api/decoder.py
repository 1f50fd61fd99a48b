"""Turning a line of a provider batch's results into the reply or failure that a live call would give."""

import json
from typing import Any

from pydantic_ai.models.batch import BatchResult

from queueloop.models.batch_api.codec import Codec
from queueloop.models.batch_api.connection import Connection
from queueloop.models.batch_api.service import Service
from queueloop.models.chat import CallFailed, Reply, Spend
from queueloop.models.completion_replies import Answer
from queueloop.models.error_replies import counted_spend
from queueloop.models.prices import Pricing
from queueloop.models.transport import HttpTrace


class Decoder:
    def __init__(self, service: Service, codec: Codec, connection: Connection) -> None:
        self._service, self._codec, self._connection = service, codec, connection

    def decode(
        self, custom_id: str, line: dict[str, Any] | None, prices: Pricing, worst: Spend
    ) -> Reply | CallFailed | None:
        """None for a request that was not run."""
        result = None
        try:
            if (result := self._service.result(custom_id, line or {})) is None:
                return None
            if result.status == "errored":
                return self.failure(result)
            return _reply(self._codec.answer(result), prices, worst)
        except Exception:  # garbled, or an error inside a 200
            body = (result.body if result else None) or ""
            failure = self._connection.classify(HttpTrace(sent=True, status=200, body=body))
            failure.spend = counted_spend(body, prices)
            return failure

    def failure(self, result: BatchResult) -> CallFailed:
        status, body = self._codec.error(result)
        status = status if status >= 300 else 500
        failure = self._connection.classify(HttpTrace(sent=True, status=status, body=json.dumps(body)))
        failure.billed = False
        return failure


def _reply(answer: Answer, prices: Pricing, worst: Spend) -> Reply:
    """If the server left tokens uncounted, the request is charged at its worst case."""
    text, calls, finish, used = answer
    spend = worst
    if used.input and (used.output or not (text or calls or finish == "truncated")):
        spend = prices.spend(
            used.input, used.output, cache_read=used.cache_read, cache_write=used.cache_write
        )
    return Reply(text, calls, finish, spend, output_tokens=used.output)
