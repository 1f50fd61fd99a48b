"""The loop alone, with a list of replies for a model and a dict for a journal."""

import asyncio
import json
from dataclasses import replace

from queueloop.core.job_api import Finding
from queueloop.core.json_schema import schema_errors
from queueloop.core.limits import Limits
from queueloop.core.verdict import Verdict
from queueloop.loop import trace
from queueloop.loop.attempt import Attempt
from queueloop.loop.interfaces import ModelHandle
from queueloop.loop.step_budget import StepBudget, StepNumbers
from queueloop.loop.task import Task, TryAgain
from queueloop.loop.toolset import Toolset
from queueloop.models.chat import NativeCall, Reply, Spend
from queueloop.tools.outputs import brief_output
from tests.support.project import JOB

TASK = Task("b 1", "f", JOB["instructions"], "ticket 0", JOB["output"], Limits(), "named", 1, False)


def says(value, finish="done"):
    return Reply(value if isinstance(value, str) else json.dumps(value), (), finish, Spend())


def calls(*pairs, text=""):
    written = (NativeCall(name, args if isinstance(args, str) else json.dumps(args)) for name, args in pairs)
    return Reply(text, tuple(written), "done", Spend())


class Loop:
    """Stands in for the journal, the client, the budget and the job's code. The last reply comes for ever."""

    label, pricing, closing_reserve = "stub", "known", None

    def __init__(self, *replies, tools=(), **task):
        self.task = replace(TASK, **task)
        self.replies = replies
        self.requests, self.digests = [], []
        self.entries, self.shared = {}, {}
        self._toolset = Toolset(self.task.schema, tools, can_grow=self.task.limits.can_grow)

    def run(self):
        task = self.task
        while isinstance(ending := asyncio.run(self.attempt(task)), TryAgain):
            is_last = task.attempt + 1 == task.limits.attempts
            task = replace(
                task,
                attempt=task.attempt + 1,
                is_last_attempt=is_last,
                has_fallback=False,
                carried=ending.carried,
            )
        return ending

    async def attempt(self, task):
        numbers, steps = StepNumbers(self, task.attempt), StepBudget.of(task.limits)
        return await Attempt(task, self, self, None, self.open_model, numbers, steps).run()

    @property
    def trace(self):
        return trace.read_trace(json.loads(json.dumps(self.entries)), self.shared.get)

    async def open_model(self):
        return ModelHandle(self, self, 1, 0)

    def get(self, name):
        return self.entries.get(name)

    def note(self, name, value):
        self.entries[name] = value

    def share(self, name, value):
        self.shared[name] = value

    async def record(self, name, fact):
        return self.entries.setdefault(name, fact)

    def worst_case(self, request):
        return Spend()

    def fits(self, request):
        return True

    async def ask(self, request, timeout):
        self.requests.append(request)
        return self.replies[min(len(self.requests), len(self.replies)) - 1]

    async def reserve(self, worst, ask):
        self.digests.append(ask.digest)
        return "call"

    async def settle(self, call, reply, ask, errors):
        self.entries |= {ask.name: trace.reply_entry(ask.entry, reply, errors), **ask.texts}

    async def propose(self):
        return None

    async def judge(self, submitted, author):
        wrong = schema_errors(submitted, self.task.schema)
        return Verdict(None, list(map(Finding, wrong))) if wrong else Verdict(submitted)

    async def toolset(self):
        return self._toolset

    def has_effects(self, tool, *, stated=False):
        return False

    async def run_tool(self, tool, args, *, key, interrupted):
        return brief_output(args["text"], 100)
