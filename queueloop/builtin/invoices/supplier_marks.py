"""Recognising a known supplier by its tax id, bank account, web domain or phone number, then by its name."""

import functools
from collections.abc import Collection
from dataclasses import dataclass

from queueloop.builtin.invoices.company_names import name_key, names_agree, names_resemble
from queueloop.builtin.invoices.contacts import find_domains, find_phones
from queueloop.builtin.invoices.guess import Guess
from queueloop.builtin.invoices.identifiers import compact
from queueloop.builtin.invoices.page_analysis import PageAnalysis
from queueloop.builtin.invoices.schema import Invoice
from queueloop.core.job_api import Memory

_MAX_OF_A_KIND = 3
_SHARED = ""  # in place of a supplier's key, for a mark that several suppliers print
_PLAUSIBLE = 0.02


@dataclass(frozen=True)
class KnownSupplier:
    key: str
    name: str
    sure: bool = True


class SupplierMarks:
    """What identifies one document's supplier. Any mark may be the customer's, so none decides alone."""

    def __init__(
        self, memory: Memory, page: PageAnalysis, einvoice: Invoice | None, printed: Guess[str]
    ) -> None:
        self._memory, self._page, self._printed = memory, page, printed
        self._tax_id = einvoice.vendor_tax_id if einvoice else page.tax_id and page.tax_id.value
        self._accounts = [einvoice.iban] if einvoice else [iban.value for iban in page.ibans if iban.valid]

    def recognise(self) -> KnownSupplier | None:
        holders = {mark: self._memory.get(mark) for mark in self._marks}
        keys = list(dict.fromkeys(filter(None, holders.values())))
        if named := next((key for key in keys if self._is_named(key)), None):
            return self._known(named)
        if name := next(filter(None, (self._memory.get(f"name:{key}") for key in self._letterheads)), None):
            return self._known(name_key(name), name)
        if keys and (marked := self._by_marks_alone(keys[0], holders)):
            return marked
        printed = self._printed
        names = printed.candidates[:1] if printed.sure else printed.candidates[:3]
        known = [self._known(name_key(one.value)) for one in names if one.score > _PLAUSIBLE]
        found = [one for one in known if one]
        # A known name below the first may only be mentioned, unless nothing else marks the document.
        is_clear = len(found) == 1 and (known[0] is not None or not self._marks)
        return found[0] if is_clear else None

    def remember(self, key: str, name: str, earlier_names: Collection[str]) -> None:
        """`earlier_names` are what the user called this document's vendor before."""
        replaced = {key, *map(name_key, earlier_names)}
        for mark in self._marks:
            holder = self._memory.get(mark)
            is_free = holder is None or holder in replaced or (holder and self._is_named(holder))
            self._memory.set(mark, key if is_free else _SHARED)
        if not (self._printed.sure and name_key(self._printed.value or "") == key):
            # The first name may be the customer's, which other suppliers print too.
            stands_alone = self._printed.sure and not self._is_named(key) and not self._may_be_the_customer
            for letterhead in self._letterheads[: 1 + stands_alone]:
                self._memory.set(f"name:{letterhead}", name)

    @property
    def _may_be_the_customer(self) -> bool:
        return self._page.parties.customer is None and not self._page.layout.is_slip and not self._tax_id

    def _by_marks_alone(self, key: str, holders: dict[str, str | None]) -> KnownSupplier | None:
        """The supplier's name is not on the page, as where it stands only in a logo."""
        kinds = {mark.split(":")[1] for mark, holder in holders.items() if holder == key}
        has_others = any(holder not in (key, _SHARED) for holder in holders.values())
        tax_id = self._page.tax_id
        in_letterhead = "tax_id" in kinds and (
            tax_id is None or tax_id.cell in self._page.parties.vendor_cells
        )
        is_strong = bool(kinds & {"tax_id", "account"})
        if self._printed.sure and not is_strong:
            return None
        is_backed = len(kinds) > 1 or in_letterhead or "account" in kinds or not self._printed.sure
        known = self._known(key)
        return known and KnownSupplier(key, known.name, is_backed and (not has_others or len(kinds) > 2))

    def _known(self, key: str, name: str | None = None) -> KnownSupplier | None:
        name = self._memory.get(f"supplier:{key}") or name
        return KnownSupplier(key, name) if name else None

    def _is_named(self, key: str) -> bool:
        """Whether one of the page's names is this supplier's, and no other is clearly the vendor's."""
        is_scan = self._page.layout.is_scan
        return any(
            names_agree(name, key) or (is_scan and names_resemble(name_key(name), key))
            for name in self._printed.values
        )

    @functools.cached_property
    def _marks(self) -> list[str]:
        """The strongest first."""
        page = self._page
        own = sorted(page.layout.cells[:400], key=lambda cell: cell not in page.parties.vendor_cells)
        texts = [cell.text for cell in own if cell not in page.parties.customer_cells]
        kinds = {
            "tax_id": [compact(self._tax_id or "")],
            "account": [compact(account or "") for account in self._accounts],
            "domain": [domain for text in texts for domain in find_domains(text)],
            "phone": [phone for text in texts for phone in find_phones(text)],
        }
        return [
            f"mark:{kind}:{value}"
            for kind, values in kinds.items()
            for value in list(dict.fromkeys(filter(None, values)))[:_MAX_OF_A_KIND]
        ]

    @functools.cached_property
    def _letterheads(self) -> list[str]:
        """Keys made of the printed names, for a supplier whose right name is another: two names, then one."""
        names = [name_key(name) for name in self._printed.values[:2]]
        tax_id = [compact(self._tax_id)] if self._tax_id else []
        two = [name_key(name) for name in sorted(self._printed.values[:2])] + tax_id
        two += [iban.value for iban in self._page.ibans[:1]] if len(two) < 2 else []
        return ["|".join(parts) for parts in (two, names[:1] + tax_id) if parts]
