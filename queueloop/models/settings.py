"""A job's `model_settings`, which go with each of its calls."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class ModelSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    temperature: float | None = None
    seed: int | None = None
    reasoning_effort: str | None = None
    headers: dict[str, str] = Field(default_factory=dict)
    extra_body: dict[str, Any] = Field(default_factory=dict)

    @property
    def varies_replies(self) -> bool:
        """Whether equal requests are meant to get different replies."""
        return bool(self.temperature)


NO_SETTINGS = ModelSettings()
