"""Amounts, spans of time and counts, as the terminal and the dashboard write them."""


def usd(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    return (
        f"${cost:,.2f}" if cost == 0 or cost >= 1 else f"${cost:.4f}" if cost >= 0.0001 else "under $0.0001"
    )


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds < 5400:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 2 * 86400 else f"{seconds / 86400:.0f} days"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."
