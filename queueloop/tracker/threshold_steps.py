"""Upkeep for --escalate-to: sampling a group's rows, setting its threshold, and sending each row its way."""

import asyncio

from queueloop.core.threshold import Ranking
from queueloop.tracker.threshold_groups import Group, ThresholdGroups


async def advance(groups: ThresholdGroups, batch: str) -> None:
    """Takes the next step. It follows from what is stored, so any worker takes the same."""
    if (group := await groups.current(batch)) is None:
        return
    ranking = await asyncio.to_thread(Ranking, group.confidences, group.agreement, group.seed)
    if group.kept is None:
        sample = ranking.rows if group.samples_all else ranking.sample(group.round)
        if await _are_done(groups, group, sample, "sample"):
            await _end_round(groups, group, ranking)
            await advance(groups, batch)
    # The cheap results complete last: the rate holds only together with the strong model's rows.
    elif await _are_done(groups, group, ranking.rows[group.kept :], "threshold"):
        await _are_done(groups, group, ranking.rows[: group.kept], "kept")


async def _are_done(groups: ThresholdGroups, group: Group, rows: list[str], route: str) -> bool:
    """Sends those that still wait."""
    await groups.route(group, [row for row in rows if group.states[row] == "waiting"], route)
    return not any(group.states[row] in ("waiting", "busy") for row in rows)


async def _end_round(groups: ThresholdGroups, group: Group, ranking: Ranking) -> None:
    agreeing = {row for row in ranking.sample(group.round) if group.states[row] == "agrees"}
    if ranking.is_worth_another_round(group.round, agreeing):
        await groups.grow_sample(group)
    else:
        kept = ranking.kept(group.round, agreeing)
        await groups.set_threshold(group, kept, group.confidences[ranking.rows[kept - 1]] if kept else None)
