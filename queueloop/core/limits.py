"""A job's limits, and the validated number types that the settings use too."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

# The default token ceiling. It bounds calls that are free or unpriced, which the cost ceiling does not.
DEFAULT_MAX_TOKENS = 25_000_000

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def _no_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("give a number")
    return value


def _parse_duration(value: Any) -> Any:
    match = re.fullmatch(r"\s*([\d.]+)\s*([smhd])\s*", value) if isinstance(value, str) else None
    return float(match[1]) * _UNITS[match[2]] if match else _no_boolean(value)


Usd = Annotated[float, Field(ge=0, le=1_000_000, allow_inf_nan=False), BeforeValidator(_no_boolean)]
Count = Annotated[int, Field(ge=1, le=10**14), BeforeValidator(_no_boolean)]
Seconds = Annotated[float, Field(gt=0, le=10**9, allow_inf_nan=False), BeforeValidator(_parse_duration)]
Share = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False), BeforeValidator(_no_boolean)]
Concurrency = Annotated[int, Field(ge=1, le=10_000), BeforeValidator(_no_boolean)]
Pack = Annotated[int, Field(ge=1, le=200), BeforeValidator(_no_boolean)]


class Limits(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    steps: Annotated[int, Field(ge=1, le=100), BeforeValidator(_no_boolean)] = 8
    max_steps: Annotated[int, Field(ge=1, le=1000), BeforeValidator(_no_boolean)] | None = None
    fan_out: Annotated[int, Field(ge=1, le=1000), BeforeValidator(_no_boolean)] = 100
    depth: Annotated[int, Field(ge=1, le=5), BeforeValidator(_no_boolean)] = 2
    attempts: Annotated[int, Field(ge=1, le=100), BeforeValidator(_no_boolean)] = 3
    quality: Share = 0.6
    concurrency: Concurrency = 8

    cost: Usd = 5
    tokens: Count | None = None
    time: Seconds | None = None
    failures: Share | None = None
    item_cost: Usd | None = None
    per: Literal["batch", "day"] | None = None  # None is "day" for a standing batch, and "batch" for others

    output_tokens: Count = 2048
    model_timeout: Seconds = 120
    tool_timeout: Seconds = 30
    parallel_tools: Count = 4
    shown_bytes: Annotated[Count, Field(ge=64)] = 8 * 1024
    stored_bytes: Annotated[Count, Field(ge=64)] = 64 * 1024 * 1024

    @model_validator(mode="after")
    def _check_max_steps(self) -> Self:
        if self.max_steps and self.max_steps < self.steps:
            raise ValueError(
                f"max_steps is the hard limit, so lower `steps` from {self.steps} to at most that"
            )
        return self

    @property
    def can_grow(self) -> bool:
        """Whether the model may ask for more steps."""
        return (self.max_steps or 0) > self.steps
