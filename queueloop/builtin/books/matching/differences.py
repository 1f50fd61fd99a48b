"""What may explain that a payment is not the amount of its bill. All amounts here are positive."""

from decimal import Decimal

CENT = Decimal("0.01")
_DISCOUNTS = tuple(Decimal(percent) / 100 for percent in ("2", "3", "1", "1.5", "2.5", "4", "5"))
_SURCHARGES = tuple(Decimal(percent) / 100 for percent in ("1", "1.5", "2", "2.5", "2.75", "2.99", "3"))
_TIPS = tuple(Decimal(percent) / 100 for percent in ("5", "10", "12", "12.5", "15", "18", "20", "22", "25"))
_PARTS = tuple(
    Decimal(one) / of for one, of in ((1, 2), (1, 3), (2, 3), (1, 4), (3, 4), (1, 5), (3, 10), (2, 5))
)
_MAX_FEE = Decimal(50)
_HALF = Decimal("0.5")


def _share(part: Decimal, total: Decimal, shares: tuple[Decimal, ...]) -> Decimal | None:
    return next((share for share in shares if abs(total * share - part) <= CENT), None) if part > 0 else None


def discount(paid: Decimal, total: Decimal, count: int = 1) -> Decimal | None:
    """The percentage, if it is a usual one. Each of `count` bills may have been rounded."""
    shares = (share for share in _DISCOUNTS if abs(total * (1 - share) - paid) <= CENT * count)
    return next((share * 100 for share in shares), None) if paid < total else None


def is_usual_part(paid: Decimal, total: Decimal) -> bool:
    return _share(paid, total, _PARTS) is not None


def is_fee(fee: Decimal, total: Decimal) -> bool:
    is_flat = 0 < fee <= min(_MAX_FEE, total / 8) and fee % (_HALF if fee > 1 else Decimal("0.05")) == 0
    return is_flat or _share(fee, total, _SURCHARGES) is not None


def is_percent_tip(paid: Decimal, total: Decimal) -> bool:
    return _share(paid - total, total, _TIPS) is not None


def is_round_tip(paid: Decimal, total: Decimal) -> bool:
    return total < paid <= total * Decimal("1.3") and (paid % _HALF == 0 or (paid - total) % _HALF == 0)


def is_rounded(paid: Decimal, total: Decimal) -> bool:
    gap = abs(paid - total)
    return (gap < 1 and paid % 1 == 0 and total > 20) or (gap < 3 * CENT and paid % (5 * CENT) == 0)


def is_misread(paid: Decimal, total: Decimal) -> bool:
    """One digit differs, two neighbours are swapped, or the decimal mark has moved."""
    if any(paid * factor == total or total * factor == paid for factor in (10, 100, 1000)):
        return True
    one, other = (f"{amount:.2f}".replace(".", "") for amount in (paid, total))
    if len(one) != len(other):
        return False
    places = [at for at in range(len(one)) if one[at] != other[at]]
    if len(places) == 2:
        first, second = places
        return second == first + 1 and (one[first], one[second]) == (other[second], other[first])
    return len(places) == 1


def is_close(paid: Decimal, total: Decimal) -> bool:
    return abs(paid - total) <= total / 20


def is_common(amount: Decimal) -> bool:
    size = abs(amount)
    return size % 5 == 0 or (size < 100 and size % 1 in (0, _HALF, Decimal("0.99")))
