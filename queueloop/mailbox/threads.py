"""Fetching mail metadata over IMAP, and working out which mails the user has answered."""

import datetime
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from email.errors import CharsetError, HeaderParseError
from email.header import decode_header, make_header
from email.message import Message
from email.parser import BytesHeaderParser
from typing import Any

from imapclient import ANSWERED, DELETED, IMAPClient
from imapclient.imapclient import SENT

from queueloop.mailbox.connection import suppress_refusal
from queueloop.mailbox.signature import HEADER

_FIELDS = "BODY.PEEK[HEADER.FIELDS (MESSAGE-ID IN-REPLY-TO REFERENCES SUBJECT AUTO-SUBMITTED X-QUEUELOOP)]"
_ID = re.compile(r"<[^<>\s]{1,900}>")
_FORWARD = re.compile(r"\s*(fwd?|wg|tr|rv|enc|doorst|vb|vl|pd|i|转发|轉寄|転送)\s*[:：]", re.IGNORECASE)
UIDS_PER_COMMAND = 400  # servers limit a command's length


@dataclass(frozen=True)
class MailMetadata:
    """A mail's metadata, fetched without its body."""

    uid: int
    size: int
    received: datetime.datetime
    flags: frozenset[bytes]  # in lower case
    own_ids: frozenset[str]  # its Message-ID, if it has one
    earlier_ids: frozenset[str]  # of the mails that it answers
    subject: str  # its start, in lower case and without spaces
    is_non_answer: bool  # a forward or an absence notice, which names a mail without answering it

    @property
    def thread_ids(self) -> frozenset[str]:
        return self.own_ids | self.earlier_ids

    @property
    def arrival(self) -> tuple[float, int]:
        """Orders mails, also those that came within one second."""
        return self.received.timestamp(), self.uid

    @property
    def is_deleted(self) -> bool:
        return self.has(DELETED)

    def has(self, flag: bytes) -> bool:
        return flag.lower() in self.flags


def fetch_metadata(client: IMAPClient, uids: Sequence[int]) -> Iterator[MailMetadata]:
    """Of the selected folder. Mail that has vanished is left out."""
    for start in range(0, len(uids), UIDS_PER_COMMAND):
        fetched = client.fetch(
            uids[start : start + UIDS_PER_COMMAND], ["FLAGS", "INTERNALDATE", "RFC822.SIZE", _FIELDS]
        )
        yield from (_parse_metadata(uid, data) for uid, data in fetched.items() if b"RFC822.SIZE" in data)


def fetch_content(client: IMAPClient, uid: int) -> bytes | None:
    """PEEK, or the server would mark the mail as read."""
    content: bytes | None = client.fetch([uid], ["BODY.PEEK[]"]).get(uid, {}).get(b"BODY[]")
    return content


def _parse_metadata(uid: int, response: dict[bytes, Any]) -> MailMetadata:
    # Servers spell the fields' key in several ways.
    fields = next((value for key, value in response.items() if key.startswith(b"BODY[")), None)
    headers = BytesHeaderParser().parsebytes(fields or b"")

    def ids(*names: str) -> frozenset[str]:
        return frozenset(_ID.findall(" ".join(str(headers.get(name, "")) for name in names)))

    received = response.get(b"INTERNALDATE") or datetime.datetime.now(datetime.UTC)
    flags = frozenset(flag.lower() for flag in response.get(b"FLAGS", ()) if isinstance(flag, bytes))
    size = response[b"RFC822.SIZE"] or 0
    earlier_ids = ids("in-reply-to", "references")
    subject = _subject(headers)
    bare = "".join(subject.lower().split())
    is_non_answer = _is_non_answer(headers, subject)
    return MailMetadata(uid, size, received, flags, ids("message-id"), earlier_ids, bare, is_non_answer)


def _subject(headers: Message) -> str:
    subject = str(headers.get("subject", ""))[:1000]
    with suppress(CharsetError, HeaderParseError, LookupError, ValueError):
        subject = str(make_header(decode_header(subject)))
    return subject


def _is_non_answer(headers: Message, subject: str) -> bool:
    if str(headers.get("auto-submitted", "no")).strip().lower() != "no":
        return HEADER not in headers
    return _FORWARD.match(subject) is not None


class UserReplies:
    """The user's replies to mail that arrived in `folder` from `since` on. Leaves another folder selected."""

    def __init__(self, client: IMAPClient, folder: str, since: datetime.date) -> None:
        self._replies_to: dict[str, list[MailMetadata]] = {}
        # A day earlier, since the server may be in another time zone.
        recent = ["SINCE", since - datetime.timedelta(days=1)]
        for mail in _matching(client, folder, ["ANSWERED", *recent]):
            self._add(mail)
        if sent := client.find_special_folder(SENT):
            for mail in _matching(client, sent, recent):
                if not mail.is_non_answer:
                    self._add(mail)

    def has_answered(self, mail: MailMetadata) -> bool:
        """Whether the user has replied to this mail, or in its thread after it."""
        later = (reply.received > mail.received for reply in self._referencing(mail.thread_ids))
        # A copied mail is newer than its reply, so accept a matching subject too. An id alone may be reused.
        direct = self._referencing(mail.own_ids)
        same = (reply.received >= mail.received or mail.subject in reply.subject for reply in direct)
        return mail.has(ANSWERED) or any(later) or any(same)

    def _referencing(self, ids: frozenset[str]) -> Iterator[MailMetadata]:
        return (reply for known in ids for reply in self._replies_to.get(known, ()))

    def _add(self, reply: MailMetadata) -> None:
        for known in reply.earlier_ids:
            self._replies_to.setdefault(known, []).append(reply)


def _matching(client: IMAPClient, folder: str, criteria: list[Any]) -> list[MailMetadata]:
    with suppress_refusal():  # a folder that cannot be read must not stop the mail
        client.select_folder(folder, readonly=True)
        return list(fetch_metadata(client, client.search(criteria)))
    return []
