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
_MAX_MISTAKEN = 200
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
        self._accounts = (
            [einvoice.iban]
            if einvoice
            else [one.value for one in (*page.ibans, *page.bank_accounts) if one.valid]
        )

    def recognise(self) -> KnownSupplier | None:
        holders = {mark: self._memory.get(mark) for mark in self._marks}
        keys = list(dict.fromkeys(filter(None, holders.values())))
        if named := next((key for key in keys if self._is_named(key)), None):
            return self._known(named)
        mistaken = [
            self._known(key) for name in self._top_keys for key in self._memory.get(f"taken_for:{name}") or ()
        ]
        if printed_here := next(
            (one for one in mistaken if one and self._page.layout.locate(one.name)), None
        ):
            return printed_here
        if name := next(filter(None, (self._memory.get(f"name:{key}") for key in self._letterheads)), None):
            return self._known(name_key(name), name)
        if keys and (marked := self._by_marks_alone(keys[0], holders)):
            return marked
        printed = self._printed
        # A name that has been mistaken for another supplier's is probably the customer's.
        if any(mistaken) and not self._known(self._top_keys[0]):
            return KnownSupplier(self._top_keys[0], printed.value or "", sure=False)
        names = printed.candidates[:1] if printed.sure else printed.candidates[:3]
        known = [self._known(name_key(one.value)) for one in names if one.score > _PLAUSIBLE]
        found = [one for one in known if one]
        # A known name below the first may only be mentioned, unless nothing else marks the document.
        is_clear = len(found) == 1 and (known[0] is not None or not self._marks)
        return found[0] if is_clear else None

    def remember(self, key: str, result: Invoice, earlier_names: Collection[str]) -> None:
        """`earlier_names` are what the user called this document's vendor before."""
        name = result.vendor or ""
        accounts = [f"mark:account:{compact(one)}" for one in (result.iban, result.bank_account) if one]
        replaced = {key, *map(name_key, earlier_names)}
        # The user may have refused a printed account.
        for mark in (one for one in self._marks if one in accounts or not one.startswith("mark:account:")):
            holder = self._memory.get(mark)
            is_free = holder is None or holder in replaced or (holder and self._is_named(holder))
            self._memory.set(mark, key if is_free else _SHARED)
        if self._printed.sure and self._top_keys == [key]:
            return
        if self._page.layout.locate(name) is None:
            # The first name may be the customer's, which other suppliers print too.
            stands_alone = self._printed.sure and not self._may_be_the_customer
            for letterhead in self._letterheads[: 1 + stands_alone]:
                self._memory.set(f"name:{letterhead}", name)
        for wrong in (one for one in self._top_keys if one != key and self._page.layout.locate(name)):
            known = self._memory.get(f"taken_for:{wrong}") or []
            self._memory.set(f"taken_for:{wrong}", list(dict.fromkeys([*known, key]))[-_MAX_MISTAKEN:])

    @property
    def _top_keys(self) -> list[str]:
        return [name_key(name) for name in self._printed.values[:1]]

    @property
    def _may_be_the_customer(self) -> bool:
        return self._page.parties.customer is None and not self._page.layout.is_till and not self._tax_id

    def _by_marks_alone(self, key: str, holders: dict[str, str | None]) -> KnownSupplier | None:
        """The supplier's name is not on the page, as where it stands only in a logo."""
        held = [mark for mark, holder in holders.items() if holder == key]
        kinds = {mark.split(":")[1] for mark in held}
        has_others = any(holder not in (key, _SHARED) for holder in holders.values())
        if not (known := self._known(key)) or (
            self._printed.sure and kinds.isdisjoint({"tax_id", "account"})
        ):
            return None
        tax_id = self._page.tax_id
        in_letterhead = tax_id is None or tax_id.cell in self._page.parties.vendor_cells
        # Against a clear name, a mark may be a factor's account or the customer's VAT number.
        is_backed = not self._printed.sure or ("tax_id" in kinds and in_letterhead)
        return KnownSupplier(key, known.name, is_backed and (not has_others or len(kinds) > 2))

    def _known(self, key: str, name: str | None = None) -> KnownSupplier | None:
        name = self._memory.get(f"supplier:{key}") or name
        return KnownSupplier(key, name) if name else None

    def _is_named(self, key: str) -> bool:
        """Whether one of the page's names is this supplier's."""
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
