"""Token prices: the user's --price, else those in genai-prices' bundled catalogue."""

import math
from copy import copy
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Self

from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import ModelInfo, ModelPrice, Tier, TieredPrices

from queueloop.core.money import NANO
from queueloop.models.chat import Spend

NANO_PER_TOKEN = NANO // 10**6  # at one USD per million tokens
LONGEST_CALL = timedelta(hours=1)
# Cache read and write prices, as multiples of the input price, for a model that is not in the catalogue.
CACHE_RATES = {"anthropic": (Decimal("0.1"), Decimal("1.25")), "openai": (Decimal(1), Decimal("1.25"))}


def catalogue_entry(provider: str, name: str) -> ModelInfo | None:
    """Looks up by provider too: by name alone, a self-hosted model would get a hosted price."""
    if provider not in ("openai", "anthropic", "google"):
        return None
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
        self._user_price: ModelPrice | None = None
        if price is not None:
            price_in, price_out, *price_cached = price
            read, write = _cache_rates(provider, self.listed)
            self._user_price = ModelPrice(
                input_mtok=price_in,
                output_mtok=price_out,
                cache_read_mtok=price_cached[0] if price_cached else price_in * read,
                cache_write_mtok=price_in * write,
            )

    def spend(self, tokens_in: int, tokens_out: int, *, cache_read: int = 0, cache_write: int = 0) -> Spend:
        """The bill for one call. `tokens_in` includes the cached tokens."""
        prices = self._prices(datetime.now(UTC))
        cache_read = min(cache_read, tokens_in)
        cache_write = min(cache_write, tokens_in - cache_read)
        lines = (
            (tokens_in - cache_read - cache_write, prices.input_mtok),
            (cache_read, prices.input_mtok if prices.cache_read_mtok is None else prices.cache_read_mtok),
            (cache_write, prices.cache_write_mtok or prices.input_mtok),
            (tokens_out, prices.output_mtok),
        )
        cost = sum(tokens * _rate(price, tokens_in) for tokens, price in lines)
        return Spend(math.ceil(cost * NANO_PER_TOKEN), tokens_in + tokens_out)

    def worst_case(self, tokens_in: int, tokens_out: int) -> Spend:
        """The largest bill for at most these tokens, even if a listed price changes during the call."""
        now = datetime.now(UTC)
        cost = max(
            tokens_in * max(_rate(prices.input_mtok, tokens_in), _rate(prices.cache_write_mtok, tokens_in))
            + tokens_out * _rate(prices.output_mtok, tokens_in)
            for prices in (self._prices(now), self._prices(now + LONGEST_CALL))
        )
        return Spend(math.ceil(cost * NANO_PER_TOKEN), tokens_in + tokens_out)

    def _prices(self, when: datetime) -> ModelPrice:
        return self._user_price or (self.listed.get_prices(when) if self.listed else ModelPrice())


def _cache_rates(provider: str, listed: ModelInfo | None) -> tuple[Decimal, Decimal]:
    """Read and write rates. An unknown discount is never assumed, or spend could exceed the ceiling."""
    prices = listed.get_prices(datetime.now(UTC)) if listed else ModelPrice()
    if not (full := _rate(prices.input_mtok, 0)):
        return CACHE_RATES.get(provider, (Decimal(1), Decimal(1)))
    read, write = _rate(prices.cache_read_mtok, 0), _rate(prices.cache_write_mtok, 0)
    return read / full or Decimal(1), write / full or Decimal(1)


def _rate(price: Decimal | TieredPrices | None, tokens_in: int) -> Decimal:
    """A long prompt moves the whole call, output too, to a higher rate."""
    if isinstance(price, TieredPrices):
        return next((tier.price for tier in reversed(price.tiers) if tokens_in > tier.start), price.base)
    return price or Decimal(0)


class BatchPricing(Pricing):
    """The prices in a provider batch: the catalogue's own for that, or else `share` of the live ones."""

    def __init__(self, provider: str, name: str, price: tuple[Decimal, ...] | None, share: float) -> None:
        super().__init__(provider, name, price)
        self._share = Decimal(share)
        self._fixed = self._batch_prices(datetime.now(UTC))

    def at(self, when: datetime) -> Self:
        """With the prices listed for `when`, since results may be collected long after they were billed."""
        dated = copy(self)
        dated._fixed = self._batch_prices(when) if self.listed and not self._user_price else self._fixed
        return dated

    def _prices(self, when: datetime) -> ModelPrice:
        return self._fixed

    def _batch_prices(self, when: datetime) -> ModelPrice:
        live = super()._prices(when)
        names = ["input_mtok", "output_mtok", "cache_write_mtok"]
        if self._user_price:
            names.append("cache_read_mtok")  # not for a listed model, as some get no discount on it
        elif self.listed:
            listed = self.listed.get_prices(when, {"processing": "batch"})
            if listed.input_mtok != live.input_mtok:
                return listed
        prices = copy(live)
        vars(prices).update({name: _scaled(getattr(live, name), self._share) for name in names})
        return prices


def _scaled(price: Decimal | TieredPrices | None, share: Decimal) -> Decimal | TieredPrices | None:
    if isinstance(price, TieredPrices):
        return TieredPrices(
            price.base * share, [Tier(tier.start, tier.price * share) for tier in price.tiers]
        )
    return price and price * share
