"""Saving and removing drafts, one for each thread. A draft that the user has edited is left alone."""

from imapclient import DRAFT, SEEN, IMAPClient
from imapclient.imapclient import DRAFTS

from queueloop.builtin.triage.actions import compose, imap_ops
from queueloop.builtin.triage.actions.context import ActionContext
from queueloop.builtin.triage.actions.recipient import is_one_of, sole_sender
from queueloop.builtin.triage.actions.thread import ThreadReply
from queueloop.mailbox.connection import ServerRefused
from queueloop.mailbox.folders import ensure_folder, find_folder
from queueloop.mailbox.signature import fingerprint, sign_mail
from queueloop.mailbox.threads import MailMetadata, UserReplies, fetch_content, fetch_metadata

HAS_DRAFT = "The thread has a draft already."


def sync_draft(client: IMAPClient, context: ActionContext, text: str | None) -> None:
    """Leave the thread with a draft that says `text`, or with none of this item's."""
    reply = context.own_reply("draft")
    if reply and reply.state != "void":
        if reply.text == text and reply.state != "withdrawing":
            if reply.state == "begun":
                _resume_save(client, context, reply)
            return
        if not _withdraw(client, context, reply):
            return
    if text is None:
        return
    mail = imap_ops.locate(client, context)
    if skip_reason := reason_to_skip_reply(client, context, mail):
        context.state.log("draft", "skipped", skip_reason)
        return
    assert mail
    reply = context.new_reply("draft", mail, text)
    reply.folder = ensure_folder(client, _drafts_folder(client, context))
    reply.fingerprint = fingerprint(_content(context, reply))
    if context.thread.claim(reply):
        _append(client, context, reply)
    else:
        context.state.log("draft", "skipped", HAS_DRAFT)


def reason_to_skip_reply(client: IMAPClient, context: ActionContext, mail: MailMetadata | None) -> str | None:
    if skip_reason := _skip_reason_on_server(client, context, mail):
        return skip_reason
    assert mail
    for reply in context.thread.active_replies:
        # An earlier reply blocks a new one, unless it is finished and it answered an older mail than this.
        if reply.identity == context.identity or reply.arrival >= mail.arrival or reply.state == "begun":
            return (
                "The thread has had its draft." if reply.kind == "draft" else "The thread has had its reply."
            )
    return None


def _skip_reason_on_server(
    client: IMAPClient, context: ActionContext, mail: MailMetadata | None
) -> str | None:
    if mail is None:
        return imap_ops.GONE
    if is_one_of(context.mail.sender, context.own_addresses) or mail.has(DRAFT):
        return "It is your own mail."
    if context.item.facts.get("answered") or UserReplies(
        client, context.mailbox.folder, mail.received.date()
    ).has_answered(mail):
        return "You have answered it."
    ids = {*context.thread.ids, *(reply.message_id for reply in context.thread.active_replies)}
    if any(ids & saved.thread_ids for saved in _drafts_in(client, _drafts_folder(client, context))):
        return HAS_DRAFT
    return None


def _resume_save(client: IMAPClient, context: ActionContext, reply: ThreadReply) -> None:
    """Finishes an interrupted save. The server may or may not have the draft already."""
    if _unedited_copies(client, reply):
        _confirm(client, context, reply)
    elif skip_reason := _skip_reason_on_server(client, context, imap_ops.locate(client, context)):
        context.state.log("draft", "skipped", skip_reason)
        context.thread.update(reply, state="done")
    else:
        _append(client, context, reply)


def _append(client: IMAPClient, context: ActionContext, reply: ThreadReply) -> None:
    client.append(reply.folder, _content(context, reply), [DRAFT, SEEN])
    _confirm(client, context, reply)


def _confirm(client: IMAPClient, context: ActionContext, reply: ThreadReply) -> None:
    if not (uids := _unedited_copies(client, reply)):
        raise ServerRefused(f"The server agreed, but {reply.folder} does not hold the draft.")
    for duplicate in uids[1:]:  # from a worker that had lost its lease, or a request that arrived late
        imap_ops.remove(client, duplicate)
    context.state.log("draft", "done", f"Saved a draft in {reply.folder}.")
    context.thread.update(reply, state="done")


def _withdraw(client: IMAPClient, context: ActionContext, reply: ThreadReply) -> bool:
    uids = _unedited_copies(client, reply)
    if not uids and reply.state == "done":
        context.state.log(
            "draft", "skipped", "You have edited, sent or deleted the draft, so it is left alone."
        )
        return False
    reply = context.thread.update(reply, state="withdrawing")
    for uid in uids:
        imap_ops.remove(client, uid)
    if _unedited_copies(client, reply):
        raise ServerRefused(f"The server agreed, but the draft is still in {reply.folder}.")
    context.state.log("draft", "undone", f"Removed the draft from {reply.folder}.")
    context.thread.update(reply, state="void")
    return True


def _unedited_copies(client: IMAPClient, reply: ThreadReply) -> list[int]:
    """UIDs of the copies of this draft that are unchanged. Leaves their folder selected."""
    ours = [saved.uid for saved in _drafts_in(client, reply.folder) if reply.message_id in saved.own_ids]
    return sorted(uid for uid in ours if fingerprint(fetch_content(client, uid) or b"") == reply.fingerprint)


def _drafts_in(client: IMAPClient, name: str) -> list[MailMetadata]:
    if not (folder := find_folder(client, name)):
        return []
    client.select_folder(folder)
    return list(fetch_metadata(client, client.search("UNDELETED")))


def _drafts_folder(client: IMAPClient, context: ActionContext) -> str:
    return str(context.options.drafts_folder or client.find_special_folder(DRAFTS) or "Drafts")


def _content(context: ActionContext, reply: ThreadReply) -> bytes:
    message = compose.build_reply(
        context.mail,
        compose.with_quote(reply.text, context.mail),
        sender=next(iter(context.own_addresses), None),
        recipient=sole_sender(context.mail, context.content),
        message_id=reply.message_id,
    )
    sign_mail(message)
    return message.as_bytes()
