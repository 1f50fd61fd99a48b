"""Whether a model is deprecated or shut down, according to pydantic-ai's list of deprecation notices."""

import datetime
import re
from dataclasses import dataclass

from queueloop.models.choice import ModelChoice


@dataclass(frozen=True)
class Retirement:
    is_shut_down: bool  # no call to it can succeed
    message: str


def retirement_of(choice: ModelChoice, today: datetime.date | None = None) -> Retirement | None:
    provider = choice.service or choice.provider
    if provider not in ("openai", "anthropic", "google"):
        return None
    # A model's public profile has the same notice, but takes seconds more, as it imports the provider's SDK.
    from pydantic_ai.providers import _model_deprecations as listed

    notices = {
        "openai": listed.OPENAI_MODEL_DEPRECATIONS,
        "anthropic": listed.ANTHROPIC_MODEL_DEPRECATIONS,
        "google": listed.GEMINI_API_MODEL_DEPRECATIONS,
    }[provider]
    name = choice.name.removeprefix("models/")
    # Some notices name only the dated versions behind an alias.
    versions = (each for each in notices if re.fullmatch(rf"{re.escape(name)}-\d{{4}}-?\d\d-?\d\d", each))
    if not (known := name if name in notices else max(versions, default=None)):
        return None
    notice = notices[known]
    day = notice.retirement_date
    is_over = day is not None and day <= (today or datetime.datetime.now(datetime.UTC).date())
    subject = name if known == name else f"{known}, a version of {name},"
    status = f"{'was' if is_over else 'will be'} retired on {day}" if day else "is deprecated"
    message = f"{subject} {status}"
    if notice.rerouted_to:
        message += f"; from then on {notice.rerouted_to} answers for it, perhaps at another price"
    message += f". Its provider recommends {notice.replacement}." if notice.replacement else "."
    # A third-party server may go on serving the model after its provider has retired it.
    is_certain = known == name and choice.service is not None and not notice.rerouted_to
    return Retirement(is_over and is_certain, message)
