"""The bill for the same tickets by each tool and route, from the scripted server's own count of tokens."""

import argparse
import sys
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

from benchmarks.environments import CACHE
from benchmarks.project import PRICE
from benchmarks.runs import BARE, CURATOR, DOCETL, INSTRUCTOR, MODELS, QUEUELOOP, Run, Tool, Work, run
from benchmarks.server import answers
from benchmarks.server.calls import BYTES_PER_TOKEN, tokens
from benchmarks.server.stats import Stats
from benchmarks.tables import table
from benchmarks.task import LONG_INSTRUCTIONS, right_result, verify

_PRICES = [Decimal(part) for part in PRICE.split(",")]
_CHEAP_SHARE, _BATCH_API_SHARE = Decimal("0.2"), Decimal("0.5")
_CHEAP_PRICE = ",".join(str(price * _CHEAP_SHARE) for price in _PRICES)
_STRONG_MODEL = MODELS["responses"]
_PEER_ROWS = 999  # a multiple of the three kinds of ticket
_ROUNDING_A_ROW = Decimal("0.000000002")  # USD: queueloop rounds a row's charge by each model to a billionth

_PACK = ("--pack", "20")
_ESCALATE = (
    *("--model", f"openai:{answers.CHEAP_MODEL}", "--price", _CHEAP_PRICE),
    *("--escalate-to", f"openai:{_STRONG_MODEL}", "--escalate-price", PRICE, "--agreement", "0.95"),
)


@dataclass(frozen=True)
class Route:
    tool: Tool
    title: str
    work: Work
    scaled: bool = False  # measured on fewer rows to save time, as its bill is linear
    always_right: bool = True


_CHAT = Work(10_000, instructions=LONG_INSTRUCTIONS)
_RESPONSES = replace(_CHAT, protocol="responses")
_BOTH = replace(_RESPONSES, batch_api=True, flags=_PACK)
ROUTES = {
    "instructor": Route(INSTRUCTOR, "live", _CHAT),
    "curator": Route(CURATOR, "live", _CHAT, scaled=True),
    "curator-batch": Route(CURATOR, "batch mode", replace(_CHAT, batch_api=True), scaled=True),
    "docetl": Route(DOCETL, "live", _CHAT, scaled=True),
    "aiohttp": Route(BARE, "live", _CHAT),
    "default": Route(QUEUELOOP, "by default, on chat completions", _CHAT),
    "responses": Route(QUEUELOOP, "by default, on Responses", _RESPONSES),
    "pack": Route(QUEUELOOP, "`--pack 20`", replace(_RESPONSES, flags=_PACK)),
    "batch-api": Route(QUEUELOOP, "`--batch-api`", replace(_RESPONSES, batch_api=True)),
    "both": Route(QUEUELOOP, "both", _BOTH),
    "escalate": Route(
        QUEUELOOP, "both, and `--escalate-to`", replace(_BOTH, flags=_PACK + _ESCALATE), always_right=False
    ),
}


def bill(stats: Stats) -> Decimal:
    """In USD."""
    price_in, price_out = _PRICES
    total = Decimal(0)
    for line in stats.tokens:
        of_model = _CHEAP_SHARE if line.model == answers.CHEAP_MODEL else 1
        of_route = _BATCH_API_SHARE if line.batch_api else 1
        total += (line.input * price_in + line.output * price_out) * of_model * of_route
    return total / 10**6


def _assumptions(rows: int) -> str:
    low, high = answers.CONFIDENCE_RANGE
    teams = {number: answers.opinion(answers.CHEAP_MODEL, number)["team"] for number in range(1, rows + 1)}
    wrong = sum(team != right_result(number)["team"] for number, team in teams.items())
    return (
        f"{rows:,} tickets with {tokens(LONG_INSTRUCTIONS)} tokens of instructions, at {BYTES_PER_TOKEN} "
        f"bytes a token. A million tokens cost {_PRICES[0]} USD in and {_PRICES[1]} out, and "
        f"{_BATCH_API_SHARE:.0%} of that in a provider batch. There is no discount for a cache.\n\n"
        "Assumed, not measured: the strong model is always right, and packing changes no answer. The cheap "
        f"model, used only with `--escalate-to`, costs {_CHEAP_SHARE:.0%} as much and is wrong on a seeded "
        f"{wrong / rows:.1%} of these tickets. Its confidence is triangular from {low} to {high}, with its "
        f"peak at {answers.PEAK_IF_RIGHT} when it is right and at {answers.PEAK_IF_WRONG} when it is wrong."
    )


def _reports_the_bill(done: Run, rows: int) -> bool:
    difference = abs(Decimal(str(done.reported_cost)) - bill(done.stats))
    return difference <= rows * _ROUNDING_A_ROW


def _measure(route: Route, rows: int, cache: Path) -> tuple[Decimal, dict[str, object], bool]:
    """The bill, the line's figures, and whether the tool's own report of its cost, if any, is true."""
    work = replace(route.work, rows=min(rows, _PEER_ROWS) if route.scaled else rows)
    print(f"{route.tool.title}, {route.title}: {work.rows} rows", file=sys.stderr)
    done = run(route.tool, work, cache)
    if route.always_right:
        verify(done.results, work.rows)
    stats, scale = done.stats, Decimal(rows) / work.rows
    right = {number for number, result in done.results if result == right_result(number)}
    agrees = done.reported_cost is None or _reports_the_bill(done, rows)
    own = (
        ""
        if done.reported_cost is None
        else f"{done.reported_cost:.4f}, {'equal' if agrees else '**differs**'}"
    )
    figures: dict[str, object] = {
        "Tool": route.tool.label,
        "Route": route.title + (f" (scaled from {work.rows:,} rows)" if work.rows < rows else ""),
        "Calls": f"{stats.calls * scale:,.0f}",
        "In provider batches": f"{sum(line.calls for line in stats.tokens if line.batch_api) * scale:,.0f}",
        "Input tokens": f"{stats.input_tokens * scale:,.0f}",
        "Output tokens": f"{stats.output_tokens * scale:,.0f}",
        "Bill, USD": f"{bill(stats) * scale:.4f}",
        "Of Instructor's": "",
        "Right": f"{len(right) / work.rows:.2%}",
        "Own report, USD": own,
        "Seconds": f"{done.usage.seconds:.0f}",
    }
    for line in stats.tokens:  # shows how the work was divided, and survives an interrupted run
        print(f"  {line}", file=sys.stderr)
    return bill(stats) * scale, figures, agrees


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.bill", description=__doc__)
    parser.add_argument("--routes", nargs="+", choices=list(ROUTES), default=list(ROUTES))
    parser.add_argument("--rows", type=int, default=_CHAT.rows)
    parser.add_argument("--cache", type=Path, default=CACHE, help="where the peers are installed")
    options = parser.parse_args()
    if options.rows < 1:
        parser.error("--rows must be at least 1")
    return options


def main() -> None:
    options = _options()
    print(_assumptions(options.rows), flush=True)
    bills, lines, faults = {}, {}, []
    for name in options.routes:
        try:
            bills[name], lines[name], agrees = _measure(ROUTES[name], options.rows, options.cache)
        except (RuntimeError, ValueError) as error:  # the other routes' figures still hold
            faults.append(f"{name}: {error}")
            continue
        if not agrees:
            faults.append(f"{name}: queueloop's own report of its cost differs from the server's bill")
    for name in lines if "instructor" in bills else ():
        lines[name]["Of Instructor's"] = f"{bills[name] / bills['instructor']:.1%}"
    if lines:
        print(f"\n{table(list(lines.values()))}")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
