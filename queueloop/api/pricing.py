"""Whether the ceilings on cost can hold for a model."""

from collections.abc import Collection

from queueloop.errors import UsageError
from queueloop.models.choice import ModelChoice

_COST_CEILINGS = {
    "max_cost": "--max-cost",
    "max_item_cost": "--max-item-cost",
    "max_monthly_cost": "max_monthly_cost",
}


def check_priced(given: Collection[str], *models: ModelChoice | None) -> None:
    """`given` names the settings that the user has set."""
    for ceiling in (name for setting, name in _COST_CEILINGS.items() if setting in given):
        for model in models:
            if model and model.pricing == "unknown":
                raise UsageError(
                    f"{ceiling} needs the price of {model.label}, which is unknown. "
                    "Give it with --price IN,OUT, in USD per million tokens."
                )
