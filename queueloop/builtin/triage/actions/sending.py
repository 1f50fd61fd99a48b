"""Sending automatic replies: only to the sender, within `max_sends`, and once in a thread."""

import datetime
from email.message import EmailMessage

from imapclient import SEEN, IMAPClient
from imapclient.imapclient import SENT

from queueloop.builtin.triage.actions import compose, imap_ops
from queueloop.builtin.triage.actions.context import ActionContext
from queueloop.builtin.triage.actions.drafts import reason_to_skip_reply
from queueloop.builtin.triage.actions.recipient import is_one_of, reason_not_to_auto_reply, sole_sender
from queueloop.builtin.triage.actions.thread import ThreadReply
from queueloop.errors import QueueloopError
from queueloop.mailbox import smtp
from queueloop.mailbox.connection import ServerRefused, suppress_refusal
from queueloop.mailbox.signature import sign_mail

_DELIVERY_UNKNOWN = (
    "The reply may or may not have gone out, and it will not be sent again. Ask the recipient if it matters."
)


class DeliveryUnknown(ServerRefused):
    """Trying again could send the reply twice."""


def send(client: IMAPClient, context: ActionContext, text: str | None) -> str | None:
    """Returns the reason if the reply is withheld, so that the user has to answer the mail.

    With None for `text`, sends nothing, and only finishes recording an earlier send.
    """
    reply = context.own_reply("send")
    if reply and reply.state == "begun":
        raise DeliveryUnknown(_DELIVERY_UNKNOWN)
    if reply and reply.state == "sent":
        _record_sent(client, context, reply)
    if reply and reply.state != "void":
        if text != reply.text:
            context.state.log("send", "skipped", "The reply was sent, and cannot be taken back.")
        return None
    if text is None:
        return None
    if reply and reply.refusal and reply.retries == context.retries:
        raise ServerRefused(reply.refusal)
    mail = imap_ops.locate(client, context)
    if skip_reason := reason_to_skip_reply(client, context, mail):
        context.state.log("send", "skipped", skip_reason)
        return None
    assert mail
    if skip_reason := _reason_to_withhold(context) or _reserve_send(context):
        context.state.log("send", "skipped", skip_reason)
        return skip_reason
    reply = context.new_reply("send", mail, text)
    if context.thread.claim(reply):
        _record_sent(client, context, _send_by_smtp(context, reply))
    else:
        context.state.log("send", "skipped", "The thread has had its reply.")
    return None


def _reason_to_withhold(context: ActionContext) -> str | None:
    if not sole_sender(context.mail, context.content):
        return "Its From is not one plain address."
    if is_one_of(context.mail.sender, [context.sends_from]):
        return "It is your own mail."
    if any(reply.kind == "send" for reply in context.thread.active_replies):
        return "The thread has had an automatic reply."
    return reason_not_to_auto_reply(context.mail)


def _reserve_send(context: ActionContext) -> str | None:
    """Returns a reason if the cap is reached. It resets at noon, so that one night cannot use it twice."""
    night, cap = (datetime.datetime.now() - datetime.timedelta(hours=12)).date(), context.options.max_sends
    slots = (f"{context.prefix}:sends:{night}:{number}" for number in range(cap))
    if any(context.item.memory.setdefault(slot, context.owner) == context.owner for slot in slots):
        return None
    return f"Tonight's {cap} replies are used up (max_sends)."


def _send_by_smtp(context: ActionContext, reply: ThreadReply) -> ThreadReply:
    try:
        smtp.send(
            _message(context, reply), str(sole_sender(context.mail, context.content)), [context.mailbox]
        )
    except smtp.MaybeSent as error:
        raise DeliveryUnknown(_DELIVERY_UNKNOWN) from error
    except smtp.NotSent as error:
        context.thread.update(reply, state="void", refusal=str(error))
        raise ServerRefused(str(error)) from error
    except QueueloopError:  # such as a refused login, which comes before any mail
        context.thread.update(reply, state="void")
        raise
    return context.thread.update(reply, state="sent")


def _record_sent(client: IMAPClient, context: ActionContext, reply: ThreadReply) -> None:
    """Logs the send, and copies the reply to the Sent folder unless the provider already has."""
    context.state.log("send", "done", f"Sent a reply to {context.mail.sender}.")
    with suppress_refusal():
        if folder := client.find_special_folder(SENT):
            client.select_folder(folder, readonly=True)
            if not client.search(["HEADER", "Message-ID", reply.message_id]):
                sign_mail(copy := _message(context, reply))
                client.append(folder, copy.as_bytes(), [SEEN])
    context.thread.update(reply, state="done")


def _message(context: ActionContext, reply: ThreadReply) -> EmailMessage:
    """Does not quote the mail: with a forged From, that would relay anyone's text to anyone."""
    message = compose.build_reply(
        context.mail,
        reply.text,
        sender=context.sends_from,
        recipient=sole_sender(context.mail, context.content),
        message_id=reply.message_id,
    )
    message["Auto-Submitted"] = "auto-replied"
    message["X-Auto-Response-Suppress"] = "All"
    return message
