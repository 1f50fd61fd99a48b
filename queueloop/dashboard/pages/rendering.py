"""Renders Jinja templates into responses, with autoescaping."""

from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from queueloop.core.results import numbered
from queueloop.dashboard.pages import formats, links

_TEMPLATES = Environment(
    loader=PackageLoader("queueloop.dashboard"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters.update(formats.FILTERS, numbered=numbered)
_TEMPLATES.globals.update(links=links, STATUSES=formats.STATUSES)


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    user = getattr(request.state, "user", None)
    text = _TEMPLATES.get_template(f"{template}.html.j2").render(user=user, http_status=status, **values)
    # JSON and file names can hold half a surrogate pair, which UTF-8 cannot.
    return HTMLResponse(text.encode(errors="replace"), status)
