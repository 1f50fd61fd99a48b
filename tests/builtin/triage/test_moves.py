import contextlib
import itertools
from dataclasses import replace

import pytest
from imapclient import IMAPClient

from tests.builtin.triage.mailbox_harness import Killed, MailboxHarness
from tests.support.dovecot import DRAFTS, letter

MOVES = {"move": {"work": "Büro/Work", "News": "News"}, "move_spam": "Junk"}
WORK = "Büro.Work"


def test_by_default_and_for_files_no_server_is_asked(account, monkeypatch):
    by_default = MailboxHarness(account).receive(letter("a"))
    from_file = MailboxHarness(account, drafts=True, **MOVES).newest()
    from_file.item = replace(from_file.item, facts={})
    monkeypatch.setenv("QUEUELOOP_IMAP_PASSWORD", "would be refused")
    assert by_default.act().log == [] and "actions" not in from_file.act().result


@pytest.mark.parametrize("account", ["modern", "without MOVE"], indirect=True)
def test_a_move_follows_corrections_and_is_undone_with_nothing_expunged_or_read(account):
    account.deliver(letter("binned"), flags=["\\Deleted"])
    mail = MailboxHarness(account, flag=["needs_reply"], **MOVES).receive(letter("a", Message_ID=None))
    assert mail.act().act().log == ["flag done", "move done"]
    assert account.flags(WORK) == {"a": {"\\Flagged"}}
    mail.act(category="news", needs_reply=False)
    assert (account.flags("News"), account.subjects(WORK)) == ({"a": set()}, [])
    mail.act(spam=True)
    assert account.subjects("Junk") == ["a"]
    assert mail.act(undo=True).log[-1] == "move undone"
    assert account.flags() == {"binned": {"\\Deleted"}, "a": set()}


def test_mail_in_review_is_flagged_but_neither_moved_nor_answered(account, smtp):
    mail = MailboxHarness(account, drafts=True, send=True, flag="review", **MOVES).receive(letter("a"))
    assert mail.act(completed=False).log == ["flag done"]
    assert (account.flags(), account.mails(DRAFTS), smtp.offers) == ({"a": {"\\Flagged"}}, [], 0)


def test_what_the_user_flagged_or_filed_stays_so(account):
    mail = (
        MailboxHarness(account, flag=["needs_reply"], **MOVES).receive(letter("a"), flags=["\\Flagged"]).act()
    )
    account.client.create_folder("Mine")
    account.client.select_folder(WORK)
    account.client.move([1], "Mine")
    assert mail.act(undo=True).log == ["flag skipped", "move done", "move skipped"]
    assert account.flags("Mine") == {"a": {"\\Flagged"}}


def test_a_reused_uid_or_message_id_never_leads_to_another_mail(account):
    account.client.create_folder("In")
    mail = MailboxHarness(account, "In", flag=["needs_reply"], **MOVES).receive(letter("a"))
    account.recreate("In")
    account.deliver(letter("b", Message_ID="<a@example.com>"), "In")
    assert mail.act().log == ["flag skipped", "move skipped"]
    account.deliver(letter("a"), "In")
    mail.act()
    assert (account.flags("In"), account.flags(WORK)) == ({"b": set()}, {"a": {"\\Flagged"}})


@pytest.mark.parametrize("account", ["bare"], indirect=True)
def test_a_server_that_cannot_move_safely_is_put_to_the_user_once(account):
    mail = MailboxHarness(account, move={"work": "Work"}).receive(letter("a")).act()
    assert "neither MOVE nor UIDPLUS" in mail.question.text
    assert mail.answer("leave it").question is None
    assert (mail.log, account.flags()) == (["move failed"], {"a": set()})


@pytest.mark.parametrize(
    ("command", "options"),
    [("move", MOVES), ("add_flags", {"flag": "needs_reply"}), ("append", {"drafts": True})],
)
def test_a_server_that_only_agrees_is_not_believed(account, monkeypatch, command, options):
    mail = MailboxHarness(account, **options).receive(letter("a"))
    with monkeypatch.context() as lying:
        lying.setattr(IMAPClient, command, lambda *args, **more: None)
        assert mail.act().question and mail.log[0].endswith("failed")
    assert mail.answer("try again").question is None and mail.log[-1].endswith("done")


@pytest.mark.parametrize("account", ["without MOVE"], indirect=True)
@pytest.mark.parametrize("command", ["copy", "add_flags", "uid_expunge"])
def test_a_crash_inside_a_move_by_copying_leaves_one_mail(account, monkeypatch, command):
    mail, real = (
        MailboxHarness(account, move={"work": "Work"}).receive(letter("a")),
        getattr(IMAPClient, command),
    )

    def then_die(*args, **more):
        real(*args, **more)
        raise Killed

    with monkeypatch.context() as dying, pytest.raises(Killed):
        dying.setattr(IMAPClient, command, then_die)
        mail.act()
    assert mail.act().log == ["move done"]
    assert (account.flags(), account.flags("Work"), len(account.mails("Work"))) == ({}, {"a": set()}, 1)


def test_a_crash_before_any_write_to_memory_changes_no_outcome(account):
    harness = MailboxHarness(account, drafts=True, flag=["needs_reply"], **MOVES)
    for writes in itertools.count():
        mail, crashes = harness.receive(letter(name := f"mail {writes}")), 0
        for undo, logged in ((False, "done"), (True, "undone")):
            harness.memory.writes_left = writes
            with contextlib.suppress(Killed):
                mail.act(undo=undo)
            crashes += harness.memory.writes_left is None
            harness.memory.writes_left = None
            assert mail.act(undo=undo).log[-3:] == [
                f"{action} {logged}" for action in ("draft", "flag", "move")
            ]
            assert account.subjects(DRAFTS) == ([] if undo else [f"Re: {name}"])
            assert account.flags(WORK) == ({} if undo else {name: {"\\Flagged"}})
        assert account.flags()[name] == set()
        if not crashes:
            break
    assert writes > 5
