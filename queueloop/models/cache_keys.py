"""OpenAI's `prompt_cache_key`, which sends requests with one prefix to the same cache.

A key serves about 15 requests a minute, and past that they miss. So a prefix gets as many keys as its rate
needs, and no more, since each starts cold.
"""

import secrets
from collections import Counter, OrderedDict

REQUESTS_A_MINUTE = 15
_ITEMS_KEPT = 8192


class CacheKeys:
    """The keys of one prefix in one worker. `steps` is the number of requests that an item likely makes."""

    def __init__(self, steps: int) -> None:
        self._name = secrets.token_hex(8)  # workers do not know each other's rates, so they share no keys
        self._steps = steps
        self._of_item: OrderedDict[int, int] = OrderedDict()
        self._requests: Counter[int] = Counter()  # by key, in this minute
        self._minute_end = 0.0
        self._filling = 0

    def key_for(self, first_message: str, now: float) -> str:
        """An item's later steps keep its key, as their history is cached there."""
        if now >= self._minute_end:
            self._requests, self._filling, self._minute_end = Counter(), 0, now + 60
        item = hash(first_message)
        if (key := self._of_item.pop(item, None)) is None:
            while self._requests[self._filling] + self._steps > REQUESTS_A_MINUTE:
                self._filling += 1
            key = self._filling
            self._requests[key] += self._steps
        self._of_item[item] = key
        if len(self._of_item) > _ITEMS_KEPT:
            self._of_item.popitem(last=False)
        return f"{self._name}-{key}"
