"""Vendor memory: stores the user's answers by vendor, so that each question is asked once."""

from typing import Any

from queueloop.core.job_api import Memory


class VendorMemory:
    """Under a name's key: `category`, `currency`, `date_order` and `ibans`. Under a letterhead's: `name`."""

    def __init__(self, memory: Memory, key: str) -> None:
        self._memory = memory
        self.key = key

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
