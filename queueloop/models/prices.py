"""Token prices: the user's --price, else those in genai-prices' bundled catalogue."""

import math
from copy import copy
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from queueloop.core.money import NANO
from queueloop.models.chat import Spend

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice

FINE = 10**12  # rates are whole numbers of this many to a NANO
_FINE_PER_TOKEN = FINE * NANO // 10**6  # at one USD per million tokens
LONGEST_CALL = timedelta(hours=1)
# Cache read and write prices, as multiples of the input price, for a model that is not in the catalogue.
CACHE_RATES = {"anthropic": (Decimal("0.1"), Decimal("1.25")), "openai": (Decimal(1), Decimal("1.25"))}


class Rates(NamedTuple):
    """For each token."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


# The rates for prompts above each length, longest first. They apply to the whole call, output too.
Tiers = list[tuple[int, Rates]]


def catalogue_entry(provider: str, name: str) -> "ModelInfo | None":
    """Looks up by provider too: by name alone, a self-hosted model would get a hosted price."""
    if provider not in ("openai", "anthropic", "google"):
        return None
    from genai_prices.data_snapshot import get_snapshot

    try:
        _, entry = get_snapshot().find_provider_model(name, None, provider, None)
    except LookupError:
        return None
    prices = entry.get_prices(datetime.now(UTC))
    return None if prices.input_mtok is None or prices.output_mtok is None else entry


class Pricing:
    """One model's prices: the user's, or else the catalogue's. With neither, every call costs 0."""

    def __init__(self, provider: str, name: str, price: tuple[Decimal, ...] | None) -> None:
        self.listed = catalogue_entry(provider, name)
        self._fixed: Tiers | None = None if self.listed else [(-1, Rates())]
        self._converted: dict[int, Tiers] = {}  # by the id of a price list, which `listed` keeps alive
        if price is not None:
            price_in, price_out, *cached = price
            read, write = _cache_rates(provider, self.listed)
            prices = (price_in, price_out, cached[0] if cached else price_in * read, price_in * write)
            self._fixed = [(-1, Rates(*map(_fine, prices)))]

    def spend(self, tokens_in: int, tokens_out: int, *, cache_read: int = 0, cache_write: int = 0) -> Spend:
        """The bill for one call. `tokens_in` includes the cached tokens."""
        rates = _rates_for(self._fixed or self._listed_tiers(datetime.now(UTC)), tokens_in)
        cache_read = min(cache_read, tokens_in)
        cache_write = min(cache_write, tokens_in - cache_read)
        cost = (tokens_in - cache_read - cache_write) * rates.input + tokens_out * rates.output
        cost += cache_read * rates.cache_read + cache_write * rates.cache_write
        return Spend(-(-cost // FINE), tokens_in + tokens_out)

    def worst_case(self, tokens_in: int, tokens_out: int) -> Spend:
        """The largest bill for at most these tokens, even if a listed price changes during the call."""
        if self._fixed:
            possible = [self._fixed]
        else:
            now = datetime.now(UTC)
            possible = [self._listed_tiers(now), self._listed_tiers(now + LONGEST_CALL)]
        cost = 0
        for tiers in possible:
            rates = _rates_for(tiers, tokens_in)
            cost = max(cost, tokens_in * max(rates.input, rates.cache_write) + tokens_out * rates.output)
        return Spend(-(-cost // FINE), tokens_in + tokens_out)

    def _listed_tiers(self, when: datetime) -> Tiers:
        assert self.listed
        prices = self.listed.get_prices(when)
        if id(prices) not in self._converted:
            self._converted[id(prices)] = _tiers(prices)
        return self._converted[id(prices)]


class BatchPricing(Pricing):
    """The prices in a provider batch: the catalogue's own for that, or else `share` of the live ones."""

    def __init__(self, provider: str, name: str, price: tuple[Decimal, ...] | None, share: float) -> None:
        super().__init__(provider, name, price)
        self._share = Decimal(share)
        self._is_listed = self._fixed is None
        if self._fixed:
            self._fixed = [(start, self._discounted(rates)) for start, rates in self._fixed]
        else:
            self._fixed = self._batch_tiers(datetime.now(UTC))

    def at(self, when: datetime) -> Self:
        """With the prices listed for `when`, since results may be collected long after they were billed."""
        dated = copy(self)
        dated._fixed = self._batch_tiers(when) if self._is_listed else self._fixed
        return dated

    def _batch_tiers(self, when: datetime) -> Tiers:
        assert self.listed
        live = self._listed_tiers(when)
        listed = _tiers(self.listed.get_prices(when, {"processing": "batch"}))
        if listed[-1][1].input != live[-1][1].input:
            return listed
        # Some models get no discount on a cache read.
        return [
            (start, self._discounted(rates)._replace(cache_read=rates.cache_read)) for start, rates in live
        ]

    def _discounted(self, rates: Rates) -> Rates:
        return Rates(*(math.ceil(rate * self._share) for rate in rates))


def _rates_for(tiers: Tiers, tokens_in: int) -> Rates:
    return next(rates for start, rates in tiers if tokens_in > start)


def _tiers(listed: "ModelPrice") -> Tiers:
    read = listed.input_mtok if listed.cache_read_mtok is None else listed.cache_read_mtok
    prices = (listed.input_mtok, listed.output_mtok, read, listed.cache_write_mtok or listed.input_mtok)
    starts = {-1, *(tier.start for price in prices for tier in getattr(price, "tiers", ()))}
    return [
        (start, Rates(*(_fine(_price_at(price, start + 1)) for price in prices)))
        for start in sorted(starts, reverse=True)
    ]


def _cache_rates(provider: str, listed: "ModelInfo | None") -> tuple[Decimal, Decimal]:
    """Read and write rates. An unknown discount is never assumed, or spend could exceed the ceiling."""
    rates = _rates_for(_tiers(listed.get_prices(datetime.now(UTC))), 0) if listed else Rates()
    if not rates.input:
        return CACHE_RATES.get(provider, (Decimal(1), Decimal(1)))
    return Decimal(rates.cache_read or rates.input) / rates.input, Decimal(rates.cache_write) / rates.input


def _price_at(price: Any, tokens_in: int) -> Decimal:
    """Of a catalogue's price, which is a number, a table by the prompt's length, or None."""
    reached = [tier.price for tier in getattr(price, "tiers", ()) if tokens_in > tier.start]
    return Decimal(reached[-1] if reached else getattr(price, "base", price) or 0)


def _fine(price: Decimal) -> int:
    return math.ceil(price * _FINE_PER_TOKEN)
