"""Asserts rates, not single mails: a cue that fixes one sample may break another."""

from tests.builtin.triage.harness import TriageHarness, make_mail
from tests.builtin.triage.samples import SAMPLES, delivered


def test_spam_is_caught_and_what_is_missed_is_mostly_asked_about():
    cases = [TriageHarness().read(delivered(*sample)) for sample in SAMPLES["spam"]]
    missed = [case for case in cases if not case.result["spam"]]

    assert len(missed) <= 0.15 * len(cases), [case.result["subject"] for case in missed]
    assert sum(not case.questions for case in missed) <= 2


def test_good_mail_that_looks_like_spam_is_never_filed_as_spam_unasked():
    cases = [TriageHarness().read(delivered(*sample)) for sample in SAMPLES["bulk"]]

    assert [case.result["subject"] for case in cases if case.result["spam"] and not case.questions] == []
    assert sum(case.result["spam"] for case in cases) <= 2
    assert sum(bool(case.questions) for case in cases) <= len(cases) / 4


def test_requests_are_told_from_news():
    def needs_reply(body):
        return TriageHarness().read(make_mail(body)).result["needs_reply"]

    assert [body for body in SAMPLES["asks"] if not needs_reply(body)] == []
    assert len(wrong := [body for body in SAMPLES["tells"] if needs_reply(body)]) <= 1, wrong
