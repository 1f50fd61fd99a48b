from dataclasses import replace
from pathlib import Path

import lxml.html
import pytest

from queueloop.builtin.triage.digest import digest
from queueloop.builtin.triage.schema import Triage
from queueloop.core.results import Export, Failure, Row, Summary
from queueloop.export.digest import with_cause_banner, write_digest

SUMMARY = Summary("my inbox", 9, 7, 1, 1, 0, 0, 0.0, 0, None, None, 0, False)


def mail(subject, **values):
    result = Triage(category="work", subject=subject, sender="ines@harbour.example", **values)
    return Row(subject.lower(), "INBOX:1", "completed", result.model_dump(mode="json"))


def digest_of(*rows, summary=SUMMARY):
    return digest(Export(Path(), summary, {}, lambda: iter(rows)))


def test_the_digest_leads_with_what_needs_the_person_and_ends_with_spam():
    invoice = {"document_type": "invoice", "vendor": "Harbour", "total": "119.00", "currency": "EUR"}
    drafted = [{"action": "draft", "status": "done", "detail": "Saved a draft."}]
    report = digest_of(
        mail("Pills", spam=True),
        mail("Carrier"),
        Row("child", "a.pdf", "completed", invoice, parent="carrier", job="invoices"),
        mail("Hours", decision="reply", actions=drafted),
        Row("broken", "INBOX:7", "failed", error=Failure("unreadable", "It is cut off.")),
        replace(mail("Doubtful", spam=True), status="needs_review", question="Is it?", options=["yes", "no"]),
        mail("Undated", decision="escalate"),
        mail("Dated", decision="escalate", deadline="2026-04-01"),
        mail("Pressing", decision="escalate", priority="high"),
        mail("Bounced", priority="high"),
        mail("Answered", decision="reply", actions=[{"action": "send", "status": "done", "detail": "Sent."}]),
    )
    order = [
        *("Pressing", "Dated", "Undated", "Bounced"),
        *("queueloop answer 'my inbox' doubtful", "It is cut off.", "Saved a draft.", "Answered"),
        *("Carrier", "Booked: Harbour, 119.00 EUR", "Pills"),
    ]

    assert report.subject == "my inbox: 7 for you, 10 mails in all"
    for text in (report.text, lxml.html.fromstring(report.html).text_content()):
        assert sorted(order, key=text.index) == order


def test_a_mails_text_stays_text():
    hostile = '<img src="https://evil.example/x">\n* \x1b[2J<script>'
    report = digest_of(mail(hostile, summary=hostile, reason=hostile, decision="escalate"))

    assert lxml.html.fromstring(report.html).xpath("//img | //script | //*[@src or @href]") == []
    assert "\x1b" not in report.text
    assert report.text.count("\n* ") == 1


def test_a_quiet_night_says_so():
    assert digest_of().subject == "my inbox: no new mail"


@pytest.mark.parametrize("name", ["digest.txt", "digest.html"])
def test_a_stop_is_told_once_and_only_while_it_lasts(tmp_path, name):
    cause, path = "The ceiling is reached.", tmp_path / name
    report = digest_of(mail("Plan"), summary=replace(SUMMARY, stopped_by="cost", stop_message=cause))
    for has_new_items in (True, False):
        write_digest(path, with_cause_banner(cause, report), cause, has_new_items=has_new_items)
        assert path.read_text().count(cause) == 1
    write_digest(path, digest_of(), None, has_new_items=False)
    assert cause not in path.read_text() and "Plan" in path.read_text()
