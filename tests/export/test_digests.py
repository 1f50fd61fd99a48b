import pytest

from queueloop.export.digest_sender import DigestSender
from queueloop.export.digest_targets import Webhook
from tests.support.model_server import submit, tool
from tests.support.webhook import Hook

NOT_FOUND = "It answered with HTTP 404. Check its URL."
OWN = """
from queueloop import Digest

def digest(export):
    if (export.out / "broken").exists():
        raise KeyError("colour")
    sources = " ".join(row.source for row in export.rows())
    return Digest("own", sources, f"<body>{sources}</body>")
"""


def billing(call):
    return submit({"team": "billing"})


@pytest.fixture
def hook():
    with Hook() as serving:
        yield serving


@pytest.fixture
def report(rig, hook, tmp_path):
    digest_sender = DigestSender(rig.batch, tmp_path / "out", [Webhook(hook.url, 0.001)])
    return lambda: digest_sender.report(rig.session, rig.summary)


def test_an_item_is_in_each_digest_until_one_has_been_delivered(rig, hook, report, tmp_path):
    def run_and_report(rows):
        rig.run(billing, rows, digest="own_digest:digest")
        return again()

    def again():
        return report().problems, hook.received[-1]["text"]

    rig.files.write("own_digest.py", OWN)
    hook.statuses += [404]
    assert run_and_report(1) == ([f"The digest did not reach the webhook: {NOT_FOUND}"], "rows.jsonl:1")
    assert run_and_report(2) == ([], "rows.jsonl:1 rows.jsonl:2")
    broken = rig.files.write("out/broken", "")
    problems, text = run_and_report(3)
    assert "KeyError" in problems[0] and text.startswith("Attention: The job's digest could not be made")
    broken.unlink()
    assert again() == ([], "rows.jsonl:3")
    assert again() == ([], "")
    assert (tmp_path / "out" / "digest.txt").read_text() == "rows.jsonl:3"


def test_the_default_digest_repeats_open_questions_as_text(rig, hook, report):
    rig.run(lambda call: tool("ask", question="Is <b>this\nyours?"))
    report()
    report()

    again = hook.received[1]
    assert again["subject"] == f"{rig.batch}: 1 to review" and again["summary"]["needs_review"] == 1
    assert "rows.jsonl:1: Is <b>this yours?" in again["text"] and "Is &lt;b&gt;this" in again["html"]


def test_a_run_that_fails_before_it_starts_still_sends_the_cause(project, provider, hook):
    project.job()
    hook.statuses += [503]
    project.run(provider, "--digest-to", hook.url, source="unmounted", expect=2)

    assert len(hook.received) == 2
    assert hook.received[1]["text"].startswith("Attention: unmounted does not exist.")
    assert "unmounted does not exist" in (project.folder / "out" / "digest.html").read_text()
