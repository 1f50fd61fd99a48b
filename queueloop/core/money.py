"""The unit in which costs are stored, and formatting a cost in US dollars."""

NANO = 10**9  # money is counted in whole billionths of a US dollar, so sums are exact


def usd(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    return (
        f"${cost:,.2f}" if cost == 0 or cost >= 1 else f"${cost:.4f}" if cost >= 0.0001 else "under $0.0001"
    )
