"""The Jinja templates in config/reports. Those of HTML escape every value."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any

import jinja2


def report_template(name: str, **filters: Callable[..., Any]) -> jinja2.Template:
    folder = files("queueloop.config") / "reports"
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: (folder / name).read_text("utf-8")),
        autoescape=jinja2.select_autoescape(["html.j2"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(number="{:,}".format, **filters)
    return environment.get_template(name)
