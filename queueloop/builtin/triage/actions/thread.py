"""The replies in a mail thread, across all batches. An item must claim a reply before writing it."""

from itertools import count
from typing import Literal

from pydantic import BaseModel

from queueloop.core.job_api import Memory
from queueloop.core.mail import Mail
from queueloop.runtime.blobs import digest_of

_IDS_KEPT = 20


class ThreadReply(BaseModel):
    number: int
    kind: Literal["draft", "send"]
    # `begun` may or may not have reached the server; `void` has left nothing there.
    state: Literal["begun", "sent", "done", "withdrawing", "void"] = "begun"
    owner: str
    identity: str  # of the mail that it answers
    arrival: tuple[float, int]  # and that mail's time and UID
    message_id: str
    text: str
    folder: str = ""  # of a draft
    fingerprint: str = ""
    refusal: str = ""  # of a send
    retries: int = 0  # how often the user had asked for another try by then


class MailThread:
    def __init__(self, memory: Memory, prefix: str, mail: Mail, identity: str) -> None:
        self._memory = memory
        self._prefix = prefix
        self.ids = self._ids_of(mail) or [identity]
        # Map every id to the thread, since some senders reference only the mail that they answer.
        keys = [f"{prefix}:id:{digest_of(known.encode())[:32]}" for known in self.ids]
        self._name = next(filter(None, map(memory.get, keys)), keys[0])
        for key in keys:
            memory.setdefault(key, self._name)
        self.replies: list[ThreadReply] = []
        for number in count():
            if (stored := memory.get(self._key(number))) is None:
                break
            self.replies.append(ThreadReply.model_validate(stored))

    @property
    def active_replies(self) -> list[ThreadReply]:
        return [reply for reply in self.replies if reply.state != "void"]

    def claim(self, reply: ThreadReply) -> bool:
        """False if another item claimed this reply number first."""
        stored = self._memory.setdefault(self._key(reply.number), reply.model_dump(mode="json"))
        held = ThreadReply.model_validate(stored)
        self.replies.append(held)
        return held.message_id == reply.message_id

    def update(self, reply: ThreadReply, **changes: object) -> ThreadReply:
        self.replies[reply.number] = changed = reply.model_copy(update=changes)
        self._memory.set(self._key(reply.number), changed.model_dump(mode="json"))
        return changed

    def _key(self, number: int) -> str:
        return f"{self._name}:turn:{number}"

    def _ids_of(self, mail: Mail) -> list[str]:
        own = [mail.message_id] if mail.message_id else []
        if own and not mail.references:
            # Unrelated mails that repeat a Message-ID are no thread.
            opening = digest_of(repr((mail.message_id, mail.sender, mail.subject)).encode())
            key = f"{self._prefix}:opening:{digest_of(own[0].encode())[:32]}"
            if self._memory.setdefault(key, opening) != opening:
                return [opening]
        return list(dict.fromkeys([*mail.references[:1], *mail.references[-_IDS_KEPT:], *own]))
