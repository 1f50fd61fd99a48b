"""How a worker divides its slots among batches, and whether it has more than its part of the work."""

from collections import Counter
from collections.abc import Mapping

_SLACK = 1.2  # without it, workers that are nearly even would pass slots back and forth


class FairShare:
    def __init__(self, slots: int) -> None:
        self.slots = slots
        self.taken: Counter[str] = Counter()  # by batch; only the asyncio loop changes it
        self.least_load = 0  # among the fleet's workers
        self._quota: dict[str, int] = {}  # empty while there is room for all

    @property
    def is_contested(self) -> bool:
        return len(self._quota) > 1

    @property
    def should_yield(self) -> bool:
        """Whether another batch or a less busy worker could use one of its slots."""
        return self.is_contested or sum(self.taken.values()) > self.least_load * _SLACK + 1

    def is_over(self, batch: str) -> bool:
        return self.taken[batch] > self._quota.get(batch, self.slots)

    def divide(self, wanted: Mapping[str, int]) -> dict[str, int]:
        """Given how many more items of each batch could run, says how many more tasks this worker sends.

        Each batch gets an equal part and at least one slot, and what it does not need goes to the others.
        """
        taken = Counter(dict(self.taken))
        needs = taken + Counter(wanted)
        quota, left = {}, self.slots
        for rank, batch in enumerate(sorted(needs, key=lambda name: (needs[name], name))):
            quota[batch] = min(needs[batch], max(1, left // (len(needs) - rank)))
            left -= quota[batch]
        self._quota = quota if needs.total() > self.slots else {}
        return dict(Counter(quota) - taken)
