"""The kinds of loop. Each is a controller that runs the task loop several times, as stages of one attempt."""

from dataclasses import replace

from queueloop.loop.kinds.collaborate import collaborate
from queueloop.loop.kinds.orchestrate import orchestrate
from queueloop.loop.kinds.research import research
from queueloop.loop.kinds.stages import Stages
from queueloop.loop.task import Ending

_CONTROLLERS = {"research": research, "orchestrate": orchestrate, "collaborate": collaborate}


async def run_in_stages(kind: str, stages: Stages) -> Ending:
    if settled := await stages.attempt(stages.task).settled_by_answer():
        return settled
    stages.task = replace(stages.task, reviewed=None)
    return await _CONTROLLERS[kind](stages)
