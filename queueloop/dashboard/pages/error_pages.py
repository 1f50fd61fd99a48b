"""The sign-in page and the error page."""

from fastapi import Request
from fastapi.responses import HTMLResponse

from queueloop.dashboard.pages.rendering import render

_TITLES = {
    403: "Not allowed",
    404: "Not found",
    500: "Something went wrong",
    502: "Storage cannot be used",
    503: "Redis is away",
}


def sign_in_page(request: Request) -> HTMLResponse:
    return render(request, "sign_in", 401, refused="token" in request.query_params)


def problem_page(request: Request, status: int, message: str) -> HTMLResponse:
    return render(
        request, "problem", status, title=_TITLES.get(status, "That cannot be shown"), message=message
    )
