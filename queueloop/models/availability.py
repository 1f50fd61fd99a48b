"""Checks that a model is usable: it is not shut down, and it has a price if a cost ceiling needs one."""

from collections.abc import Collection

import structlog

from queueloop.errors import UsageError
from queueloop.models.choice import ModelChoice
from queueloop.models.retirement import retirement_of

_COST_CEILINGS = {
    "max_cost": "--max-cost",
    "max_item_cost": "--max-item-cost",
    "max_monthly_cost": "max_monthly_cost",
}

log = structlog.get_logger()


def check_not_retired(*models: ModelChoice | None) -> None:
    """Refuses a model that has been shut down, and warns of one that will be."""
    for model in dict.fromkeys(models):
        if model and (retirement := retirement_of(model)):
            if retirement.is_shut_down:
                raise UsageError(f"--model: {retirement.message}")
            log.warning("model_retiring", model=model.label, advice=retirement.message)


def check_priced(given: Collection[str], *models: ModelChoice | None, stored: bool = False) -> None:
    """`given` names the settings that the user has set. `stored` is for a batch's present models."""
    ceiling = next((name for setting, name in _COST_CEILINGS.items() if setting in given), None)
    for model in models:
        if model and (model.pricing == "unknown" if ceiling else model.needs_price):
            how = "Run the batch again with" if stored else "Give it with"
            raise UsageError(
                f"{ceiling or 'The cost ceiling'} needs the price of {model.label}, which is unknown. "
                f"{how} --price IN,OUT, in USD per million tokens, or 0,0 if it is free."
            )
