"""One draft for a thread. Once the user has touched it, it is theirs."""

from imapclient import DRAFT, SEEN, IMAPClient
from imapclient.imapclient import DRAFTS

from queueloop.builtin.triage.actions import compose, placing
from queueloop.builtin.triage.actions.case import Case
from queueloop.builtin.triage.actions.recipient import is_one_of, sole_sender
from queueloop.builtin.triage.actions.thread import Turn
from queueloop.mailbox.connection import Refused
from queueloop.mailbox.folders import existing_folder, provide_folder
from queueloop.mailbox.stamp import fingerprint, stamp
from queueloop.mailbox.threads import Heading, Replies, content_of, headings

HAS_DRAFT = "The thread has a draft already."


def draft(client: IMAPClient, case: Case, text: str | None) -> None:
    """Leave the thread with a draft that says `text`, or with none of this item's."""
    turn = case.own_turn("draft")
    if turn and turn.state != "void":
        if turn.text == text and turn.state != "withdrawing":
            if turn.state == "begun":
                _save(client, case, turn)
            return
        if not _withdraw(client, case, turn):
            return
    if text is None:
        return
    mail = placing.locate(client, case)
    if objection := objection_to_replying(client, case, mail):
        case.ledger.log("draft", "skipped", objection)
        return
    assert mail
    turn = case.next_turn("draft", mail, text)
    turn.folder = provide_folder(client, _drafts_folder(client, case))
    turn.fingerprint = fingerprint(_content(case, turn))
    if case.thread.take(turn):
        _append(client, case, turn)
    else:
        case.ledger.log("draft", "skipped", HAS_DRAFT)


def objection_to_replying(client: IMAPClient, case: Case, mail: Heading | None) -> str | None:
    if objection := _objection_on_server(client, case, mail):
        return objection
    assert mail
    for turn in case.thread.standing:
        # A reply that the user has dealt with makes room only for mail that came after it.
        if turn.identity == case.identity or turn.arrival >= mail.arrival or turn.state == "begun":
            return (
                "The thread has had its draft." if turn.kind == "draft" else "The thread has had its reply."
            )
    return None


def _objection_on_server(client: IMAPClient, case: Case, mail: Heading | None) -> str | None:
    if mail is None:
        return placing.GONE
    if is_one_of(case.mail.sender, case.own_addresses) or mail.has(DRAFT):
        return "It is your own mail."
    if case.item.facts.get("answered") or Replies(client, case.mailbox.folder, mail.received.date()).cover(
        mail
    ):
        return "You have answered it."
    ids = {*case.thread.ids, *(turn.message_id for turn in case.thread.standing)}
    if any(ids & saved.thread_ids for saved in _drafts_in(client, _drafts_folder(client, case))):
        return HAS_DRAFT
    return None


def _save(client: IMAPClient, case: Case, turn: Turn) -> None:
    """After an interruption, which may have come before or after the server took the draft."""
    if _unedited(client, turn):
        _confirm(client, case, turn)
    elif objection := _objection_on_server(client, case, placing.locate(client, case)):
        case.ledger.log("draft", "skipped", objection)
        case.thread.update(turn, state="done")
    else:
        _append(client, case, turn)


def _append(client: IMAPClient, case: Case, turn: Turn) -> None:
    client.append(turn.folder, _content(case, turn), [DRAFT, SEEN])
    _confirm(client, case, turn)


def _confirm(client: IMAPClient, case: Case, turn: Turn) -> None:
    if not (uids := _unedited(client, turn)):
        raise Refused(f"The server agreed, but {turn.folder} does not hold the draft.")
    for twin in uids[1:]:  # from a worker that had lost its lease, or a request that arrived late
        placing.remove(client, twin)
    case.ledger.log("draft", "done", f"Saved a draft in {turn.folder}.")
    case.thread.update(turn, state="done")


def _withdraw(client: IMAPClient, case: Case, turn: Turn) -> bool:
    uids = _unedited(client, turn)
    if not uids and turn.state == "done":
        case.ledger.log(
            "draft", "skipped", "You have edited, sent or deleted the draft, so it is left alone."
        )
        return False
    turn = case.thread.update(turn, state="withdrawing")
    for uid in uids:
        placing.remove(client, uid)
    if _unedited(client, turn):
        raise Refused(f"The server agreed, but the draft is still in {turn.folder}.")
    case.ledger.log("draft", "undone", f"Removed the draft from {turn.folder}.")
    case.thread.update(turn, state="void")
    return True


def _unedited(client: IMAPClient, turn: Turn) -> list[int]:
    """The copies of the turn's draft that say just what was saved. Their folder is left selected."""
    ours = [saved.uid for saved in _drafts_in(client, turn.folder) if turn.message_id in saved.own_ids]
    return sorted(uid for uid in ours if fingerprint(content_of(client, uid) or b"") == turn.fingerprint)


def _drafts_in(client: IMAPClient, name: str) -> list[Heading]:
    if not (folder := existing_folder(client, name)):
        return []
    client.select_folder(folder)
    return list(headings(client, client.search("UNDELETED")))


def _drafts_folder(client: IMAPClient, case: Case) -> str:
    return str(case.options.drafts_folder or client.find_special_folder(DRAFTS) or "Drafts")


def _content(case: Case, turn: Turn) -> bytes:
    message = compose.reply_to(
        case.mail,
        compose.with_quote(turn.text, case.mail),
        sender=next(iter(case.own_addresses), None),
        recipient=sole_sender(case.mail, case.content),
        message_id=turn.message_id,
    )
    stamp(message)
    return message.as_bytes()
