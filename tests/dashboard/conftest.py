"""One dashboard for many tests, on a home that no standing worker serves."""

import itertools

import pytest

from queueloop.api import exports, plan, runs
from queueloop.jobs.job_file import Assignments
from queueloop.settings import Settings
from queueloop.tracker.session import open_session
from tests.support.dashboard import Dashboard
from tests.support.model_server import ScriptedModel, say, submit, tool
from tests.support.project import Project, ticket, wait_until
from tests.support.webhook import Hook

MARKUP = "<script>alert(1)</script>"
REPORT = """
def page(export):
    path = export.out / "report.html"
    path.write_text("<p>A report</p>")
    return path
"""


def script(call):
    """Of each four tickets one is refused, one asks, and two complete."""
    match (ticket(call) or 0) % 4:
        case 1:
            return say("", finish="content_filter")
        case 2:
            return tool("ask", question=f"Which team? {MARKUP}", options=["billing", "tech"])
    return submit({"team": "billing"}, thought=MARKUP)


class Site(Dashboard):
    def __init__(self, project, session, model, hook):
        super().__init__(
            project,
            QUEUELOOP_ALLOWED_HOSTS="queue.example",
            QUEUELOOP_LOG_LEVEL="debug",
            QUEUELOOP_WEBHOOK_URL=hook.url,
        )
        self.session, self.model, self.hook = session, model, hook
        self._numbers = itertools.count()
        project.write("rules.py", REPORT)
        project.job(reports=["rules:page"])

    def enqueue(self, tickets, **settings):
        """A new batch, whose exports go to a folder of its name."""
        batch = f"batch {next(self._numbers)}"
        given = {"model": "scripted", "base_url": self.model.url, "price": "1,2"} | settings
        planned = plan.make_plan(
            self.session.settings.overridden(given),
            str(self.project.folder / "job.yaml"),
            [str(self.project.tickets(tickets, f"{batch}.jsonl"))],
            name=batch,
            assignments=Assignments(),
        )
        with open_session(self.session.settings.overridden(given)) as session:
            runs.enqueue(session, planned)
        exports.remember_destination(self.session, batch, exports.Destination(self.project.folder / batch))
        return batch

    def get(self, path, **params):
        reply = self.api.get(f"/api/{path}", params=params)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def post(self, path, **body):
        reply = self.api.post(f"/api/{path}", json=body or None)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def items(self, batch, **params):
        return self.get(f"batches/{batch}/items", **params)["items"]

    def exported(self, batch, **counts):
        """The exported rows, once the exported summary has these counts."""
        summary = self.project.folder / batch / "summary.json"
        wait_until(lambda: summary.exists() and counts.items() <= self.project.summary(batch).items())
        return self.project.results(batch)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("site"))
    with (
        Hook() as hook,
        ScriptedModel(script) as model,
        open_session(Settings(home=project.home, redis_url=None)) as session,
    ):
        served = Site(project, session, model, hook)
        yield served
        served.stop()
    project.close()


@pytest.fixture(scope="session")
def ended(site):
    """A batch that no test changes: 4 completed, 2 failed, 2 to review."""
    batch = site.enqueue(8)
    site.post(f"batches/{batch}/resume")
    site.exported(batch, completed=4, failed=2, needs_review=2)
    return batch
