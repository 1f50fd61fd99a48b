"""Classifying a failed model call. Every provider's errors become an `ErrorKind` here and nowhere else."""

import json
import math
import re

from pydantic_ai import exceptions

from queueloop.models.chat import CallFailed, ErrorKind
from queueloop.models.choice import ModelChoice
from queueloop.models.keys import key_variables
from queueloop.models.transport import HttpTrace

MAX_CAUSE = 300  # characters quoted from the provider's error

# Errors that the status and the exception class would misclassify, matched by their text; the first match
# wins. They apply to every provider, because a gateway passes on the errors of whatever is behind it.
BY_TEXT: tuple[tuple[ErrorKind, range | tuple[int, ...], str], ...] = (
    (
        ErrorKind.QUOTA,
        range(200, 500),
        r"insufficient_quota|enforced_spend_limit_reached|credit balance is too low"
        r"|reached your specified.{0,40}usage limits",
    ),
    (ErrorKind.AUTH, (400,), r"api_key_invalid|api key (not valid|expired)|incorrect api key"),
    (ErrorKind.STARTING, (503,), r"loading|starting|warming up|initiali[sz]ing"),
    (ErrorKind.TOO_LARGE, (429,), r"request too large"),
    (
        ErrorKind.TOO_LARGE,
        (200, 400, 422, 500),
        r"exceed_context_size_error|context_length_exceeded|string_above_max_length|maximum context length"
        r"|(prompt|input) is too long|exceeds?\b.{0,40}context (size|length|window|limit)"
        r"|context size has been exceeded|image exceeds",
    ),
    (
        ErrorKind.REFUSED,
        (200, 400, 403, 422),
        r"content_filter|content_policy|content (management|filtering) policy|flagged",
    ),
    (ErrorKind.UNKNOWN_MODEL, (400,), r"invalid model|not a valid model|unknown model"),
    (ErrorKind.REJECTED, (500,), r"requires --jinja|image input is not supported"),
)
BY_STATUS = {
    405: ErrorKind.UNKNOWN_MODEL,  # like a redirect or a 404: no model is at this address
    403: ErrorKind.FORBIDDEN,
    407: ErrorKind.AUTH,
    408: ErrorKind.TRANSIENT,
    409: ErrorKind.TRANSIENT,
    413: ErrorKind.TOO_LARGE,
    425: ErrorKind.TRANSIENT,
    501: ErrorKind.REJECTED,  # llama.cpp's "not supported", which no retry changes
    **dict.fromkeys(range(300, 400), ErrorKind.UNKNOWN_MODEL),
}
BY_CLASS: tuple[tuple[type[Exception], ErrorKind], ...] = (
    (exceptions.ModelQuotaExceededError, ErrorKind.QUOTA),
    (exceptions.ModelRateLimitError, ErrorKind.RATE_LIMITED),
    (exceptions.ModelAuthenticationError, ErrorKind.AUTH),
    (exceptions.ModelNotFoundError, ErrorKind.UNKNOWN_MODEL),
    (exceptions.ModelContextWindowExceededError, ErrorKind.TOO_LARGE),
    (exceptions.ModelUnavailableError, ErrorKind.TRANSIENT),
)
# Providers echo keys, whole or starred, and connection errors quote a proxy's address.
SECRET = re.compile(r"\b(sk-|AIza)[\w*.-]{6,}|\b[\w-]{1,40}\*{3,}[\w-]*|(?<=://)[^/\s@]+(?=@)")


def classify_error(error: Exception, trace: HttpTrace, choice: ModelChoice, key: str | None) -> CallFailed:
    """Goes by the recorded HTTP response, and by the class of pydantic-ai's exception."""
    status, network_error = trace.status, trace.network_error
    reported, cause = _reported_error(trace)
    if status is not None and (status >= 300 or reported):
        kind = _kind_of(error, status, reported)
        reason = _redacted(cause, key) or "no reason given"
        return CallFailed(
            kind,
            f"{choice.label} answered {status}: {reason}.{_advice(kind, choice)}",
            billed=status < 300,
            retry_after=_retry_after(error),
        )
    if network_error:
        what = "gave no whole reply" if trace.sent else "cannot be reached"
        return CallFailed(
            ErrorKind.TRANSIENT, f"{choice.label} {what}: {_redacted(network_error, key)}.", billed=trace.sent
        )
    if trace.sent:  # the body is not quoted: it may hold a document's text
        message = f"{choice.label} answered with something that is not a model's reply."
        return CallFailed(ErrorKind.TRANSIENT, message, billed=True)
    return CallFailed(
        ErrorKind.REJECTED, f"A call to {choice.label} cannot be made: {_redacted(str(error), key)}."
    )


def _kind_of(error: Exception, status: int, reported: str) -> ErrorKind:
    for kind, statuses, words in BY_TEXT:
        if status in statuses and re.search(words, reported, re.IGNORECASE):
            return kind
    for error_class, kind in BY_CLASS:
        if isinstance(error, error_class) and status not in (403, 413):
            return kind
    return BY_STATUS.get(status, ErrorKind.REJECTED if 400 <= status < 500 else ErrorKind.TRANSIENT)


def _reported_error(trace: HttpTrace) -> tuple[str, str]:
    """The whole error in a reply, and the sentence in it that is meant for people."""
    failed = (trace.status or 0) >= 300
    try:
        body = json.loads(trace.body)
    except (ValueError, RecursionError):
        text = re.sub(r"<[^<>]*>", " ", trace.body[:8000]) if failed else ""
        return text, text
    if isinstance(body, list) and body:
        body = body[0]
    error = (isinstance(body, dict) and body.get("error")) or (failed and body) or ""
    cause = error
    if isinstance(error, dict):
        cause = next(filter(None, map(error.get, ("message", "detail", "code", "type"))), "")
    return str(error)[:8000], str(cause)


def _retry_after(error: Exception) -> float | None:
    seconds = error.retry_after if isinstance(error, exceptions.ModelAPIError) else None
    return seconds if seconds is not None and 0 <= seconds < math.inf else None


def _advice(kind: ErrorKind, choice: ModelChoice) -> str:
    if kind in (ErrorKind.AUTH, ErrorKind.FORBIDDEN) and (variables := key_variables(choice)):
        return f" Check {' or '.join(variables)}."
    if kind is ErrorKind.UNKNOWN_MODEL:
        return " Check --model and --base-url." if choice.base_url else " Check --model."
    if kind is ErrorKind.QUOTA:
        return " Add credit or raise the limit with the provider."
    return ""


def _redacted(text: str, key: str | None) -> str:
    """A server's text as one short, printable line, with secrets redacted."""
    if key:
        # A dummy key such as "x" is redacted only as a whole word, or no message would be left.
        text = re.sub(re.escape(key) if len(key) >= 8 else rf"(?<!\w){re.escape(key)}(?!\w)", "[key]", text)
    text = SECRET.sub("[key]", text[:8000])
    line = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    return line.rstrip(".") if len(line) <= MAX_CAUSE else line[:MAX_CAUSE] + ".."
