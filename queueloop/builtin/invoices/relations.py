"""Which documents count: a pure function of the readings and of the user's decisions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from queueloop.builtin.invoices import relation_questions as ask
from queueloop.builtin.invoices.entries import (
    ANY_REPEAT,
    COPY_OF,
    RECEIPT_OF,
    REPLACES,
    Decision,
    Entry,
    are_two_firms,
)
from queueloop.builtin.invoices.entry_index import EntryIndex
from queueloop.builtin.invoices.schema import BOOKED_TYPES, LeftOutAs
from queueloop.core.job_api import Question


@dataclass(frozen=True)
class Link:
    """An entry does not count, as another one stands for it. With a question, that is still in doubt."""

    to: Entry
    kind: LeftOutAs
    question: Question | None = None


@dataclass
class Relations:
    links: dict[Entry, Link] = field(default_factory=dict)

    def head(self, entry: Entry) -> Entry:
        """The entry that counts in this one's place, or itself."""
        while link := self.links.get(entry):
            entry = link.to
        return entry

    def original(self, entry: Entry) -> Entry:
        while (link := self.links.get(entry)) and link.kind == "duplicate":
            entry = link.to
        return entry

    def add(self, entry: Entry, link: Link) -> None:
        if entry not in self.links and self.head(link.to) is not entry:  # a cycle would leave both out
            self.links[entry] = link


def relate(entries: Sequence[Entry]) -> Relations:
    """`entries` are the live readings in the order of their arrival. A doubt is the later one's to ask."""
    bookable = [entry for entry in entries if entry.values.document_type in BOOKED_TYPES]
    relations = Relations()
    _link_copies(bookable, relations)
    originals = [entry for entry in bookable if entry not in relations.links]
    index = EntryIndex(originals)
    for entry in originals:
        _link_replaced(entry, index, relations)
    for entry in originals:
        if entry not in relations.links:
            _link_doubted_version(entry, index, relations)
    _link_receipts([entry for entry in originals if entry.is_receipt], index, relations)
    return relations


def _link_copies(entries: Iterable[Entry], relations: Relations) -> None:
    earlier: defaultdict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in entries:
        keys = list(_copy_keys(entry))
        found = (other for key in keys for other in earlier[key] if _is_copy(entry, other, key[0]))
        if other := next(found, None):
            other, decision = relations.original(other), entry.decision(COPY_OF, ANY_REPEAT)
            _follow(decision, entry, Link(other, "duplicate", ask.about_copy(entry, other)), relations)
        for key in keys:
            earlier[key].append(entry)


def _copy_keys(entry: Entry) -> Iterator[tuple[str, str]]:
    values = entry.values
    # An earlier release kept no time of day, so its receipts are told apart by what it decided itself.
    is_told_apart = entry.number or values.as_read
    keys = [
        ("file", entry.digest),
        ("as read", values.as_read),
        ("sale", entry.sale_key if is_told_apart or values.duplicate_of else None),
        ("number", entry.number_key),
    ]
    if not is_told_apart:
        original = values.duplicate_of or entry.item
        keys.append(("file", original.name))
    return ((kind, key) for kind, key in keys if key)


def _is_copy(entry: Entry, other: Entry, key: str) -> bool:
    if key in ("file", "as read"):
        return key == "file" or not are_two_firms(entry.company, other.company)
    is_alike = entry.values.total == other.values.total and not entry.days_after(other)
    is_same_issue = entry.replaces == other.replaces and entry.is_receipt == other.is_receipt
    return is_alike and is_same_issue and entry.has_currency_of(other) and entry.has_vendor_of(other)


def _follow(decision: Decision | None, entry: Entry, doubt: Link, relations: Relations) -> None:
    """Links the two as the user has decided, or else with the question."""
    assert doubt.question
    match decision.choice if decision else None:
        case "same":
            relations.add(entry, Link(doubt.to, doubt.kind))
        case "replaces":
            relations.add(relations.head(doubt.to), Link(entry, "replaced"))
        case "unclear":
            relations.add(entry, Link(doubt.to, doubt.kind, ask.again(doubt.question)))
        case None:
            relations.add(entry, doubt)


def _link_replaced(entry: Entry, index: EntryIndex, relations: Relations) -> None:
    """Where the document itself says what it replaces."""
    for other in index.numbered(entry.replaces, entry):
        is_later_issue = other.replaces != other.number or (entry.days_after(other) or 0) > 0
        is_meant = entry.replaces != entry.number or is_later_issue
        if is_meant and other.is_credit == entry.is_credit and not index.is_credited(other):
            relations.add(other, Link(entry, "replaced"))


def _link_doubted_version(entry: Entry, index: EntryIndex, relations: Relations) -> None:
    decision = entry.decision(REPLACES, ANY_REPEAT)
    if not decision and (about_copy := entry.decision(COPY_OF)) and about_copy.choice == "both":
        return
    decided = index.named(decision.other) if decision else None
    others = (other for other in index.possible_versions(entry) if relations.head(other) is not entry)
    if not (other := decided or next(others, None)) or index.is_credited(other):
        return
    # The document that was asked about is gone. The answer holds for its copy, and for no other.
    if decision and not decided and decision.choice != "both" and not index.is_same_number(entry, other):
        decision = None
    other = relations.head(other)
    _follow(decision, entry, Link(other, "duplicate", ask.about_version(entry, other)), relations)


def _link_receipts(receipts: Sequence[Entry], index: EntryIndex, relations: Relations) -> None:
    unsure = []
    for receipt in receipts:
        named = list(dict.fromkeys(map(relations.head, index.paid_by(receipt))))
        if named and receipt.total <= sum(invoice.total for invoice in named):
            relations.add(receipt, Link(named[0], "receipt"))
        elif named or not receipt.refers_to:
            unsure.append((receipt, named))
    paid = {link.to for link in relations.links.values() if link.kind == "receipt"}
    for receipt, named in unsure:
        decision = receipt.decision(RECEIPT_OF, ANY_REPEAT)
        decided = index.named(decision.other) if decision else None
        unpaid = (
            one for one in index.possibly_paid_by(receipt) if one not in paid and one not in relations.links
        )
        if invoice := decided or next(iter(named), None) or next(unpaid, None):
            _follow(
                decision, receipt, Link(invoice, "receipt", ask.about_receipt(receipt, invoice)), relations
            )
            paid |= {invoice} if receipt in relations.links else set()
