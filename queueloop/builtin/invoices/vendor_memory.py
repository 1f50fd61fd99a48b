"""Vendor memory: stores the user's answers by vendor, so that each question is asked once."""

from typing import Any

from queueloop.builtin.invoices.company_names import name_key
from queueloop.core.job_api import Memory


class VendorMemory:
    """Facts by name: `category`, `currency`, `date_order` and `ibans`."""

    def __init__(self, memory: Memory, name: str | None) -> None:
        self._memory = memory
        self.key = name_key(name or "")

    def recall(self, fact: str) -> Any:
        return self._memory.get(f"{fact}:{self.key}") if self.key else None

    def remember(self, fact: str, value: Any) -> None:
        if self.key:
            self._memory.set(f"{fact}:{self.key}", value)

    def known_accounts(self, first: list[str]) -> list[str]:
        """The vendor's known IBANs. If there are none yet, stores and returns `first`."""
        known: list[str] | None = self.recall("ibans")
        if not known:
            # Two documents of a new vendor may be processed at once. The claim decides which is first.
            known = self._memory.claim("iban", f"iban:{self.key}", first) or first
            self.remember("ibans", known)
        return known

    def accept_accounts(self, accounts: list[str]) -> None:
        self.remember("ibans", list(dict.fromkeys([*(self.recall("ibans") or []), *accounts])))


def recall_name(memory: Memory, letterhead: str | None) -> str | None:
    """The name that a person gave to the vendor with this letterhead."""
    name: str | None = memory.get(f"name:{letterhead}") if letterhead else None
    return name


def remember_name(memory: Memory, letterhead: str | None, name: str) -> None:
    if letterhead:
        memory.set(f"name:{letterhead}", name)
