"""The group of rows that waits for one threshold (--escalate-to). include/escalation.lua describes it."""

import secrets
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

_CHUNK = 500


@dataclass(frozen=True)
class Group:
    batch: str
    seed: str
    agreement: float
    samples_all: bool
    round: int  # of the sample, from 0
    kept: int | None  # once the threshold is set: how many rows rank above it
    confidences: dict[str, float | None]
    states: dict[str, Literal["waiting", "busy", "agrees", "other"]]


class ThresholdGroups:
    def __init__(self, run_script: Callable[..., Awaitable[Any]]) -> None:
        self._run = run_script

    async def current(self, batch: str) -> Group | None:
        """Forms a group of the rows that wait, if there is none and it is time."""
        seed = secrets.token_hex(12)
        while (found := await self._run("join_threshold_group", batch=batch, seed=seed)) is not None:
            if "joining" not in found:
                return await self._with_rows(batch, found) if found["size"] else None
            seed = secrets.token_hex(12)
        return None

    async def grow_sample(self, group: Group) -> None:
        await self._run("end_sample_round", batch=group.batch, seed=group.seed, round=group.round)

    async def set_threshold(self, group: Group, kept: int, confidence: float | None) -> None:
        seen = {"batch": group.batch, "seed": group.seed, "round": group.round}
        await self._run("end_sample_round", **seen, kept=kept, confidence=confidence)

    async def route(self, group: Group, ids: Sequence[str], route: str) -> None:
        for start in range(0, len(ids), _CHUNK):
            chunk = ids[start : start + _CHUNK]
            await self._run("route_rows", batch=group.batch, seed=group.seed, ids=chunk, route=route)

    async def record_agreement(self, token: str) -> None:
        await self._run("record_agreement", token=token)

    async def _with_rows(self, batch: str, found: dict[str, Any]) -> Group | None:
        rows: list[list[Any]] = []
        while page := await self._run("list_threshold_group", batch=batch, **{"from": len(rows)}):
            rows += page
        if len(rows) != found["size"]:  # another worker has ended the group
            return None
        return Group(
            batch=batch,
            seed=found["seed"],
            agreement=float(found["agreement"]),
            samples_all=bool(found["samples_all"]),
            round=int(found["round"]),
            kept=int(found["kept"]) if "kept" in found else None,
            confidences={row: None if stated == "-1" else float(stated) for row, stated, _ in rows},
            states={row: state for row, _, state in rows},
        )
