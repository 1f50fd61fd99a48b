"""Reading the error in a server's reply. Gateways often send one with the status 200."""

import json
import math
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

from queueloop.models.chat import Spend
from queueloop.models.prices import Pricing
from queueloop.models.transport import HttpTrace
from queueloop.models.usage import field_of, usage_in

_CODE_FIELDS = ("code", "status", "status_code", "http_code", "http_status", "statusCode", "type")
# For an error that gives no number. Its code and type are tried first, then its message.
_STATUS_BY_WORDS = {
    402: r"insufficient.(credits?|balance|funds)|payment.required|billing.error|out of credits?",
    401: r"unauthori[sz]ed|unauthenticated|authentication|(invalid|incorrect|missing).(api.?key|token)"
    r"|no auth credentials",
    403: r"forbidden|permission.(denied|error)",
    404: r"model.not.found|not.found.error|^not.found$|deployment.?not.?found",
    413: r"request.too.large",
    429: r"rate.?limit|too.many.requests|resource.exhausted|throttl",
    503: r"overloaded|unavailable",
    500: r"server.error|^internal",
    400: r"invalid.(request|argument|prompt)|bad.?request",
}


class Reported(NamedTuple):
    status: int  # the reply's, or the one that an error inside a 200 stands for
    whole: str
    sentence: str  # the part that is meant for people
    billed: bool


def reported_error(trace: HttpTrace) -> Reported | None:
    if trace.status is None:
        return None
    failed = trace.status >= 300
    try:
        body = json.loads(trace.body)
    except (ValueError, RecursionError):
        text = re.sub(r"<[^<>]*>", " ", trace.body[:8000])
        return Reported(trace.status, text, text, False) if failed else None
    if isinstance(body, list) and body:
        body = body[0]
    error = _error_in(body) or (failed and body) or ""
    if not (error or failed):
        return None
    sentence = error
    if isinstance(error, dict):
        sentence = next(filter(None, map(error.get, ("message", "msg", "detail", "code", "type"))), "")
    if failed:
        return Reported(trace.status, str(error)[:8000], str(sentence), False)
    status = _own_status([error, body], str(sentence)[:8000]) or trace.status
    return Reported(status, str(error)[:8000], str(sentence), _shows_work(body))


def counted_spend(failed_reply: str, prices: Pricing) -> Spend | None:
    """None if the reply leaves its input, or something that the model wrote, uncounted."""
    try:
        body = json.loads(failed_reply, strict=False)
    except (ValueError, RecursionError):
        return None
    used = usage_in(body)
    if not used.input or (not used.output and _holds_output(body)):
        return None
    return prices.spend(used.input, used.output, cache_read=used.cache_read, cache_write=used.cache_write)


def retry_after(trace: HttpTrace) -> float | None:
    return next((seconds for seconds in _waits(trace) if 0 <= seconds < math.inf), None)


def _error_in(body: Any) -> Any:
    choice = _first_choice(body)
    for holder in (body, choice, field_of(choice, "message")):
        if error := field_of(holder, "error"):
            return body if error is True else error
    if isinstance(errors := field_of(body, "errors"), list) and errors:
        return errors[0]
    # Some servers send an error's fields with nothing around them.
    if not isinstance(body, dict) or any(map(body.get, ("choices", "content", "output", "candidates"))):
        return None
    is_error = "error" in (body.get("object"), body.get("type"), body.get("status"))
    return body if is_error or _numeric_status([body]) else None


def _own_status(parts: list[Any], sentence: str) -> int | None:
    if status := _numeric_status(parts):
        return status
    if leading := re.match(r"(?:error(?: code)?:? |HTTP )?([45]\d\d)\b", sentence, re.IGNORECASE):
        return int(leading[1])
    for text in (*_codes(parts), sentence):
        for status, words in _STATUS_BY_WORDS.items():
            if re.search(words, text, re.IGNORECASE):
                return status
    return None


def _numeric_status(parts: list[Any]) -> int | None:
    return next((int(code) for code in _codes(parts) if re.fullmatch(r"[45]\d\d", code, re.ASCII)), None)


def _codes(parts: list[Any]) -> list[str]:
    return [str(code)[:200] for part in parts for name in _CODE_FIELDS if (code := field_of(part, name))]


def _shows_work(body: Any) -> bool:
    """Whether the model ran: tokens were counted or, with no counts, something was written."""
    usage = field_of(body, "usage") or field_of(body, "usageMetadata")
    if isinstance(usage, dict):
        return any(isinstance(count, int | float) and count > 0 for count in usage.values())
    return _holds_output(body)


def _holds_output(body: Any) -> bool:
    message = field_of(_first_choice(body), "message")
    written = [
        field_of(message, name) for name in ("content", "tool_calls", "reasoning", "reasoning_content")
    ]
    return any(written) or any(field_of(body, name) for name in ("content", "output", "candidates"))


def _first_choice(body: Any) -> Any:
    choices = field_of(body, "choices")
    return choices[0] if isinstance(choices, list) and choices else None


def _waits(trace: HttpTrace) -> Iterator[float]:
    given = trace.headers.get("retry-after", "")
    with suppress(ValueError):
        yield float(trace.headers.get("retry-after-ms", "")) / 1000
    with suppress(ValueError):
        yield float(given)
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(given)
        yield max(0.0, date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time())
    if delay := re.search(r'"retryDelay":\s*"(\d+(\.\d+)?)s"', trace.body):  # Gemini's way
        yield float(delay[1])
