"""Runs the mailbox actions that a result calls for, in order: send, draft, flag, move."""

from collections.abc import Callable
from typing import Any, TypeVar

from imapclient import IMAPClient

from queueloop.builtin.triage.actions import compose, drafts, imap_ops, sending
from queueloop.builtin.triage.actions.context import LEAVE_IT, TRY_AGAIN, ActionContext
from queueloop.builtin.triage.actions.state import Action
from queueloop.builtin.triage.options import match_name
from queueloop.core.job_api import Item, Outcome, Question
from queueloop.core.verdict import ACT_FAILED
from queueloop.mailbox.connection import ImapConnection, ServerRefused

Wanted = TypeVar("Wanted")
T = TypeVar("T")

_READ_TIMEOUT = 20
_FAILED: dict[Action, str] = {
    "send": "The reply was not sent.",
    "draft": "The draft could not be saved or removed.",
    "flag": "The flag could not be changed.",
    "move": "The mail could not be moved.",
}


def run_actions(outcome: Outcome, item: Item) -> dict[str, Any] | tuple[dict[str, Any], Question]:
    context = ActionContext(item)
    with ImapConnection(context.mailbox, read_timeout=_READ_TIMEOUT) as connection:
        actions = _MailActions(context, outcome, connection)
        actions.run()
    result = actions.result | {"actions": [line.model_dump() for line in context.state.record.log]}
    return (result, actions.question) if actions.question else result


class _MailActions:
    """An action that is switched off leaves its earlier work in place; only `undo` takes that back."""

    def __init__(self, context: ActionContext, outcome: Outcome, connection: ImapConnection) -> None:
        self._context = context
        self._outcome = outcome
        self._connection = connection
        self.result = dict(outcome.result)
        self.question: Question | None = None

    def run(self) -> None:
        context, options, undo = self._context, self._context.options, self._outcome.undo
        has_replied, record = context.state.record.has_replied, context.state.record
        # Move last: if an earlier action fails, the mail goes to review and should stay in its folder.
        text = self._reply_text() if options.send and self._template() else None
        if (text or has_replied) and (why_withheld := self._attempt("send", sending.send, text)):
            self.result |= {"decision": "escalate", "reason": f"The reply was not sent. {why_withheld}"}
        text = self._reply_text() if options.drafts else None
        if (options.drafts or undo) and (text is not None or has_replied) and not self._was_sent():
            self._attempt("draft", drafts.sync_draft, text)
        if (options.flag or undo) and ((is_due := self._flag_is_due()) or record.flag):
            self._attempt("flag", imap_ops.flag, is_due)
        folder = self._folder()
        if (options.move or options.move_spam or undo) and (folder or record.moved_to or record.moving_to):
            self._attempt("move", imap_ops.move, folder)

    def _attempt(
        self, action: Action, step: Callable[[IMAPClient, ActionContext, Wanted], T], wanted: Wanted
    ) -> T | None:
        try:
            return self._connection.run(lambda client: step(client, self._context, wanted))
        except ServerRefused as refused:
            is_unknown = isinstance(refused, sending.DeliveryUnknown)
            text = str(refused) if is_unknown else f"{_FAILED[action]} {refused}"
            self._context.state.log(action, "failed", text)
            if not (self.question or self._context.is_left_to_user):
                choices = [LEAVE_IT] if is_unknown else [TRY_AGAIN, LEAVE_IT]
                self.question = Question(text, choices, key=ACT_FAILED)
            if action == "send":
                self.result |= {"decision": "escalate", "reason": text}
            return None

    @property
    def _is_final(self) -> bool:
        return self._outcome.completed and not self._outcome.undo and not self.question

    def _template(self) -> str | None:
        result, templates = self._outcome.result, self._context.options.templates
        name = match_name(result.get("template"), templates) if result.get("decision") == "reply" else None
        return templates[name].text if name else None

    def _reply_text(self) -> str | None:
        if not self._is_final or self.result.get("spam") or not self.result.get("needs_reply"):
            return None
        return compose.render_template(self._template() or self._context.options.greeting, self._context.mail)

    def _was_sent(self) -> bool:
        reply = self._context.own_reply("send")
        return reply is not None and reply.state != "void"

    def _flag_is_due(self) -> bool:
        result = self.result
        holds = {
            "high": result.get("priority") == "high" and not result.get("spam"),
            "needs_reply": result.get("needs_reply") and not result.get("spam"),
            "escalate": result.get("decision") == "escalate",
            "review": not self._is_final,
        }
        return not self._outcome.undo and any(holds[reason] for reason in self._context.options.flag)

    def _folder(self) -> str | None:
        options = self._context.options
        if not self._is_final:
            return None
        if self.result.get("spam"):
            return options.move_spam
        category = match_name(self.result.get("category"), options.move)
        return options.move[category] if category else None
