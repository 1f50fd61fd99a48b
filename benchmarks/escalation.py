"""Simulates --escalate-to: how often the agreement is missed, and how many rows the strong model does.

Run `python -m benchmarks.escalation [--rows 10000] [--trials 200] [--agreement 0.95]`.
"""

import argparse
import random
from collections.abc import Callable
from dataclasses import dataclass
from statistics import mean, quantiles

from queueloop.core.threshold import Ranking

# A row's confidence, given whether the cheap model has it wrong.
CONFIDENCE: dict[str, Callable[[random.Random, bool], float | None]] = {
    "informative": lambda rng, wrong: round(rng.betavariate(*((3, 3) if wrong else (12, 1.5))), 2),
    "uninformative": lambda rng, wrong: round(rng.random(), 2),
    "inverted": lambda rng, wrong: round(rng.betavariate(*((12, 1.5) if wrong else (3, 3))), 2),
    "constant": lambda rng, wrong: 0.9,
}


@dataclass(frozen=True)
class Trial:
    is_miss: bool
    strong: int  # rows
    rounds: int  # of the sample


def simulate(kind: str, rows: int, wrong: int, agreement: float, trials: int) -> list[Trial]:
    """One table, on which the cheap model has `wrong` rows wrong, under many seeds."""
    rng = random.Random(f"{kind} {rows} {wrong}")
    confidences = {str(row): CONFIDENCE[kind](rng, row < wrong) for row in range(rows)}
    right = {str(row) for row in range(wrong, rows)}
    seeds = (str(rng.random()) for _ in range(trials))
    return [_trial(Ranking(confidences, agreement, seed), right, agreement) for seed in seeds]


def _trial(ranking: Ranking, right: set[str], agreement: float) -> Trial:
    number = 0
    while ranking.is_worth_another_round(number, agreeing := right.intersection(ranking.sample(number))):
        number += 1
    cheap = set(ranking.rows[: ranking.kept(number, agreeing)]).difference(ranking.sample(number))
    rows = len(ranking.rows)
    return Trial((rows - len(cheap - right)) / rows < agreement, rows - len(cheap), number + 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--agreement", type=float, default=0.95)
    args = parser.parse_args()
    print("| confidence | cheap model agrees | missed | strong share, mean | 95th percentile | rounds |")
    print("|---|---|---|---|---|---|")
    for kind in ("informative", "uninformative", "inverted", "constant"):
        for times_allowed in (0, 0.2, 0.4, 0.8, 1.04, 1.2, 2, 4):
            wrong = min(args.rows, round(args.rows * (1 - args.agreement) * times_allowed))
            trials = simulate(kind, args.rows, wrong, args.agreement, args.trials)
            shares = [trial.strong / args.rows for trial in trials]
            print(
                f"| {kind} | {1 - wrong / args.rows:.1%} | {mean(trial.is_miss for trial in trials):.1%} "
                f"| {mean(shares):.1%} | {quantiles(shares, n=20, method='inclusive')[-1]:.1%} "
                f"| {mean(trial.rounds for trial in trials):.1f} |"
            )


if __name__ == "__main__":
    main()
