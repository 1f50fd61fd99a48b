"""`item.ended`: when it is queued, that it is never lost, and how it is signed."""

import base64
import json
import re
from dataclasses import replace

import pytest

from queueloop.api import manage
from queueloop.errors import UsageError
from queueloop.export.webhook import sending_events
from queueloop.settings import load_settings
from tests.support.homes import files_with
from tests.support.model_server import submit
from tests.support.project import REPOSITORY, wait_until
from tests.support.webhook import Hook

SECRET, OTHER_SECRET = ("whsec_" + base64.b64encode(letter * 32).decode() for letter in (b"a", b"b"))


@pytest.fixture
def hook():
    with Hook() as started:
        yield started


def with_hook(rig, hook, **more):
    given = {"webhook_url": hook.url, "webhook_events": "item.ended", "webhook_secret": SECRET}
    given |= {"backoff_seconds": 0.01} | more
    return replace(rig.session, settings=rig.session.settings.overridden(given))


def tech(_):
    return submit({"team": "tech"})


def verified_event(*args):
    manual = (REPOSITORY / "docs/operations.md").read_text()
    names = {}
    exec(re.search(r"```python\n(import base64.*?)```", manual, re.DOTALL)[1], names)
    return names["verified_event"](*args)


def test_the_manuals_receiver_verifies_each_event_under_either_secret(rig, hook):
    both = f"{SECRET} {OTHER_SECRET}"
    session = with_hook(rig, hook, webhook_events="item.ended,ended", webhook_secret=both)
    with sending_events(session, rig.batch, holds_endings=True):
        (row,) = rig.run(tech)

    (headers, body), ending = hook.requests
    event = verified_event(SECRET, headers, body)
    assert event == verified_event(OTHER_SECRET, headers, body)
    assert (event["id"], event["event"], event["batch"]) == (headers["webhook-id"], "item.ended", rig.batch)
    assert event["item"] == {
        **{"id": row.id, "given_id": None, "source": row.source, "status": "completed"},
        **{"result": {"team": "tech"}, "error": None, "questions": [], "incomplete": []},
        **{"parent": None, "job": None},
    }
    assert verified_event(SECRET, *ending)["event"] == "ended"
    with pytest.raises(ValueError, match="wrong signature"):
        verified_event(SECRET, headers, body.replace(b"tech", b"tach"))
    assert files_with(session.settings.home, SECRET[6:].encode()) == []


def test_without_being_asked_for_no_result_is_sent_or_queued(rig, hook):
    session = replace(rig.session, settings=rig.session.settings.overridden({"webhook_url": hook.url}))
    with sending_events(session, rig.batch):
        rig.run(tech)

    assert [event["event"] for event in hook.received] == ["ended"]
    assert not session.connection.client.exists(f"ql:b:{rig.batch}:events")


def test_results_are_not_sent_without_a_secret(rig, hook):
    with pytest.raises(UsageError, match="only sent signed"):
        sending_events(with_hook(rig, hook, webhook_secret=None), rig.batch).__enter__()


@pytest.mark.parametrize("secret", ["whsec_c2hvcnQ=", "my own pass phrase!", "whsec_é"])
def test_a_weak_secret_is_refused_without_being_quoted(monkeypatch, secret):
    monkeypatch.setenv("QUEUELOOP_WEBHOOK_SECRET", secret)

    with pytest.raises(UsageError, match="QUEUELOOP_WEBHOOK_SECRET: give whsec_") as refusal:
        load_settings()
    assert secret not in str(refusal.value) + str(refusal.value.__cause__)


def test_failures_and_refusals_are_sent_again_as_they_were(rig, hook):
    hook.statuses += [503, 401, 302, 429, 400] * 3
    with sending_events(with_hook(rig, hook), rig.batch):
        rows = rig.run(tech, 5)

    bodies = {body for _, body in hook.requests}
    assert len(hook.requests) == 20
    assert sorted(json.loads(body)["item"]["id"] for body in bodies) == sorted(row.id for row in rows)


def test_a_receiver_that_hangs_holds_up_neither_the_work_nor_the_exit(rig, hook, logged):
    hook.is_answering.clear()
    with sending_events(with_hook(rig, hook, shutdown_seconds=0.05), rig.batch):
        rows = rig.run(tech, 20)

    assert {row.status for row in rows} == {"completed"}
    assert [entry["items"] for entry in logged if entry["event"] == "webhook_events_left"] == [20]


def test_a_later_sender_delivers_what_was_left(rig, hook):
    hook.statuses += [500] * 100
    with sending_events(with_hook(rig, hook, backoff_seconds=60, shutdown_seconds=0.3), rig.batch):
        (row,) = rig.run(lambda _: submit({"team": "none"}), limits={"attempts": 1, "steps": 1})
        wait_until(lambda: hook.received)
    manage.dismiss(rig.session, rig.batch, row.id)
    hook.statuses.clear()
    with sending_events(with_hook(rig, hook), rig.batch):
        pass

    refused, first, second = hook.received
    assert refused == first
    assert [event["item"]["error"]["kind"] for event in (first, second)] == [row.error.kind, "dismissed"]


def test_a_jobs_code_does_not_inherit_the_secret(project, provider, hook):
    code = "import os\nSEEN = dict(os.environ)\ndef check(result, item):\n    return []\n"
    project.write("rules.py", code + f"assert {SECRET!r} not in SEEN.values()\n")
    project.job(checks=["rules:check"])
    project.tickets(2)
    project.env |= {"QUEUELOOP_WEBHOOK_URL": hook.url, "QUEUELOOP_WEBHOOK_SECRET": SECRET}
    project.env["QUEUELOOP_WEBHOOK_EVENTS"] = "item.ended"
    project.run(provider)

    assert [event["item"]["status"] for event in hook.received] == ["completed"] * 2
