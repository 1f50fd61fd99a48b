"""How many bank transactions are matched rightly in an invented year, and how the time grows.

Run `python -m benchmarks.matching [SEED]`.
"""

import sys
import time
from collections import Counter

from benchmarks.bank_year import Year, generate
from benchmarks.tables import machine, table
from queueloop.builtin.books.matching.matcher import match
from queueloop.builtin.books.matching.schema import Match

SIZE = 2000


def verdict(year: Year, one: Match) -> str:
    """A match is right only if it has exactly the documents that were paid."""
    paid = year.truth[one.id][1]
    if one.status == "matched":
        return "right" if {allocation.document for allocation in one.allocations} == paid else "wrong"
    return "asked" if one.status == "needs_review" else "missed" if paid else "left"


def score(year: Year, matches: list[Match]) -> dict[str, float]:
    counts = Counter(verdict(year, one) for one in matches)
    return {
        "found": counts["right"] / sum(bool(paid) for _, paid in year.truth.values()),
        "wrong": counts["wrong"] / (counts["right"] + counts["wrong"]),
        "asked": counts["asked"] / len(matches),
    }


def measure(size: int, seed: int, large_suppliers: int) -> tuple[dict[str, float], float]:
    """The score, and the least processor time of three runs."""
    year = generate(size, seed, large_suppliers)
    times = []
    for _ in range(3):
        start = time.process_time()
        matches = match(year.transactions, year.documents, {}).matches
        times.append(time.process_time() - start)
    return score(year, matches), min(times)


def main() -> None:
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else 1
    print(machine())
    rows = []
    for large_suppliers in (0, 3):
        results = {size: measure(size, seed, large_suppliers) for size in (SIZE, 10 * SIZE)}
        for size, (shares, seconds) in results.items():
            rows.append(
                {
                    "documents": size,
                    "suppliers": f"{large_suppliers} have half" if large_suppliers else "even",
                    **{name: f"{share:.2%}" for name, share in shares.items()},
                    "seconds": f"{seconds:.2f}",
                    "ratio": f"{seconds / results[SIZE][1]:.1f}",
                }
            )
    print(table(rows))


if __name__ == "__main__":
    main()
