"""Batches on a worker that stays up between tests, which spares each test its start-up."""

import itertools
import json

import yaml

from queueloop.api import plan, runs, traces
from queueloop.api.batch_lookup import continued_plan
from queueloop.api.books import reconcile
from queueloop.jobs.job_file import Assignments
from queueloop.jobs.versions import batch_rows
from queueloop.settings import Settings
from queueloop.tracker.session import Session
from tests.support.project import JOB, Project, wait_until

_numbers = itertools.count()


class Rig:
    def __init__(self, session, folder, model):
        self.session = session
        self.files = Project(folder)
        self.model = model
        self.batch = f"batch-{next(_numbers)}"

    def start(self, script, rows=1, *, code=None, source=None, settings=None, redo=False, **job):
        """`rows` is a number of tickets or a list of rows; `code` becomes rules.py beside the job file."""
        self.model.script = script
        if code:
            self.files.write("rules.py", code)
        if source is None and isinstance(rows, int):
            source = self.files.tickets(rows)
        elif source is None:
            source = self.files.write("rows.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        path = self.files.write(
            "job.yaml", yaml.safe_dump(job if "extends" in job else JOB | job, sort_keys=False)
        )
        return self.enqueue(path, source, settings=self.scripted | (settings or {}), redo=redo)

    @property
    def scripted(self):
        return {"model": "scripted", "base_url": self.model.url, "price": "1,2"}

    def enqueue(self, job, source, *, settings, named=True, redo=False, where=()):
        """With these settings alone. Unless it is `named`, the rig follows the batch that queueloop picks."""
        shared = self.session
        self.session = Session(
            Settings(home=shared.settings.home, **settings), shared.connection, shared.batches, shared.fleet
        )
        name = self.batch if named else None
        planned = plan.make_plan(
            self.session.settings, str(job), [str(source)], name=name, assignments=Assignments(), where=where
        )
        self.plan = continued_plan(self.session, planned)
        self.batch = self.plan.batch
        return runs.enqueue(self.session, self.plan, redo=redo)

    def run(self, script, rows=1, **more):
        self.start(script, rows, **more)
        return self.wait()

    def one(self, script, **more):
        (row,) = self.run(script, **more)
        return row

    def wait(self):
        def is_done():
            if (now := self.summary).left or now.stopped_by:
                return now.stopped_by and now.running == 0
            return not reconcile(self.session, self.batch) and not self.summary.left

        wait_until(is_done, timeout=120)
        return self.rows

    @property
    def summary(self):
        return self.session.batches.state(self.batch).summary

    @property
    def rows(self):
        return list(batch_rows(self.session, self.batch))

    def trace(self, row):
        return traces.trace_of(self.session, self.batch, row.id)["trace"]


def in_turn(*answers):
    """A script for one item: these answers in order, and then the last one for ever."""
    remaining = list(answers)
    return lambda call: remaining.pop(0) if len(remaining) > 1 else remaining[0]
