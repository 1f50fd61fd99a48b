"""The change log (audit log): who changed what, from the command line or the dashboard."""

import getpass
import socket
from dataclasses import dataclass

from queueloop.errors import UsageError
from queueloop.tracker.change_log import ChangeLog
from queueloop.tracker.scripts import storable
from queueloop.tracker.session import Session

MAX_LISTED = 5000
_MAX_LENGTH = 300  # characters of a name or a detail


@dataclass(frozen=True)
class Change:
    time: float
    who: str
    batch: str
    action: str  # a command's name, or ceilings, files or items
    detail: str
    item: str | None


def log_change(session: Session, batch: str, action: str, detail: str = "", item: str | None = None) -> None:
    """`detail` must hold no text of a document or an answer, since the log outlives the batch."""
    who, detail = (storable(text[:_MAX_LENGTH]) for text in (session.actor or _current_user(), detail))
    ChangeLog(session.connection).add(batch, {"who": who, "action": action, "detail": detail, "item": item})


def changes(session: Session, batch: str | None = None, limit: int = 100) -> list[Change]:
    """The latest first."""
    if not 1 <= limit <= MAX_LISTED:
        raise UsageError(f"limit: give a number from 1 to {MAX_LISTED:,}.")
    return [Change(**entry) for entry in ChangeLog(session.connection).latest(batch, limit)]


def _current_user() -> str:
    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        user = "someone"
    return f"{user} on {socket.gethostname()}"
