"""Errors as responses: a page for a browser, and `{"detail": "a sentence"}` for everyone else."""

from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from queueloop.dashboard.pages.error_pages import problem_page, sign_in_page
from queueloop.errors import BatchStop, NotFound, QueueloopError, UsageError, is_disk_full

_NO_PAGES = ("/api/", "/static/", "/metrics", "/healthz", "/openapi.json")
_MOST_CHARACTERS = 2000

EXPECTED = (HTTPException, RequestValidationError, QueueloopError, OSError)


def is_page(request: Request) -> bool:
    return not request.scope["path"].startswith(_NO_PAGES)


def error_response(request: Request, status: int, message: str) -> Response:
    message = message[:_MOST_CHARACTERS].encode(errors="replace").decode()
    if not is_page(request):
        return JSONResponse({"detail": message}, status)
    return sign_in_page(request) if status == 401 else problem_page(request, status, message)


async def explain(request: Request, error: Exception) -> Response:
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
            return 422, " ".join(dict.fromkeys(map(_mistake, error.errors())))
        case NotFound():
            return 404, str(error)
        case UsageError():
            return 400, str(error)
        case BatchStop():
            return 503 if error.cause == "outage" else 502, error.message
        case OSError():
            status = 507 if is_disk_full(error) else 500
            return status, f"The dashboard cannot use its disk: {error.strerror}."
    return 500, str(error)


def _mistake(mistake: dict[str, Any]) -> str:
    place, *path = mistake["loc"]
    if mistake["type"] == "json_invalid" or (not path and mistake["type"] != "value_error"):
        return "Send a JSON object, with `Content-Type: application/json`."
    message = mistake["msg"].removeprefix("Value error, ")
    if mistake["type"] == "extra_forbidden":
        message = "there is no such key"
    return f"{'.'.join(map(str, path)) or place}: {message}."
