import pytest

from tests.builtin.triage.mailbox_harness import MailboxHarness
from tests.support.dovecot import DRAFTS, SENT, letter

ROOT = "<root@example.com>"


@pytest.fixture
def harness(account):
    return MailboxHarness(account, drafts=True)


def edit(account):
    (draft,) = account.mails(DRAFTS)
    account.deliver(draft.content.replace(b"Thank you.", b"My own words."), DRAFTS)
    account.delete(draft.uid, DRAFTS)


def test_a_draft_is_threaded_addressed_to_the_sender_and_quotes_the_mail(harness, account):
    long_id = f"<{'x' * 120}@example.com>"
    asked = letter("Grüße", "Is it ready?", Message_ID=long_id, References=ROOT, Reply_To="eve@example.net")
    harness.receive(asked).act()
    (draft,) = account.mails(DRAFTS)
    assert (draft["to"], draft["from"], draft["subject"]) == ("ann@example.com", account.user, "Re: Grüße")
    assert f"In-Reply-To: {long_id}\r\nReferences: {ROOT}\r\n {long_id}\r\n".encode() in draft.content
    lines = [line for line in draft.get_content().splitlines() if line]
    assert lines == ["Hello Ann Lee,", "Thank you.", "Ann Lee wrote:", "> Is it ready?"]
    assert "\\Draft" in draft.flags and account.flags() == {"Grüße": set()}


def test_without_a_template_the_draft_holds_a_greeting_and_the_quote(harness, account):
    harness.receive(letter("a", "Why?", sender="ann@example.com")).act(decision="escalate", template=None)
    assert account.mails(DRAFTS)[0].get_content().split() == [
        "Hello,",
        "ann@example.com",
        "wrote:",
        ">",
        "Why?",
    ]


def test_a_thread_has_one_draft_whatever_the_order_batch_or_references(harness, account):
    first = harness.receive(letter("root"))
    second = harness.receive(letter("second", In_Reply_To=ROOT))
    third = harness.receive(letter("third", In_Reply_To="<second@example.com>"))
    for mail in (third, second, first, third, harness.newest(batch="another")):
        mail.act()
    harness.receive(letter("fourth", References=ROOT)).act()
    assert account.subjects(DRAFTS) == ["Re: third"]


def test_unrelated_mails_with_one_message_id_or_none_each_get_a_draft(harness, account):
    for subject, message_id in (("a", ROOT), ("b", ROOT), ("c", None), ("d", None)):
        harness.receive(letter(subject, Message_ID=message_id)).act().act()
    assert account.subjects(DRAFTS) == ["Re: a", "Re: b", "Re: c", "Re: d"]


def test_no_draft_is_saved_where_the_user_has_written(harness, account):
    answered_since, drafted = harness.receive(letter("root")), harness.receive(letter("b"))
    account.deliver(letter("my reply", In_Reply_To=ROOT), SENT)
    account.deliver(letter("my draft", In_Reply_To="<b@example.com>"), DRAFTS)
    own = harness.receive(letter("note", sender=account.user.replace("@", "+notes@")))
    for mail in (answered_since, drafted, own, harness.receive(letter("c"), flags=["\\Answered"])):
        assert mail.act().log == ["draft skipped"]
    assert account.subjects(DRAFTS) == ["my draft"]


def test_an_untouched_draft_follows_a_correction(harness, account):
    mail = harness.receive(letter("a")).act().act(template="later")
    assert [draft.get_content()[:6] for draft in account.mails(DRAFTS)] == ["Later."]
    mail.act(needs_reply=False)
    assert account.mails(DRAFTS) == []


def test_an_edited_draft_survives_corrections_and_undo(harness, account):
    mail = harness.receive(letter("a")).act()
    edit(account)
    assert mail.act().act(template="later").act(undo=True).log == ["draft done", "draft skipped"]
    assert ["My own words." in draft.get_content() for draft in account.mails(DRAFTS)] == [True]


def test_a_deleted_draft_returns_only_for_newer_mail(harness, account):
    older, mail = harness.receive(letter("root")), harness.receive(letter("a", References=ROOT))
    mail.act()
    account.delete(1, DRAFTS)
    for again in (mail, older, harness.newest(batch="another")):
        again.act().act(template="later")
    assert account.mails(DRAFTS) == []
    harness.receive(letter("newer", References=ROOT)).act()
    assert account.subjects(DRAFTS) == ["Re: newer"]


def test_drafts_go_to_the_folder_and_come_from_the_address_that_the_user_names(account):
    MailboxHarness(account, drafts=True, drafts_folder="Ideas", from_address="desk@example.org").receive(
        letter("a")
    ).act()
    assert [draft["from"] for draft in account.mails("Ideas")] == ["desk@example.org"]
