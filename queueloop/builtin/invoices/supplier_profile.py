"""A supplier's profile: what the user's answers have shown about it, so that each question is asked once."""

from typing import Any

from queueloop.core.job_api import Memory


class SupplierProfile:
    """Each fact is an entry of the job's memory, named FACT:KEY. docs/development.md lists them."""

    def __init__(self, memory: Memory, key: str) -> None:
        self._memory = memory
        self.key = key

    def recall(self, fact: str) -> Any:
        return self._memory.get(f"{fact}:{self.key}") if self.key else None

    def remember(self, fact: str, value: Any) -> None:
        if self.key:
            self._memory.set(f"{fact}:{self.key}", value)

    def accounts(self) -> list[str]:
        return self.recall("ibans") or []

    def known_accounts(self, first: list[str]) -> list[str]:
        """The supplier's known bank accounts. If there are none yet, stores and returns `first`."""
        known = self.accounts()
        if not known:
            # Two documents of a new supplier may be processed at once. The claim decides which is first.
            known = self._memory.claim("iban", f"iban:{self.key}", first) or first
            self.remember("ibans", known)
        return known

    def accept_accounts(self, accounts: list[str]) -> None:
        self.remember("ibans", list(dict.fromkeys([*self.accounts(), *accounts])))
