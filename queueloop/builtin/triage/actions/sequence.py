"""From a result to what the mailbox should hold, and the order in which it gets there."""

from collections.abc import Callable
from typing import Any, TypeVar

from imapclient import IMAPClient

from queueloop.builtin.triage.actions import compose, drafts, placing, sending
from queueloop.builtin.triage.actions.case import LEAVE_IT, TRY_AGAIN, Case
from queueloop.builtin.triage.actions.ledger import Action
from queueloop.builtin.triage.options import named
from queueloop.core.job_api import Item, Outcome, Question
from queueloop.core.verdict import ACT_FAILED
from queueloop.mailbox.connection import ImapConnection, Refused

Wish = TypeVar("Wish")
Told = TypeVar("Told")

_REPLY_SECONDS = 20
_FAILED: dict[Action, str] = {
    "send": "The reply was not sent.",
    "draft": "The draft could not be saved or removed.",
    "flag": "The flag could not be changed.",
    "move": "The mail could not be moved.",
}


def carry_out(outcome: Outcome, item: Item) -> dict[str, Any] | tuple[dict[str, Any], Question]:
    case = Case(item)
    with ImapConnection(case.mailbox, reply_seconds=_REPLY_SECONDS) as connection:
        sequence = _Sequence(case, outcome, connection)
        sequence.run()
    result = sequence.result | {"actions": [line.model_dump() for line in case.ledger.record.log]}
    return (result, sequence.question) if sequence.question else result


class _Sequence:
    """An action that is switched off leaves its earlier work in place; only `undo` takes that back."""

    def __init__(self, case: Case, outcome: Outcome, connection: ImapConnection) -> None:
        self._case = case
        self._outcome = outcome
        self._connection = connection
        self.result = dict(outcome.result)
        self.question: Question | None = None

    def run(self) -> None:
        case, options, undo = self._case, self._case.options, self._outcome.undo
        has_replied, record = case.ledger.record.has_replied, case.ledger.record
        # The move is last, since a failure before it sends the mail to review, where it stays put.
        text = self._reply_text() if options.send and self._template() else None
        if (text or has_replied) and (withheld := self._attempt("send", sending.send, text)):
            self.result |= {"decision": "escalate", "reason": f"The reply was not sent. {withheld.reason}"}
        text = self._reply_text() if options.drafts else None
        if (options.drafts or undo) and (text is not None or has_replied) and not self._was_sent():
            self._attempt("draft", drafts.draft, text)
        if (options.flag or undo) and ((is_due := self._flag_is_due()) or record.flag):
            self._attempt("flag", placing.flag, is_due)
        folder = self._folder()
        if (options.move or options.move_spam or undo) and (folder or record.moved_to or record.moving_to):
            self._attempt("move", placing.move, folder)

    def _attempt(
        self, action: Action, step: Callable[[IMAPClient, Case, Wish], Told], wish: Wish
    ) -> Told | None:
        try:
            return self._connection.run(lambda client: step(client, self._case, wish))
        except Refused as refused:
            is_in_doubt = isinstance(refused, sending.InDoubt)
            text = str(refused) if is_in_doubt else f"{_FAILED[action]} {refused}"
            self._case.ledger.log(action, "failed", text)
            if not (self.question or self._case.is_left_to_user):
                self.question = Question(
                    text, [LEAVE_IT] if is_in_doubt else [TRY_AGAIN, LEAVE_IT], key=ACT_FAILED
                )
            if action == "send":
                self.result |= {"decision": "escalate", "reason": text}
            return None

    @property
    def _is_settled(self) -> bool:
        return self._outcome.completed and not self._outcome.undo and not self.question

    def _template(self) -> str | None:
        result, templates = self._outcome.result, self._case.options.templates
        name = named(result.get("template"), templates) if result.get("decision") == "reply" else None
        return templates[name].text if name else None

    def _reply_text(self) -> str | None:
        if not self._is_settled or self.result.get("spam") or not self.result.get("needs_reply"):
            return None
        return compose.wording(self._template() or self._case.options.greeting, self._case.mail)

    def _was_sent(self) -> bool:
        turn = self._case.own_turn("send")
        return turn is not None and turn.state != "void"

    def _flag_is_due(self) -> bool:
        result = self.result
        holds = {
            "high": result.get("priority") == "high" and not result.get("spam"),
            "needs_reply": result.get("needs_reply") and not result.get("spam"),
            "escalate": result.get("decision") == "escalate",
            "review": not self._is_settled,
        }
        return not self._outcome.undo and any(holds[reason] for reason in self._case.options.flag)

    def _folder(self) -> str | None:
        options = self._case.options
        if not self._is_settled:
            return None
        if self.result.get("spam"):
            return options.move_spam
        category = named(self.result.get("category"), options.move)
        return options.move[category] if category else None
