"""The ceilings that a worker brings to each reservation, besides those that the batch has stored."""

from queueloop.core.limits import DEFAULT_MAX_TOKENS
from queueloop.core.money import NANO
from queueloop.settings import Settings


def worker_ceilings(settings: Settings, pricing: str) -> dict[str, int | None]:
    monthly = settings.max_monthly_cost
    return {
        "default_max_tokens": None if pricing == "priced" else DEFAULT_MAX_TOKENS,
        "max_monthly_cost": None if monthly is None else round(monthly * NANO),
    }
