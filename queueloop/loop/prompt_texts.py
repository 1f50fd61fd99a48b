"""The loop's own words to a model, which are data in config/prompts."""

from functools import cache
from importlib.resources import files

import yaml


@cache
def _phrases() -> dict[str, str]:
    return dict(yaml.safe_load((files("queueloop.config") / "prompts" / "prompts.yaml").read_text("utf-8")))


def prompt_text(phrase: str, **values: object) -> str:
    return _phrases()[phrase].format(**values)
