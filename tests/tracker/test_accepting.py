"""Accepting unchecked answers, with no worker."""

from click.testing import CliRunner

from queueloop.api import bulk
from queueloop.api.listing import ItemFilter
from queueloop.cli.review import _Review
from queueloop.core.verdict import DOUBT, UNCHECKED
from tests.tracker.driver import TrackerDriver


def in_review(clock, *keys):
    driver = TrackerDriver(clock, len(keys))
    for key in keys:
        question = {"text": "Is this right?", "options": ["accept"], "field": None, "key": key}
        driver.work(
            "needs_review", question=question, result={"team": "tech"}, author="local model", confidence=None
        )
    return driver


def test_hundreds_complete_at_once_and_retention_finds_each(clock):
    driver = in_review(clock, DOUBT, *[UNCHECKED] * 450)
    assert bulk.accept(driver.session, "b", ItemFilter()) == 450
    summary = driver.batches.state("b").summary
    assert (summary.completed, summary.needs_review, summary.outdated) == (450, 1, 0)
    assert driver.batches.prune("b", -1) == 450


def test_review_accepts_all_but_what_was_skipped_or_has_another_question(clock, monkeypatch):
    driver = in_review(clock, UNCHECKED, UNCHECKED, DOUBT, UNCHECKED)
    monkeypatch.setattr(driver.batches, "origins", lambda _: {0: "inbox"})
    with CliRunner().isolation(input="\n/accept-all\n\n"):
        assert _Review(driver.session, "b")._round()
    assert [record.status for record in driver.batches.items("b")] == ["needs_review", "completed"] * 2
