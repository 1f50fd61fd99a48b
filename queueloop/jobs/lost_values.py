"""What pydantic would lose without a word: a value under an unknown key, or a number taken for a date."""

import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from datetime import date, time
from functools import cache
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, RootModel

from queueloop.core.job_api import Finding, Question

_REMARK = re.compile(
    r"reason(?:ing)?|explanation|rationale|justification|thoughts?|thinking|confidence", re.I
)
_NUMBER = re.compile(r"\s*[-+]?[0-9.]+\s*")


def lost_values(given: Any, parsed: Any, path: str = "") -> Iterator[Finding]:
    """`parsed` is what pydantic made of `given`."""
    if isinstance(parsed, RootModel):
        parsed = parsed.root
    if isinstance(parsed, date | time):
        if _NUMBER.fullmatch(str(given)):
            yield Finding(f"{path[:-1]}: {given!r} is a number. Write a date or time in ISO 8601.")
    elif isinstance(given, list) and isinstance(parsed, list | tuple) and len(given) == len(parsed):
        for at, part in enumerate(given):
            yield from lost_values(part, parsed[at], f"{path}{at}.")
    elif isinstance(given, dict) and isinstance(parsed, dict):
        for key in (key for key in given if key in parsed):
            yield from lost_values(given[key], parsed[key], f"{path}{key}.")
    elif isinstance(given, dict) and (isinstance(parsed, BaseModel) or is_dataclass(parsed)):
        yield from _lost_in_object(given, parsed, path)


def _lost_in_object(given: dict[str, Any], parsed: Any, path: str) -> Iterator[Finding]:
    names = _field_names(parsed.__class__)
    for key, part in given.items():
        if key in names:
            yield from lost_values(part, getattr(parsed, names[key], None), f"{path}{key}.")
        elif part in (None, "", [], {}) or _REMARK.fullmatch(key) or key in (_kept_extras(parsed) or ()):
            continue
        elif left_out := _left_out(given, parsed, names):
            where = f"{path}{key[:80]}"
            message = f"{where} is not a field. Put its value in one ({', '.join(left_out)}) or leave it out."
            question = Question(
                f"The model gave {where} = {part!r:.80}, which is not a field. Is the result right?"
            )
            yield Finding(message, question, once=True)


def _kept_extras(parsed: Any) -> Any:
    return getattr(parsed, "model_extra", None)


def _left_out(given: dict[str, Any], parsed: Any, names: dict[str, str]) -> list[str]:
    are_set = getattr(parsed, "model_fields_set", given)
    first_keys = {name: key for key, name in reversed(names.items())}
    return sorted(key for name, key in first_keys.items() if name not in are_set)


@cache
def _field_names(model: Any) -> dict[str, str]:
    """Each key that the model reads, and its field. A field's alias comes before its name."""
    if not issubclass(model, BaseModel):
        return {each.name: each.name for each in fields(model)}
    names = {}
    for name, field in model.model_fields.items():
        alias = field.validation_alias
        for key in alias.choices if isinstance(alias, AliasChoices) else [alias or name]:
            names[str(key.path[0]) if isinstance(key, AliasPath) else key] = name
        if model.model_config.get("populate_by_name") or model.model_config.get("validate_by_name"):
            names[name] = name
    return names
