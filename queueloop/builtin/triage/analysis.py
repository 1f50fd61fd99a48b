"""The analysis of one mail, and the user's overrides for it. Each part is computed on first use."""

import contextlib
import datetime
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from queueloop.builtin.embeddings import similarities
from queueloop.builtin.triage import corrections, mail_text
from queueloop.builtin.triage.categories import CategoryRanking, rank_categories
from queueloop.builtin.triage.options import TriageOptions
from queueloop.builtin.triage.overrides import OverrideContext, Overrides, parse_overrides, values_from_rules
from queueloop.builtin.triage.request_detection import find_requests
from queueloop.builtin.triage.sender_type import classify_sender
from queueloop.builtin.triage.spam import SpamScore, score_spam
from queueloop.core.job_api import Item
from queueloop.core.mail import Mail
from queueloop.errors import ItemError
from queueloop.mailbox.address import parse_mailbox

_MIN_TEMPLATE_COSINE = 0.55  # a cosine
_TEMPLATE_MARGIN = 0.08


def mail_of(item: Item) -> Mail:
    if item.document is None or item.document.mail is None:
        raise ItemError("unsupported", "This is no mail. Give .eml or .msg files, an mbox or a mailbox.")
    return item.document.mail


class MailAnalysis:
    def __init__(self, item: Item) -> None:
        self.item = item
        self.mail = mail_of(item)
        self.options = TriageOptions.model_validate(item.options)
        login = [parse_mailbox(url).user.lower()] if (url := item.facts.get("mailbox")) else []
        self._me = [*self.options.me, *login]
        self.sender_type = classify_sender(self.mail, self._me)
        # In the sender's time zone, in which they said "tomorrow".
        self.sent = datetime.datetime.fromisoformat(self.mail.date).date() if self.mail.date else None
        self.context = OverrideContext(self.options, self.sent)

    @cached_property
    def answers(self) -> dict[str, str]:
        """The latest for each field, oldest first."""
        latest: dict[str, str] = {}
        for answer in self.item.answers:
            if (field := answer.question.field) and field in Overrides.model_fields:
                latest.pop(field, None)
                latest[field] = answer.text
        return latest

    @cached_property
    def answer_overrides(self) -> dict[str, Any]:
        return self._valid_overrides(self.answers)

    @cached_property
    def user_overrides(self) -> dict[str, Any]:
        """Answers outrank rules, which outrank earlier corrections. All of them outrank a model."""
        recalled = corrections.recall(self.mail, self._corrected, self.item)
        by_rule = parse_overrides(values_from_rules(self.mail, self.options.rules), self.context)
        return self._valid_overrides(recalled) | by_rule | self.answer_overrides

    @cached_property
    def spam_score(self) -> SpamScore:
        return score_spam(self.mail, self._corrected, self.item)

    @property
    def may_be_spam(self) -> bool:
        return "spam" not in self.user_overrides and self.spam_score.is_doubtful

    @cached_property
    def ranking(self) -> CategoryRanking:
        return rank_categories(
            self.mail, self.sender_type, self.options.categories, self._corrected, self.item
        )

    @cached_property
    def requests(self) -> list[str]:
        """What is asked of the user. On a list, that is only what is also addressed to them."""
        addressed = {address.lower() for address in (*self.mail.recipients, *self.mail.copied)}
        is_for_me = self.sender_type == "person" or (self.sender_type == "list" and addressed & set(self._me))
        return find_requests(self.mail) if is_for_me else []

    @cached_property
    def template(self) -> str | None:
        """The template that clearly fits, if one does."""
        asked = " ".join(self.requests)
        excerpt, subject = mail_text.excerpt(self.mail), mail_text.bare_subject(self.mail)
        texts = [excerpt, asked, f"{subject}. {asked}"] if asked else [excerpt]
        fits = []
        for name, template in self.options.templates.items():
            cosines = (similarities(text, [template.when, *template.examples], self.item) for text in texts)
            fits.append((max(max(some or [0]) for some in cosines), name))
        (best, name), (second, _), *_ = [*sorted(fits, reverse=True), (0, ""), (0, "")]
        return name if best >= _MIN_TEMPLATE_COSINE and best - second >= _TEMPLATE_MARGIN else None

    @cached_property
    def _corrected(self) -> list[corrections.Example]:
        return corrections.examples(self.item)

    def _valid_overrides(self, values: dict[str, Any]) -> dict[str, Any]:
        """Drops invalid values, such as a removed category or a mistyped answer, which a check asks about."""
        usable: dict[str, Any] = {}
        for field, value in values.items():
            with contextlib.suppress(ValidationError):
                usable |= parse_overrides({field: value}, self.context)
        return usable
