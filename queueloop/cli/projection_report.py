"""Prints what a sample projects for the whole batch (--sample)."""

from collections.abc import Mapping

from click import echo

from queueloop.api.projection import Projection, RouteCost
from queueloop.api.route_costs import Route
from queueloop.cli.tables import show_table
from queueloop.core.formatting import duration
from queueloop.core.money import usd


def report_projection(whole: Projection, batch_api: bool) -> None:
    time = f"about {duration(whole.seconds)} at a concurrency of {whole.concurrency}"
    echo(
        f"Projected for all {whole.items:,} items: cost {usd(whole.cost)}, {whole.tokens:,} tokens, "
        f"time {'up to a day for each round' if batch_api else time}."
    )
    if whole.cost and whole.cost > whole.max_cost:
        echo(f"That is over the ceiling of {usd(whole.max_cost)}, which --max-cost raises.")
    _report_routes(whole.routes)
    echo("Run the same command without --sample for the rest; the sample is not paid for again.")


def _report_routes(routes: Mapping[Route, RouteCost]) -> None:
    def cells(cost: RouteCost) -> list[str]:
        if not cost.escalated:
            return [usd(cost.alone)]
        return [usd(cost.alone), " to ".join(map(usd, cost.escalated)), usd(cost.strong)]

    escalates = any(cost.escalated for cost in routes.values())
    if len(routes) > 1 or escalates:
        header = ["cheap model", "with --escalate-to", "strong model"] if escalates else ["cost"]
        rows = ([route.flags or "one call a row", *cells(cost)] for route, cost in routes.items())
        show_table(["route", *header], rows, right=header)
    if any(route.pack > 1 for route in routes):
        echo("Packed rows see each other, which can change results. --sample with --pack shows them.")
    if len(routes) > 1 and not escalates:
        echo("To project a cheap model that a strong one checks, add --escalate-to MODEL.")
