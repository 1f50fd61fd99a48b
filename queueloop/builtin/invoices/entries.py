"""A document as the books compare it with others: its values, the keys that find its kin, and decisions."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Literal

from queueloop.builtin.invoices.company_names import name_key, names_related
from queueloop.builtin.invoices.field_parsers import NO, YES
from queueloop.builtin.invoices.lexicon import fold
from queueloop.builtin.invoices.schema import Invoice, Original
from queueloop.core.job_api import Answer

# The keys of the questions. Those about another document go on with a colon and its name.
COPY_OF, REPLACES, RECEIPT_OF = "copy_of", "replaces", "receipt_of"
ANY_REPEAT = "duplicate_of"  # stored by an earlier release, which asked one question for the first two

REPLACES_IT, DUPLICATE, BOTH_COUNT = "replaces it", "duplicate", "both count"
NOT_A_DUPLICATE, ITS_RECEIPT = "not a duplicate", "its receipt"
_SHORT_NUMBER = 6  # tills restart shorter numbers every day, so they identify no receipt

Choice = Literal["same", "replaces", "both", "unclear"]
_CHOICES: dict[str, Choice] = {
    **dict.fromkeys(map(fold, (DUPLICATE, ITS_RECEIPT, "receipt", "same")), "same"),
    **dict.fromkeys(map(fold, (REPLACES_IT, "replaces", "replace")), "replaces"),
    **dict.fromkeys(
        map(fold, (BOTH_COUNT, NOT_A_DUPLICATE, "not duplicate", "both", "none", "null")), "both"
    ),
}


@dataclass(frozen=True)
class Decision:
    about: str  # one of the questions' keys
    other: str  # the name of the document that was asked about, if the key has it
    choice: Choice


def decisions_in(answers: Iterable[Answer]) -> tuple[Decision, ...]:
    """The latest first."""
    found = []
    for answer in answers:
        about, _, other = (answer.question.key or "").partition(":")
        if about in (COPY_OF, REPLACES, RECEIPT_OF, ANY_REPEAT):
            text = fold(answer.text)
            # Yes or no does not choose among the three ways in which a document may repeat another.
            is_plain = about != REPLACES and text in YES | NO
            choice = ("same" if text in YES else "both") if is_plain else _CHOICES.get(text, "unclear")
            found.append(Decision(about, other, choice))
    return tuple(reversed(found))


def are_two_firms(company: str, other: str) -> bool:
    """Of two batches' `company` options. A batch that has none may be anyone's."""
    return bool(company and other) and company != other and not names_related(company, other)


@dataclass(frozen=True, eq=False)
class Entry:
    item: Original
    digest: str  # of its file
    values: Invoice
    decisions: tuple[Decision, ...] = ()
    company: str = ""  # the option of its batch

    @cached_property
    def name(self) -> str:
        return self.item.name

    @cached_property
    def number(self) -> str:
        return fold(self.values.invoice_number or "")

    @cached_property
    def replaces(self) -> str:
        return fold(self.values.replaces or "")

    @cached_property
    def refers_to(self) -> list[str]:
        return [number for number in map(fold, self.values.refers_to) if number]

    @cached_property
    def vendor(self) -> str:
        return name_key(self.values.vendor or "")

    @property
    def total(self) -> Decimal:
        return self.values.total or Decimal(0)

    @property
    def is_receipt(self) -> bool:
        return self.values.document_type == "receipt"

    @property
    def is_credit(self) -> bool:
        return self.values.document_type == "credit_note"

    @property
    def has_unique_number(self) -> bool:
        return len(self.number) >= (_SHORT_NUMBER if self.is_receipt else 1)

    @property
    def number_key(self) -> str | None:
        side = "credit" if self.is_credit else "debit"
        return f"{side}|{self.vendor}|{self.number}" if self.vendor and self.has_unique_number else None

    @property
    def sale_key(self) -> str | None:
        """Catches a vendor's name that is spelled differently in two files, and receipts with no number."""
        values = self.values
        if values.issue_date is None or values.total is None:
            return None
        return f"{values.issue_date}|{values.total:.3f}|{self.number or values.time or self.vendor}"

    def decision(self, *about: str) -> Decision | None:
        return next((decision for decision in self.decisions if decision.about in about), None)

    def has_vendor_of(self, other: "Entry") -> bool:
        """And is in the same firm's books."""
        if are_two_firms(self.company, other.company):
            return False
        own, theirs = self.values, other.values
        if (self.vendor and self.vendor == other.vendor) or (
            own.supplier and own.supplier == theirs.supplier
        ):
            return True
        if own.vendor_tax_id and fold(own.vendor_tax_id) == fold(theirs.vendor_tax_id or ""):
            return True
        return bool(self.vendor and other.vendor) and names_related(own.vendor or "", theirs.vendor or "")

    def has_currency_of(self, other: "Entry") -> bool:
        return len({self.values.currency, other.values.currency} - {None}) < 2

    def days_after(self, other: "Entry") -> int | None:
        own, theirs = self.values.issue_date, other.values.issue_date
        return (own - theirs).days if own and theirs else None

    def describe(self, beside: "Entry") -> str:
        """Its file, as the user finds it from `beside`."""
        batch = "" if self.item.batch == beside.item.batch else f" in batch {self.item.batch}"
        earlier = "the earlier " if not batch and self.item.source == beside.item.source else ""
        return f"{earlier}{self.item.source}{batch}"
