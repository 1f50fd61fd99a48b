"""The context that all actions on one mail share: its mailbox, options, stored state and thread."""

from email.utils import make_msgid
from functools import cached_property
from typing import Literal

from queueloop.builtin.triage.actions.state import ActionState
from queueloop.builtin.triage.actions.thread import MailThread, ThreadReply
from queueloop.builtin.triage.options import TriageOptions
from queueloop.core.job_api import Item
from queueloop.core.verdict import ACT_FAILED
from queueloop.ingest.sources.mails import mail_entry
from queueloop.mailbox import smtp
from queueloop.mailbox.address import is_plain_address, parse_mailbox
from queueloop.mailbox.threads import MailMetadata

TRY_AGAIN, LEAVE_IT = "try again", "leave it"
_FORMAT = 1


class ActionContext:
    def __init__(self, item: Item) -> None:
        assert item.document and item.document.mail
        self.item = item
        self.mail = item.document.mail
        self.options = TriageOptions.model_validate(item.options)
        self.mailbox = parse_mailbox(item.facts["mailbox"])
        self.prefix = f"actions-{_FORMAT}:{self.mailbox.user.lower()}@{self.mailbox.host}"
        self.owner = f"{item.batch}/{item.id}"
        self.state = ActionState(item.memory, f"{self.prefix}:item:{self.owner}")

    @cached_property
    def content(self) -> bytes:
        assert self.item.services
        return self.item.services.content()

    @cached_property
    def identity(self) -> str:
        return self.identity_of(self.content)

    def identity_of(self, content: bytes) -> str:
        return str(mail_entry(content, "", self.mailbox.origin).identity)

    @cached_property
    def thread(self) -> MailThread:
        return MailThread(self.item.memory, self.prefix, self.mail, self.identity)

    @property
    def own_addresses(self) -> list[str]:
        """The first is the one that replies come from."""
        login = self.mailbox.user if "@" in self.mailbox.user else None
        known = (self.options.from_address, login, *self.options.me, self.mailbox.address)
        return [address for address in known if address and is_plain_address(address)]

    @cached_property
    def sends_from(self) -> str:
        return self.options.from_address or smtp.own_address()

    @property
    def retries(self) -> int:
        return sum(said.question.key == ACT_FAILED and said.text == TRY_AGAIN for said in self.item.answers)

    @property
    def is_left_to_user(self) -> bool:
        return self.item.answer(ACT_FAILED) not in (None, TRY_AGAIN)

    def own_reply(self, kind: Literal["draft", "send"]) -> ThreadReply | None:
        replies = reversed(self.thread.replies if self.state.record.has_replied else [])
        return next((reply for reply in replies if reply.owner == self.owner and reply.kind == kind), None)

    def new_reply(self, kind: Literal["draft", "send"], metadata: MailMetadata, text: str) -> ThreadReply:
        self.state.update(has_replied=True)
        domain = next(iter(self.own_addresses), "queueloop.invalid").rpartition("@")[2]
        return ThreadReply(
            number=len(self.thread.replies),
            kind=kind,
            owner=self.owner,
            identity=self.identity,
            arrival=metadata.arrival,
            message_id=make_msgid(domain=domain),
            text=text,
            retries=self.retries,
        )
