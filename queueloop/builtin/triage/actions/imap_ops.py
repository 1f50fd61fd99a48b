"""IMAP operations on one mail: find, move, remove and flag."""

import re
from collections.abc import Iterator

from imapclient import DELETED, FLAGGED, IMAPClient

from queueloop.builtin.triage.actions.context import ActionContext
from queueloop.mailbox.connection import ServerRefused
from queueloop.mailbox.folders import ensure_folder, find_folder
from queueloop.mailbox.threads import MailMetadata, fetch_content, fetch_metadata

GONE = "The mail is no longer where it was."
_QUOTABLE = re.compile(r"[!#-\[\]-~]{3,900}")
_MAX_SEARCH_HITS = 50


def find(
    client: IMAPClient, context: ActionContext, folder: str, *, writable: bool = False
) -> MailMetadata | None:
    """Selects the folder. Compares content, since UIDs and Message-IDs can be reused."""
    if not find_folder(client, folder):
        return None
    uidvalidity = client.select_folder(folder, readonly=not writable)[b"UIDVALIDITY"]
    for uid in _candidates(client, context, folder, uidvalidity):
        if (content := fetch_content(client, uid)) and context.identity_of(content) == context.identity:
            return next(fetch_metadata(client, [uid]), None)
    return None


def _candidates(client: IMAPClient, context: ActionContext, folder: str, uidvalidity: int) -> Iterator[int]:
    facts, size = context.item.facts, len(context.content)
    if (folder, uidvalidity) == (context.mailbox.folder, facts["uidvalidity"]):
        yield facts["uid"]
    searches = [f"LARGER {max(size - 1, 0)} SMALLER {size + 1}"]
    if _QUOTABLE.fullmatch(context.mail.message_id or ""):
        searches.insert(0, f'HEADER Message-ID "{context.mail.message_id}"')
    for search in searches:
        yield from sorted(client.search(search), reverse=True)[:_MAX_SEARCH_HITS]


def locate(client: IMAPClient, context: ActionContext, *, writable: bool = False) -> MailMetadata | None:
    """Looks where this item moved it, then in its original folder. None if the user moved or deleted it."""
    record = context.state.record
    for folder in dict.fromkeys(filter(None, (record.moving_to, record.moved_to, context.mailbox.folder))):
        if (found := find(client, context, folder, writable=writable)) and not found.is_deleted:
            return found
    return None


def move(client: IMAPClient, context: ActionContext, wanted: str | None) -> None:
    """With None for `wanted`, moves the mail back to its original folder."""
    if unfinished := context.state.record.moving_to:
        if find(client, context, unfinished):
            _move_to(client, context, unfinished, has_arrived=True)
        else:
            context.state.update(moving_to=None)
    target = ensure_folder(client, wanted) if wanted else context.mailbox.folder
    if target != (context.state.record.moved_to or context.mailbox.folder):
        _move_to(client, context, target, has_arrived=False)


def _move_to(client: IMAPClient, context: ActionContext, target: str, *, has_arrived: bool) -> None:
    state, home = context.state, context.mailbox.folder
    source = state.record.moved_to or home
    mail = find(client, context, source, writable=True)
    if not has_arrived and (mail is None or mail.is_deleted):
        state.log("move", "skipped", GONE)
        return
    if mail:
        if not (client.has_capability("MOVE") or client.has_capability("UIDPLUS")):
            raise ServerRefused(
                "The server has neither MOVE nor UIDPLUS, so a move could expunge other mail."
            )
        state.update(moving_to=target)
        if client.has_capability("MOVE"):
            client.move([mail.uid], target)
        else:
            _copy_and_remove(client, context, mail.uid, source, target, is_copied=has_arrived)
        if client.search(["UID", mail.uid]) or not find(client, context, target):
            raise ServerRefused(f"The server agreed, but the mail has not moved to {target}.")
    if target == home:
        state.log("move", "undone", f"Moved back to {home}.", moved_to=None, moving_to=None)
    else:
        state.log("move", "done", f"Moved to {target}.", moved_to=target, moving_to=None)


def _copy_and_remove(
    client: IMAPClient, context: ActionContext, uid: int, source: str, target: str, *, is_copied: bool
) -> None:
    if not is_copied:
        client.copy([uid], target)
    if not find(client, context, target):
        raise ServerRefused(f"The server agreed, but {target} has no copy of the mail.")
    if mail := find(client, context, source, writable=True):
        remove(client, mail.uid)


def remove(client: IMAPClient, uid: int) -> None:
    """Expunges by UID only: a plain EXPUNGE would also remove other mail that is marked as deleted."""
    client.add_flags([uid], [DELETED], silent=True)
    if client.has_capability("UIDPLUS"):
        client.uid_expunge([uid])


def flag(client: IMAPClient, context: ActionContext, wanted: bool) -> None:
    state, flag_state = context.state, context.state.record.flag
    if flag_state == ("set" if wanted else None):
        return
    mail = locate(client, context, writable=True)
    if mail is None:
        state.log("flag", "skipped", GONE)
    elif wanted and flag_state is None and mail.has(FLAGGED):
        state.log("flag", "skipped", "It was flagged already.")
    else:
        state.update(flag="setting")
        (client.add_flags if wanted else client.remove_flags)([mail.uid], [FLAGGED], silent=True)
        if not any(now.has(FLAGGED) == wanted for now in fetch_metadata(client, [mail.uid])):
            raise ServerRefused("The server did not keep the change.")
        if wanted:
            state.log("flag", "done", "Flagged.", flag="set")
        else:
            state.log("flag", "undone", "Took the flag off.", flag=None)
