"""What a batch keeps beside its items, such as its bank statements and what its exports have held."""

import json
from typing import Any

from queueloop.tracker.connection import RedisConnection


class BatchRecords:
    """JSON values, each under a kind and a name. They are deleted with their batch."""

    def __init__(self, connection: RedisConnection, batch: str) -> None:
        self._redis = connection
        self._batch = batch

    def all(self, kind: str) -> dict[str, Any]:
        key = f"ql:b:{self._batch}:records"
        stored = self._redis.do(lambda client: dict(client.hscan_iter(key, match=f"{kind}:*", count=100)))
        return {name.partition(":")[2]: json.loads(value) for name, value in stored.items()}

    def put(self, kind: str, name: str, value: Any, *, only_new: bool = False) -> bool:
        """None deletes the record. False if the batch is gone, or `only_new` finds another value there."""
        text = None if value is None else json.dumps(value, separators=(",", ":"))
        return bool(
            self._redis.run("put_record", batch=self._batch, name=f"{kind}:{name}", value=text, once=only_new)
        )
