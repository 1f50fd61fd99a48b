"""An IMAP mailbox as a read-only source: the mail that is new since its bookmark, newest first."""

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
from queueloop.mailbox.signature import has_our_signature
from queueloop.mailbox.threads import MailMetadata

_FIRST_WINDOW = datetime.timedelta(days=7)
_FORMAT = 1


@dataclass(frozen=True)
class _SyncState:
    """All mail from `since` on with a UID up to `uid` has been read, except the UIDs in `missed`."""

    since: datetime.date
    uidvalidity: int = 0
    uid: int = 0
    missed: Sequence[int] = ()

    @classmethod
    def from_bookmark(cls, value: dict[str, Any]) -> Self:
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
        state = _SyncState.from_bookmark(bookmark)
    else:
        state = _SyncState(since or datetime.date.today() - _FIRST_WINDOW)
        # Save the start date now. If this first run is interrupted, the next would compute a later one.
        yield state.bookmark(mailbox)
    # After a finished scan the start date may only move back, or mail that came between runs is skipped.
    since = min(since or state.since, state.since) if state.uidvalidity else since or state.since
    with ImapConnection(mailbox) as connection:
        reader = FolderReader(mailbox, connection)
        if reader.uidvalidity != state.uidvalidity:
            state = _SyncState(since, reader.uidvalidity)
        uids = _new_uids(reader, state, since)
        mails, missed = reader.metadata(uids)
        for mail, answered in reader.with_answered(mails):
            try:
                if entry := _entry(mailbox, reader, mail, answered):
                    yield entry
            except Unfetchable:
                missed.append(mail.uid)
    for uid in missed:
        yield _error_entry(
            mailbox, uid, "unreadable", "was not handed over by the server. Each run asks again."
        )
    yield _SyncState(since, state.uidvalidity, max([state.uid, *uids]), missed).bookmark(mailbox)


def _new_uids(reader: FolderReader, state: _SyncState, since: datetime.date) -> list[int]:
    # `n:*` also matches the last mail when that is below n.
    uids = {uid for uid in reader.search("UID", f"{state.uid + 1}:*", "SINCE", since) if uid > state.uid}
    if since < state.since:
        uids.update(reader.search("SINCE", since, "BEFORE", state.since))
    return sorted(uids.union(state.missed))


def _entry(mailbox: Mailbox, reader: FolderReader, mail: MailMetadata, answered: bool) -> Entry | None:
    if mail.size > limits.FILE_BYTES:
        problem = f"of {mail.received:%Y-%m-%d %H:%M} is larger than {limits.FILE_BYTES // limits.MB} MB."
        return _error_entry(mailbox, mail.uid, "too_large", f"{problem} Read it in your mail program.")
    content = reader.content(mail)
    if content is None or has_our_signature(content):
        return None
    facts = {"mailbox": mailbox.url, "uidvalidity": reader.uidvalidity, "uid": mail.uid, "answered": answered}
    return mail_entry(content, f"{mailbox.folder}:{mail.uid}", mailbox.origin, 0, facts)


def _error_entry(mailbox: Mailbox, uid: int, kind: str, problem: str) -> Entry:
    source = f"{mailbox.folder}:{uid}"
    return Entry(source, mailbox.origin, error=ItemError(kind, f"The mail {source} {problem}"))
