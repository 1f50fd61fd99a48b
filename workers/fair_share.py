"""How a worker divides its places among batches, and whether it has more than its part of the work."""

from collections import Counter
from collections.abc import Mapping

_SLACK = 1.2  # without it, workers that are nearly even would pass places back and forth


class FairShare:
    def __init__(self, places: int) -> None:
        self.places = places
        self.taken: Counter[str] = Counter()  # by batch; only the asyncio loop changes it
        self.least_load = 0  # among the fleet's workers
        self._due: dict[str, int] = {}  # empty while there is room for all

    @property
    def is_contested(self) -> bool:
        return len(self._due) > 1

    @property
    def owes_a_turn(self) -> bool:
        """Whether another batch or a less busy worker could use one of its places."""
        return self.is_contested or sum(self.taken.values()) > self.least_load * _SLACK + 1

    def is_over(self, batch: str) -> bool:
        return self.taken[batch] > self._due.get(batch, self.places)

    def divide(self, wanted: Mapping[str, int]) -> dict[str, int]:
        """Given how many more items of each batch could run, says how many more this worker invites.

        Each batch is due an equal part and at least one place, and what it does not need goes to the others.
        """
        taken = Counter(dict(self.taken))
        needs = taken + Counter(wanted)
        due, left = {}, self.places
        for rank, batch in enumerate(sorted(needs, key=lambda name: (needs[name], name))):
            due[batch] = min(needs[batch], max(1, left // (len(needs) - rank)))
            left -= due[batch]
        self._due = due if needs.total() > self.places else {}
        return dict(Counter(due) - taken)
