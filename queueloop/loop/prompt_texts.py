"""The loop's own words to a model, which are data in config/prompts."""

from functools import cache

from queueloop.core.config_files import read_config


@cache
def _phrases() -> dict[str, str]:
    return dict(read_config("prompts", "prompts"))


def prompt_text(phrase: str, **values: object) -> str:
    return _phrases()[phrase].format(**values)
