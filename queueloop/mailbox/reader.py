"""Reading one IMAP folder, despite dropped connections and mails that the server cannot return."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from imapclient import IMAPClient

from queueloop.errors import BatchStop, UsageError
from queueloop.mailbox.address import Mailbox
from queueloop.mailbox.connection import RETRY_IN_SECONDS, ImapConnection, ServerRefused
from queueloop.mailbox.threads import (
    UIDS_PER_COMMAND,
    MailMetadata,
    UserReplies,
    fetch_content,
    fetch_metadata,
)

T = TypeVar("T")


class Unfetchable(Exception):
    """The server works, but not for this mail."""


class FolderReader:
    def __init__(self, mailbox: Mailbox, connection: ImapConnection) -> None:
        self._mailbox = mailbox
        self._connection = connection
        self._selected_on: IMAPClient | None = None
        try:
            self.uidvalidity = connection.run(self._select)
        except ServerRefused as refused:
            names = [name for _, _, name in connection.run(IMAPClient.list_folders)]
            if mailbox.folder == "INBOX" or mailbox.folder in names:
                raise self._outage(refused) from refused
            raise UsageError(
                f"{mailbox.name} has no folder {mailbox.folder}. It has {', '.join(sorted(names)[:30])}."
            ) from refused

    def search(self, *criteria: object) -> list[int]:
        try:
            return self._run(lambda client: list(client.search(criteria)))
        except ServerRefused as refused:
            raise self._outage(refused) from refused

    def metadata(self, uids: Sequence[int]) -> tuple[list[MailMetadata], list[int]]:
        """The metadata, newest first, and the UIDs that failed. A failing page is bisected to find them."""
        found: list[MailMetadata] = []
        missed: list[int] = []
        pages = [uids[start : start + UIDS_PER_COMMAND] for start in range(0, len(uids), UIDS_PER_COMMAND)]
        while pages:
            page = pages.pop()
            try:
                found += self._page(page)
            except Unfetchable:
                if half := len(page) // 2:
                    pages += [page[:half], page[half:]]
                else:
                    missed += page
        return sorted(found, key=lambda mail: mail.arrival, reverse=True), missed

    def with_answered(self, mails: Sequence[MailMetadata]) -> list[tuple[MailMetadata, bool]]:
        if not mails:
            return []
        oldest = min(mail.received for mail in mails).date()
        replies = self._connection.run(lambda client: UserReplies(client, self._mailbox.folder, oldest))
        self._selected_on = None
        return [(mail, replies.has_answered(mail)) for mail in mails]

    def content(self, mail: MailMetadata) -> bytes | None:
        """None when the mail has left the folder."""
        content = self._fetch(lambda client: fetch_content(client, mail.uid))
        if content or not mail.size:
            return content or b""
        if self.search("UID", mail.uid):
            raise Unfetchable
        return None

    def _page(self, uids: Sequence[int]) -> list[MailMetadata]:
        return self._fetch(lambda client: list(fetch_metadata(client, uids)))

    def _fetch(self, work: Callable[[IMAPClient], T]) -> T:
        try:
            return self._run(work)
        except (ServerRefused, BatchStop) as error:
            self.search("UID", 1)  # a probe: it stops the batch if the whole server is failing
            raise Unfetchable from error

    def _run(self, work: Callable[[IMAPClient], T]) -> T:
        def in_folder(client: IMAPClient) -> T:
            if client is not self._selected_on and self._select(client) != self.uidvalidity:
                self._selected_on = None
                raise ServerRefused("It was recreated while it was read.")
            return work(client)

        return self._connection.run(in_folder)

    def _select(self, client: IMAPClient) -> int:
        self._selected_on = None
        uidvalidity: int = client.select_folder(self._mailbox.folder, readonly=True)[b"UIDVALIDITY"]
        self._selected_on = client
        return uidvalidity

    def _outage(self, refused: ServerRefused) -> BatchStop:
        return BatchStop("outage", f"Cannot read {self._mailbox.url}. {refused}", RETRY_IN_SECONDS)
