import contextlib
import itertools

import pytest

from queueloop.errors import BatchStop
from tests.builtin.triage.mailbox_harness import Killed, MailboxHarness
from tests.support.dovecot import DRAFTS, SENT, letter
from tests.support.smtp_server import HANG_UP


@pytest.fixture
def harness(account, smtp):
    return MailboxHarness(account, send=True)


def test_a_reply_goes_once_to_the_sender_alone_and_cannot_be_undone(harness, account, smtp):
    mail = (
        harness.receive(letter("a", "Secret?", Reply_To="eve@example.net", Cc="bob@example.com")).act().act()
    )
    harness.newest(batch="another").act()
    (sent,) = smtp.taken
    assert (sent.recipients, sent["in-reply-to"]) == (["ann@example.com"], "<a@example.com>")
    assert sent["auto-submitted"] == "auto-replied"
    assert sent.get_content().split() == ["Hello", "Ann", "Lee,", "Thank", "you."]
    assert [copy["message-id"] for copy in account.mails(SENT)] == [sent["message-id"]]
    assert "cannot be taken back" in mail.act(undo=True).result["actions"][-1]["detail"]
    follow_up = harness.receive(letter("b", References="<a@example.com>")).act()
    assert (follow_up.result["decision"], smtp.offers) == ("escalate", 1)


def test_nothing_is_sent_to_lists_machines_spam_ourselves_or_two_senders(harness, account, smtp):
    unfit = [
        {"List_Id": "<talk.example.com>"},
        {"Precedence": "bulk"},
        {"Auto_Submitted": "auto-replied"},
        {"Return_Path": "<>"},
        {"Authentication_Results": "mx.example.org; dmarc=fail"},
        {"sender": "MAILER-DAEMON@example.com"},
        {"sender": "do-not-reply@example.com"},
        {"sender": account.user.upper()},
        {"sender": "ann@example.com, eve@example.net"},
    ]
    for number, headers in enumerate(unfit):
        assert harness.receive(letter(str(number), **headers)).act().log == ["send skipped"], headers
    assert harness.receive(b"From: eve@example.net\r\n" + letter("two")).act().log == ["send skipped"]
    assert harness.receive(letter("spam")).act(spam=True).act(template="unknown").log == []
    assert smtp.offers == 0


def test_past_the_cap_mail_is_escalated_with_a_draft_also_in_another_batch(account, smtp):
    harness = MailboxHarness(account, send=True, drafts=True, max_sends=2)
    *_, last = [harness.receive(letter(name), batch=name).act() for name in "abc"]
    assert [sent["subject"] for sent in smtp.taken] == ["Re: a", "Re: b"]
    assert account.subjects(DRAFTS) == ["Re: c"]
    assert last.result["decision"] == "escalate" and "max_sends" in last.result["reason"]


@pytest.mark.parametrize(("refusal", "offers"), [("451 Try later", 3), ("550 No such user", 1)])
def test_a_refusal_is_escalated_and_tried_again_only_when_the_user_says_so(account, smtp, refusal, offers):
    smtp.script = [refusal] * offers
    mail = MailboxHarness(account, send=True, move={"work": "Work"}).receive(letter("a")).act().act()
    assert refusal in mail.question.text and (smtp.offers, account.subjects()) == (offers, ["a"])
    assert mail.answer("try again").log == ["send failed", "send done", "move done"]
    assert len(smtp.taken) == 1


def test_a_temporary_refusal_that_passes_needs_nobody(harness, smtp):
    smtp.script = ["421 Busy", "451 Try later"]
    assert harness.receive(letter("a")).act().log == ["send done"] and len(smtp.taken) == 1


def test_a_reply_in_doubt_is_escalated_and_never_sent_again(harness, smtp):
    smtp.script = [HANG_UP]
    mail = harness.receive(letter("a")).act()
    assert "may or may not" in mail.question.text
    assert mail.answer("try again").answer("leave it").question is None and smtp.offers == 1


def test_a_refused_login_pauses_the_batch_and_the_reply_goes_later(harness, smtp, monkeypatch):
    mail = harness.receive(letter("a"))
    with monkeypatch.context() as wrong, pytest.raises(BatchStop, match="refused the login"):
        wrong.setenv("QUEUELOOP_SMTP_PASSWORD", "wrong")
        mail.act()
    assert mail.act().log == ["send done"] and len(smtp.taken) == 1


def test_after_a_crash_at_any_point_a_reply_has_gone_once(account, smtp):
    harness = MailboxHarness(account, send=True, max_sends=100)
    for writes in itertools.count():
        mail = harness.receive(letter(str(writes)))
        harness.memory.writes_left = writes
        with contextlib.suppress(Killed):
            mail.act()
        if harness.memory.writes_left is not None:
            break
        assert mail.act().log == ["send done"] or "may or may not" in mail.question.text
    assert writes > 5
    assert [sent["subject"] for sent in smtp.taken] == [f"Re: {number}" for number in range(writes + 1)]


@pytest.mark.parametrize(
    "words",
    [
        b"=?utf-8?q?x=0D=0ABcc=3A_eve=40example.net?=",
        b"=?utf-8?q?=3D=3Futf-8=3Fq=3Fx=3D0D=3D0ABcc=3A=5Feve=40example.net=3F=3D?=",
        b"=?utf-8?q?x=E2=80=A8Bcc=3A_eve=40example.net=00?=",
    ],
)
def test_no_subject_name_or_id_adds_a_header(harness, smtp, words):
    head = b"From: %s <ann@example.com>\r\nSubject: %s\r\nMessage-ID: <%s@x>\r\n" % (words, words, words)
    harness.receive(head + b"To: me@example.org\r\n\r\nWell?\r\n").act()
    (sent,) = smtp.taken
    assert sent.recipients == ["ann@example.com"] and "bcc" not in sent and b"\nBcc" not in sent.content
    assert sent.get_content().split() == ["Hello,", "Thank", "you."]
