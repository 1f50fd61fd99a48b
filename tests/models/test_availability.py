"""A model that is retired, or that no ceiling can bind, is refused before anything is queued."""

import datetime
import socket

import pytest
from structlog.testing import capture_logs

from queueloop.api import configure, manage
from queueloop.api.plan import make_plan
from queueloop.errors import UsageError
from queueloop.jobs.job_file import Assignments
from queueloop.models.choice import choose_model
from queueloop.models.retirement import retirement_of
from queueloop.settings import Settings
from tests.support.model_server import submit

HOSTED = "https://api.models.test/v1"


@pytest.fixture
def plan(project):
    def make(job=None, **flags):
        paths = str(project.job(**job or {})), [str(project.tickets(1))]
        return make_plan(Settings(home=project.home, **flags), *paths, assignments=Assignments())

    return make


@pytest.mark.parametrize(
    ("url", "needs_price"),
    [
        *((f"http://{host}:8000", False) for host in ("localhost", "127.0.0.1", "[::1]", "192.168.1.9")),
        *((f"https://{host}", False) for host in ("gpu-box", "gpu.local", "host.docker.internal")),
        ("http://100.101.1.2", False),
        ("http://inside.firm.test", False),
        ("https://inside.firm.test", True),
        ("http://outside.firm.test", True),
        ("http://unknown.firm.test", True),
        ("http://203.0.113.7", True),
        ("https://localhost.models.test", True),
    ],
)
def test_only_a_server_on_ones_own_network_goes_without_a_price(url, needs_price, monkeypatch):
    def resolve(host, _):
        if not (address := {"inside.firm.test": "10.0.0.5", "outside.firm.test": "198.18.0.5"}.get(host)):
            raise socket.gaierror
        return [(0, 0, 0, "", (address, 0))]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    assert choose_model("m", url, None).needs_price == needs_price
    assert not choose_model("m", url, "0,0").needs_price


@pytest.mark.parametrize(
    ("job", "flags", "words"),
    [
        ({}, {"model": "openai:unheard-of"}, "--price"),
        ({}, {"model": "ollama:big-cloud"}, "--price"),
        ({}, {"model": "m", "base_url": HOSTED}, "--price"),
        ({"fallback_model": "large"}, {"model": "m", "base_url": HOSTED, "price": "0,0"}, "fallback_price"),
        ({"fallback_model": "openai:unheard-of"}, {"model": "ollama:m"}, "fallback_price"),
        ({}, {"model": "gpt-5-mini"}, "^--model: gpt-5-mini was retired on 2026-12-11.*recommends gpt-"),
        ({"fallback_model": "o3"}, {"model": "claude-haiku-4-5"}, "^fallback_model: o3 was retired"),
    ],
)
def test_a_plan_is_refused(plan, job, flags, words):
    with pytest.raises(UsageError, match=words):
        plan(job, **flags)


def test_another_server_may_still_have_a_retired_model(plan):
    with capture_logs() as logs:
        plan(model="gpt-5-mini", base_url=HOSTED, price="1,2")
        assert not logs
        plan(model="openai:gpt-5-mini", base_url=HOSTED)
    assert [line["event"] for line in logs] == ["model_retiring"]


def test_a_notice_is_a_warning_until_its_day_and_while_calls_are_answered():
    def on(day, name):
        return retirement_of(choose_model(name, None, None), datetime.date.fromisoformat(day))

    assert [on(day, "gpt-5-mini").is_shut_down for day in ("2026-12-10", "2026-12-11")] == [False, True]
    assert "will be retired on 2027-01-14" in on("2026-12-30", "gpt-4o-mini").message
    assert not on("2026-12-30", "gemini-2.5-flash").is_shut_down
    assert on("2026-12-30", "gpt-6-luna") is None


def test_a_worker_stops_a_stored_batch_whose_hosted_model_has_no_price(rig):
    rig.run(lambda _: submit({"team": "tech"}))
    unpriced = choose_model("ollama:big-cloud", rig.model.url, None)
    configure.adjust_batch(
        rig.session, rig.batch, edit=lambda spec: spec.model_copy(update={"model": unpriced})
    )

    manage.redo_outdated(rig.session, rig.plan)
    rig.wait()

    assert (rig.summary.stopped_by, len(rig.model.calls)) == ("model", 1)
    assert "--price" in rig.summary.stop_message
