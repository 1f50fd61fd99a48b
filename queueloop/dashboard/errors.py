"""Exception handlers: an HTML page for a page's address, and `{"detail": "a sentence"}` for the API."""

from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from queueloop.dashboard.pages.rendering import render
from queueloop.errors import BatchStop, Conflict, NotFound, QueueloopError, UsageError, is_disk_full

_NON_PAGE_PREFIXES = ("/api/", "/static/", "/metrics", "/healthz", "/openapi.json")
_MAX_MESSAGE_LENGTH = 2000
_TITLES = {
    403: "Not allowed",
    404: "Not found",
    500: "Something went wrong",
    502: "Storage cannot be used",
    503: "Redis is away",
}

EXPECTED = (HTTPException, RequestValidationError, QueueloopError, OSError)


def is_page(request: Request) -> bool:
    return not request.scope["path"].startswith(_NON_PAGE_PREFIXES)


def error_response(request: Request, status: int, message: str) -> Response:
    message = message[:_MAX_MESSAGE_LENGTH].encode(errors="replace").decode()
    if not is_page(request):
        return JSONResponse({"detail": message}, status)
    if status == 401:
        return render(request, "sign_in", status, refused="token" in request.query_params)
    title = _TITLES.get(status, "That cannot be shown")
    return render(request, "problem", status, title=title, message=message)


async def handle_exception(request: Request, error: Exception) -> Response:
    response = error_response(request, *_status_and_message(error))
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    if response.status_code == 503:
        response.headers["Retry-After"] = "2"
    return response


def _status_and_message(error: Exception) -> tuple[int, str]:
    match error:
        case HTTPException():
            return error.status_code, error.detail
        case RequestValidationError():
            return 422, " ".join(dict.fromkeys(map(_describe_invalid, error.errors())))
        case NotFound():
            return 404, str(error)
        case Conflict():
            return 409, str(error)
        case UsageError():
            return 400, str(error)
        case BatchStop():
            return 503 if error.cause == "outage" else 502, error.message
        case OSError():
            status = 507 if is_disk_full(error) else 500
            return status, f"The dashboard cannot use its disk: {error.strerror}."
    return 500, str(error)


def _describe_invalid(error: dict[str, Any]) -> str:
    location, *path = error["loc"]
    if error["type"] == "json_invalid" or (not path and error["type"] != "value_error"):
        return "Send a JSON object, with `Content-Type: application/json`."
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        message = "there is no such key"
    return f"{'.'.join(map(str, path)) or location}: {message}."
