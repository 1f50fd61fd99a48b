"""A mailbox as a source: what is new since its bookmark, newest first. Nothing on the server changes."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from queueloop.errors import ItemError, UsageError
from queueloop.ingest.entries import Bookmark, Entry
from queueloop.ingest.sources import limits
from queueloop.ingest.sources.mails import mail_entry
from queueloop.mailbox.address import Mailbox
from queueloop.mailbox.connection import ImapConnection
from queueloop.mailbox.reader import FolderReader, Unfetchable
from queueloop.mailbox.stamp import is_our_own
from queueloop.mailbox.threads import Heading

_FIRST_WINDOW = datetime.timedelta(days=7)
_FORMAT = 1


@dataclass(frozen=True)
class _Progress:
    """Every mail that arrived from `since` on with a UID up to `uid` is known, but for the `missed`."""

    since: datetime.date
    uidvalidity: int = 0
    uid: int = 0
    missed: Sequence[int] = ()

    @classmethod
    def stored_as(cls, value: dict[str, Any]) -> Self:
        if value["format"] > _FORMAT:
            raise UsageError("A newer queueloop has read this mailbox for the batch. Upgrade queueloop.")
        since = datetime.date.fromisoformat(value["since"])
        return cls(since, value["uidvalidity"], value["uid"], value["missed"])

    def bookmark(self, mailbox: Mailbox) -> Bookmark:
        return Bookmark(mailbox.origin, vars(self) | {"format": _FORMAT, "since": self.since.isoformat()})


def mailbox_entries(
    mailbox: Mailbox, bookmark: dict[str, Any] | None, since: datetime.date | None
) -> Iterator[Entry | Bookmark]:
    if bookmark:
        known = _Progress.stored_as(bookmark)
    else:
        known = _Progress(since or datetime.date.today() - _FIRST_WINDOW)
        # At once, so that the window does not slide past mail when a first run is cut short.
        yield known.bookmark(mailbox)
    # Once a scan has ended, a later start would skip what came while nothing ran.
    since = min(since or known.since, known.since) if known.uidvalidity else since or known.since
    with ImapConnection(mailbox) as connection:
        reader = FolderReader(mailbox, connection)
        if reader.uidvalidity != known.uidvalidity:
            known = _Progress(since, reader.uidvalidity)
        uids = _unread(reader, known, since)
        mails, missed = reader.headings(uids)
        for mail, answered in reader.with_answered(mails):
            try:
                if entry := _entry(mailbox, reader, mail, answered):
                    yield entry
            except Unfetchable:
                missed.append(mail.uid)
    for uid in missed:
        yield _refusal(mailbox, uid, "unreadable", "was not handed over by the server. Each run asks again.")
    yield _Progress(since, known.uidvalidity, max([known.uid, *uids]), missed).bookmark(mailbox)


def _unread(reader: FolderReader, known: _Progress, since: datetime.date) -> list[int]:
    # `n:*` also matches the last mail when that is below n.
    uids = {uid for uid in reader.search("UID", f"{known.uid + 1}:*", "SINCE", since) if uid > known.uid}
    if since < known.since:
        uids.update(reader.search("SINCE", since, "BEFORE", known.since))
    return sorted(uids.union(known.missed))


def _entry(mailbox: Mailbox, reader: FolderReader, mail: Heading, answered: bool) -> Entry | None:
    if mail.size > limits.FILE_BYTES:
        fault = f"of {mail.received:%Y-%m-%d %H:%M} is larger than {limits.FILE_BYTES // limits.MB} MB."
        return _refusal(mailbox, mail.uid, "too_large", f"{fault} Read it in your mail program.")
    content = reader.content(mail)
    if content is None or is_our_own(content):
        return None
    facts = {"mailbox": mailbox.url, "uidvalidity": reader.uidvalidity, "uid": mail.uid, "answered": answered}
    return mail_entry(content, f"{mailbox.folder}:{mail.uid}", mailbox.origin, 0, facts)


def _refusal(mailbox: Mailbox, uid: int, kind: str, fault: str) -> Entry:
    source = f"{mailbox.folder}:{uid}"
    return Entry(source, mailbox.origin, error=ItemError(kind, f"The mail {source} {fault}"))
