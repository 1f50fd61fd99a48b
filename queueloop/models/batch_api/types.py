"""What the users of a Batch API client see. Importing this loads no SDK."""

import re
from dataclasses import dataclass
from typing import Any

from queueloop.models.chat import CallFailed
from queueloop.models.choice import NAME_PATTERNS, ModelChoice

Handle = dict[str, Any]  # plain JSON with no secrets; "id" is the provider's id of the provider batch


@dataclass(frozen=True)
class Line:
    """One request, ready for a provider batch."""

    custom_id: str
    size: int  # bytes in the upload
    encoded: Any


@dataclass(frozen=True)
class Status:
    ended: bool
    done: int  # requests finished so far, if the provider says
    failure: CallFailed | None = None  # the whole provider batch failed
    queue_full: bool = False  # it failed for the limit on queued tokens or requests


class QueueFull(Exception):
    """Creation was refused for the limit on queued tokens or requests, or for size. Nothing was created."""


class Undecided(Exception):
    """It cannot be told yet whether a provider batch was created."""


class NotCreated(CallFailed):
    """Creation certainly did not happen. After any other `CallFailed`, it may have."""


def has_batch_api(choice: ModelChoice) -> bool:
    return choice.provider not in ("none", "local", "ollama")


def is_openai_model(choice: ModelChoice) -> bool:
    named = choice.provider == "compatible" and re.match(NAME_PATTERNS["openai"], choice.name)
    return choice.provider == "openai" or bool(named)


def batch_discount(choice: ModelChoice) -> float:
    """The share of the live price that is paid. An unknown discount is never assumed."""
    return 0.5 if choice.provider in ("anthropic", "google") or is_openai_model(choice) else 1.0
