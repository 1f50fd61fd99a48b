"""Finding a mail on the server, moving it and flagging it."""

import re
from collections.abc import Iterator

from imapclient import DELETED, FLAGGED, IMAPClient

from queueloop.builtin.triage.actions.case import Case
from queueloop.mailbox.connection import Refused
from queueloop.mailbox.folders import existing_folder, provide_folder
from queueloop.mailbox.threads import Heading, content_of, headings

GONE = "The mail is no longer where it was."
_QUOTABLE = re.compile(r"[!#-\[\]-~]{3,900}")
_LOOKALIKES = 50


def find(client: IMAPClient, case: Case, folder: str, *, writable: bool = False) -> Heading | None:
    """Selects the folder. A UID counts only once its mail has proved to be this one."""
    if not existing_folder(client, folder):
        return None
    uidvalidity = client.select_folder(folder, readonly=not writable)[b"UIDVALIDITY"]
    for uid in _candidates(client, case, folder, uidvalidity):
        if (content := content_of(client, uid)) and case.identity_of(content) == case.identity:
            return next(headings(client, [uid]), None)
    return None


def _candidates(client: IMAPClient, case: Case, folder: str, uidvalidity: int) -> Iterator[int]:
    facts, size = case.item.facts, len(case.content)
    if (folder, uidvalidity) == (case.mailbox.folder, facts["uidvalidity"]):
        yield facts["uid"]
    searches = [f"LARGER {max(size - 1, 0)} SMALLER {size + 1}"]
    if _QUOTABLE.fullmatch(case.mail.message_id or ""):
        searches.insert(0, f'HEADER Message-ID "{case.mail.message_id}"')
    for search in searches:
        yield from sorted(client.search(search), reverse=True)[:_LOOKALIKES]


def locate(client: IMAPClient, case: Case, *, writable: bool = False) -> Heading | None:
    """Where this item left it, or back at home. Mail that the user has filed or deleted is theirs."""
    record = case.ledger.record
    for folder in dict.fromkeys(filter(None, (record.moving_to, record.moved_to, case.mailbox.folder))):
        if (found := find(client, case, folder, writable=writable)) and not found.is_deleted:
            return found
    return None


def move(client: IMAPClient, case: Case, wanted: str | None) -> None:
    """None is the folder that the mail came in."""
    if unfinished := case.ledger.record.moving_to:
        if find(client, case, unfinished):
            _carry(client, case, unfinished, has_arrived=True)
        else:
            case.ledger.update(moving_to=None)
    target = provide_folder(client, wanted) if wanted else case.mailbox.folder
    if target != (case.ledger.record.moved_to or case.mailbox.folder):
        _carry(client, case, target, has_arrived=False)


def _carry(client: IMAPClient, case: Case, target: str, *, has_arrived: bool) -> None:
    ledger, home = case.ledger, case.mailbox.folder
    source = ledger.record.moved_to or home
    mail = find(client, case, source, writable=True)
    if not has_arrived and (mail is None or mail.is_deleted):
        ledger.log("move", "skipped", GONE)
        return
    if mail:
        if not (client.has_capability("MOVE") or client.has_capability("UIDPLUS")):
            raise Refused("The server has neither MOVE nor UIDPLUS, so a move could expunge other mail.")
        ledger.update(moving_to=target)
        if client.has_capability("MOVE"):
            client.move([mail.uid], target)
        else:
            _copy_and_remove(client, case, mail.uid, source, target, is_copied=has_arrived)
        if client.search(["UID", mail.uid]) or not find(client, case, target):
            raise Refused(f"The server agreed, but the mail has not moved to {target}.")
    if target == home:
        ledger.log("move", "undone", f"Moved back to {home}.", moved_to=None, moving_to=None)
    else:
        ledger.log("move", "done", f"Moved to {target}.", moved_to=target, moving_to=None)


def _copy_and_remove(
    client: IMAPClient, case: Case, uid: int, source: str, target: str, *, is_copied: bool
) -> None:
    if not is_copied:
        client.copy([uid], target)
    if not find(client, case, target):
        raise Refused(f"The server agreed, but {target} has no copy of the mail.")
    if mail := find(client, case, source, writable=True):
        remove(client, mail.uid)


def remove(client: IMAPClient, uid: int) -> None:
    """A bare EXPUNGE would also take what the user has marked as deleted."""
    client.add_flags([uid], [DELETED], silent=True)
    if client.has_capability("UIDPLUS"):
        client.uid_expunge([uid])


def flag(client: IMAPClient, case: Case, wanted: bool) -> None:
    ledger, state = case.ledger, case.ledger.record.flag
    if state == ("set" if wanted else None):
        return
    mail = locate(client, case, writable=True)
    if mail is None:
        ledger.log("flag", "skipped", GONE)
    elif wanted and state is None and mail.has(FLAGGED):
        ledger.log("flag", "skipped", "It was flagged already.")
    else:
        ledger.update(flag="setting")
        (client.add_flags if wanted else client.remove_flags)([mail.uid], [FLAGGED], silent=True)
        if not any(now.has(FLAGGED) == wanted for now in headings(client, [mail.uid])):
            raise Refused("The server did not keep the change.")
        if wanted:
            ledger.log("flag", "done", "Flagged.", flag="set")
        else:
            ledger.log("flag", "undone", "Took the flag off.", flag=None)
