"""Classifying a failed model call. Every provider's errors become an `ErrorKind` here and nowhere else."""

import re

from queueloop.models.chat import CallFailed, ErrorKind
from queueloop.models.choice import ModelChoice
from queueloop.models.error_replies import reported_error, retry_after
from queueloop.models.keys import key_variables
from queueloop.models.transport import HttpTrace

MAX_CAUSE = 300  # characters quoted from the provider's error

# Errors that the status would misclassify, matched by their text; the first match
# wins. They apply to every provider, because a gateway passes on the errors of whatever is behind it.
BY_TEXT: tuple[tuple[ErrorKind, range | tuple[int, ...], str], ...] = (
    (
        ErrorKind.QUOTA,
        range(200, 500),
        r"insufficient_quota|enforced_spend_limit_reached|credit balance is too low"
        r"|reached your specified.{0,40}usage limits|billing_hard_limit_reached|credit_balance_exhausted"
        r"|(spend|usage)_limit_(exceeded|reached)|exceeded_current_quota_error|quota_?id\W+\w*PerDay",
    ),
    (
        ErrorKind.AUTH,
        (400,),
        r"api_key_invalid|invalid_api_key|api key (not valid|expired)|incorrect api key",
    ),
    (ErrorKind.STARTING, (503,), r"loading|starting|warming up|initiali[sz]ing"),
    (ErrorKind.TOO_LARGE, (429,), r"request too large"),
    (
        ErrorKind.TOO_LARGE,
        (200, 400, 422, 500),
        r"exceed_context_size_error|context_length_exceeded|string_above_max_length|maximum context length"
        r"|(prompt|input) is too long|exceeds?\b.{0,40}context (size|length|window|limit)"
        r"|context size has been exceeded|image exceeds|reduce the length of the messages"
        r"|exceeded max context length|input token count|number of tokens allowed"
        r"|longer than the maximum model|`inputs` (tokens \+|must have less than)",
    ),
    (
        ErrorKind.REFUSED,
        (200, 400, 403, 422),
        r"content_filter|content_policy|content (management|filtering) policy|flagged",
    ),
    (ErrorKind.UNKNOWN_MODEL, (400,), r"model_not_found|invalid model|not a valid model|unknown model"),
    (ErrorKind.TRANSIENT, (400, 429), r"'(code|type)': '\w*overloaded"),
    (ErrorKind.REJECTED, (500,), r"requires --jinja|image input is not supported|response_format"),
)
BY_STATUS = {
    401: ErrorKind.AUTH,
    402: ErrorKind.QUOTA,
    404: ErrorKind.UNKNOWN_MODEL,
    405: ErrorKind.UNKNOWN_MODEL,  # like a redirect or a 404: no model is at this address
    403: ErrorKind.FORBIDDEN,
    407: ErrorKind.AUTH,
    408: ErrorKind.TRANSIENT,
    409: ErrorKind.TRANSIENT,
    413: ErrorKind.TOO_LARGE,
    425: ErrorKind.TRANSIENT,
    429: ErrorKind.RATE_LIMITED,
    501: ErrorKind.REJECTED,  # llama.cpp's "not supported", which no retry changes
    **dict.fromkeys(range(300, 400), ErrorKind.UNKNOWN_MODEL),
}
# Providers echo keys, whole or starred, and connection errors quote a proxy's address.
SECRET = re.compile(r"\b(sk-|AIza)[\w*.-]{6,}|\b[\w-]{1,40}\*{3,}[\w-]*|(?<=://)[^/\s@]+(?=@)")


def classify_error(error: Exception, trace: HttpTrace, choice: ModelChoice, key: str | None) -> CallFailed:
    """Goes by the recorded HTTP response. `error` counts only if no request was sent."""
    secrets, network_error = [key or "", *trace.secrets], trace.network_error
    if reported := reported_error(trace):
        kind = _kind_of(reported.status, reported.whole)
        reason = _redacted(reported.sentence, secrets) or "no reason given"
        status = f"{trace.status}" + (
            "" if reported.status == trace.status else f" with error {reported.status}"
        )
        return CallFailed(
            kind,
            f"{choice.label} answered {status}: {reason}.{_advice(kind, choice)}",
            billed=reported.billed,
            retry_after=retry_after(trace),
        )
    if network_error:
        what = "gave no whole reply" if trace.sent else "cannot be reached"
        return CallFailed(
            ErrorKind.TRANSIENT,
            f"{choice.label} {what}: {_redacted(network_error, secrets)}.",
            billed=trace.sent,
        )
    if trace.sent:  # the body is not quoted: it may hold a document's text
        message = f"{choice.label} answered with something that is not a model's reply."
        return CallFailed(ErrorKind.TRANSIENT, message, billed=True)
    return CallFailed(
        ErrorKind.REJECTED, f"A call to {choice.label} cannot be made: {_redacted(str(error), secrets)}."
    )


def _kind_of(status: int, reported: str) -> ErrorKind:
    for kind, statuses, words in BY_TEXT:
        if status in statuses and re.search(words, reported, re.IGNORECASE):
            return kind
    return BY_STATUS.get(status, ErrorKind.REJECTED if 400 <= status < 500 else ErrorKind.TRANSIENT)


def _advice(kind: ErrorKind, choice: ModelChoice) -> str:
    if kind in (ErrorKind.AUTH, ErrorKind.FORBIDDEN) and (variables := key_variables(choice)):
        return f" Check {' or '.join(variables)}."
    if kind is ErrorKind.UNKNOWN_MODEL:
        return " Check --model and --base-url." if choice.base_url else " Check --model."
    if kind is ErrorKind.QUOTA:
        return " Add credit or raise the limit with the provider."
    return ""


def _redacted(text: str, secrets: list[str]) -> str:
    """A server's text as one short, printable line, with secrets redacted."""
    for key in sorted(filter(None, secrets), key=len, reverse=True):
        # A dummy key such as "x" is redacted only as a whole word, or no message would be left.
        text = re.sub(re.escape(key) if len(key) >= 8 else rf"(?<!\w){re.escape(key)}(?!\w)", "[key]", text)
    text = SECRET.sub("[key]", text[:8000])
    line = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    return line.rstrip(".") if len(line) <= MAX_CAUSE else line[:MAX_CAUSE] + ".."
