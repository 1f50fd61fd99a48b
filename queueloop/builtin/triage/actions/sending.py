"""Sending a template's reply: to the sender alone, under the cap, and at most once in a thread."""

import datetime
from dataclasses import dataclass
from email.message import EmailMessage

from imapclient import SEEN, IMAPClient
from imapclient.imapclient import SENT

from queueloop.builtin.triage.actions import compose, placing
from queueloop.builtin.triage.actions.case import Case
from queueloop.builtin.triage.actions.drafts import objection_to_replying
from queueloop.builtin.triage.actions.recipient import is_one_of, objection_to_sending, sole_sender
from queueloop.builtin.triage.actions.thread import Turn
from queueloop.errors import QueueloopError
from queueloop.mailbox import smtp
from queueloop.mailbox.connection import Refused, tolerating_refusal
from queueloop.mailbox.stamp import stamp

_DOUBT = (
    "The reply may or may not have gone out, and it will not be sent again. Ask the recipient if it matters."
)


class InDoubt(Refused):
    """Trying again could send the reply twice."""


@dataclass(frozen=True)
class Withheld:
    """The mail still waits for its answer, which a person has to give."""

    reason: str


def send(client: IMAPClient, case: Case, text: str | None) -> Withheld | None:
    """With None for `text`, this only accounts for what was sent before."""
    turn = case.own_turn("send")
    if turn and turn.state == "begun":
        raise InDoubt(_DOUBT)
    if turn and turn.state == "sent":
        _record(client, case, turn)
    if turn and turn.state != "void":
        if text != turn.text:
            case.ledger.log("send", "skipped", "The reply was sent, and cannot be taken back.")
        return None
    if text is None:
        return None
    if turn and turn.refusal and turn.retries == case.retries:
        raise Refused(turn.refusal)
    mail = placing.locate(client, case)
    if objection := objection_to_replying(client, case, mail):
        case.ledger.log("send", "skipped", objection)
        return None
    assert mail
    if objection := _objection(case) or _take_slot(case):
        case.ledger.log("send", "skipped", objection)
        return Withheld(objection)
    turn = case.next_turn("send", mail, text)
    if case.thread.take(turn):
        _record(client, case, _hand_over(case, turn))
    else:
        case.ledger.log("send", "skipped", "The thread has had its reply.")
    return None


def _objection(case: Case) -> str | None:
    if not sole_sender(case.mail, case.content):
        return "Its From is not one plain address."
    if is_one_of(case.mail.sender, [case.sends_from]):
        return "It is your own mail."
    if any(turn.kind == "send" for turn in case.thread.standing):
        return "The thread has had an automatic reply."
    return objection_to_sending(case.mail)


def _take_slot(case: Case) -> str | None:
    """Why there is none, if so. A night is counted from noon, so that midnight does not renew the cap."""
    night, cap = (datetime.datetime.now() - datetime.timedelta(hours=12)).date(), case.options.max_sends
    slots = (f"{case.prefix}:sends:{night}:{number}" for number in range(cap))
    if any(case.item.memory.setdefault(slot, case.owner) == case.owner for slot in slots):
        return None
    return f"Tonight's {cap} replies are used up (max_sends)."


def _hand_over(case: Case, turn: Turn) -> Turn:
    try:
        smtp.send(_message(case, turn), str(sole_sender(case.mail, case.content)), [case.mailbox])
    except smtp.MaybeSent as error:
        raise InDoubt(_DOUBT) from error
    except smtp.NotSent as error:
        case.thread.update(turn, state="void", refusal=str(error))
        raise Refused(str(error)) from error
    except QueueloopError:  # such as a refused login, which comes before any mail
        case.thread.update(turn, state="void")
        raise
    return case.thread.update(turn, state="sent")


def _record(client: IMAPClient, case: Case, turn: Turn) -> None:
    """Also among the sent mail, where only some providers put it themselves."""
    case.ledger.log("send", "done", f"Sent a reply to {case.mail.sender}.")
    with tolerating_refusal():
        if folder := client.find_special_folder(SENT):
            client.select_folder(folder, readonly=True)
            if not client.search(["HEADER", "Message-ID", turn.message_id]):
                stamp(copy := _message(case, turn))
                client.append(folder, copy.as_bytes(), [SEEN])
    case.thread.update(turn, state="done")


def _message(case: Case, turn: Turn) -> EmailMessage:
    """Without a quote, or a forged From would have us pass anyone's text on."""
    message = compose.reply_to(
        case.mail,
        turn.text,
        sender=case.sends_from,
        recipient=sole_sender(case.mail, case.content),
        message_id=turn.message_id,
    )
    message["Auto-Submitted"] = "auto-replied"
    message["X-Auto-Response-Suppress"] = "All"
    return message
