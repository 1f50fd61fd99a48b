"""A job's Jinja templates. Users' text is only ever a value in them, never a template."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment


@lru_cache(maxsize=64)
def _compiled(text: str) -> Template:
    environment = ImmutableSandboxedEnvironment(undefined=StrictUndefined)
    environment.globals.clear()  # a column named `range` or `dict` that is missing must be an error
    return environment.from_string(text)


def check_template(text: str) -> str:
    try:
        _compiled(text)
    except TemplateSyntaxError as error:
        raise ValueError(
            f"line {error.lineno} of the template: {error.message}. "
            "Put literal braces between {% raw %} and {% endraw %}"
        ) from None
    return text


def render(text: str, values: Mapping[str, Any]) -> str:
    """Raises ValueError, naming what the template lacked."""
    try:
        return _compiled(text).render(values)
    except Exception as error:  # a template's expressions can raise anything
        raise ValueError(str(error)) from error


def row_values(row: Mapping[str, Any]) -> dict[str, Any]:
    return {"row": row, **row}


def render_input(text: str, source: str, options: Mapping[str, Any], values: Mapping[str, Any]) -> str:
    """Renders a job's `input` template with one item's values."""
    try:
        return render(text, {"source": source, "options": options, **values})
    except ValueError as error:
        raise ValueError(f"{error}. It has: {', '.join(list(values)[:30])}.") from error
