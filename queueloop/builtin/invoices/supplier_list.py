"""Listing, editing and forgetting the supplier profiles in the invoice jobs' memory.

An entry is `FACT:KEY`, where KEY is the supplier's. Two kinds lead to a supplier instead: `mark:KIND:VALUE`
holds its key, and `name:LETTERHEAD` the name that a person gave it.
"""

import difflib
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from queueloop.api import memories
from queueloop.builtin.invoices.company_names import name_key
from queueloop.builtin.invoices.lexicon import fold
from queueloop.builtin.invoices.options import InvoiceOptions
from queueloop.builtin.invoices.supplier_settings import parse_setting
from queueloop.errors import NotFound, UsageError
from queueloop.jobs.job_file import Assignments, load_job
from queueloop.jobs.spec import Spec
from queueloop.tracker.session import Session

_FACTS = (
    "supplier",
    "category",
    "account",
    "tax_type",
    "terms",
    "currency",
    "date_order",
    "ibans",
    "anchors",
)
_PROPOSE = "queueloop:invoices.propose"
_SHORTEST_PART = 3  # letters of a name that may stand for it
_MAX_NAMED = 10


@dataclass(frozen=True)
class Supplier:
    key: str
    name: str
    category: str | None
    account: str | None
    tax_type: str | None
    terms: int | None  # days
    currency: str | None
    date_order: str | None
    bank_accounts: list[str]
    known_by: dict[str, list[str]]  # by kind: tax_id, account, domain or phone
    labels: dict[str, list[str]]  # by field: the labels under which its confirmed values stood


class SupplierList:
    def __init__(self, session: Session, memory: str) -> None:
        self._session = session
        self._memory_name = memory
        self._memory = memories.open_memory(session, memory)
        self._entries = self._read()

    def all(self) -> list[Supplier]:
        return sorted(map(self._supplier, self._entries), key=lambda each: (fold(each.name), each.key))

    def find(self, name: str) -> Supplier:
        """Also finds the vendor of a result, whose profile is still empty."""
        return self._supplier(self._key_of(name))

    def set(self, name: str, typed: Mapping[str, str], *, is_new: bool = False) -> Supplier:
        """Changes all or nothing. With `is_new`, `name` is a whole name, which need not be known."""
        values = {setting: parse_setting(setting, text, self._categories) for setting, text in typed.items()}
        key = self._new_key(name) if is_new else self._key_of(name)
        # Setting the name again makes it last as long as the settings do.
        known_name = self._entries.get(key, {}).get(f"supplier:{key}")
        whole_name = known_name or (parse_setting("name", name, list) if is_new else self._name(key))
        values["supplier"] = values.pop("name", None if whole_name == key and not is_new else whole_name)
        self._memory.edit({f"{fact}:{key}": value for fact, value in values.items()})
        self._entries = self._read()
        return self._supplier(key)

    def forget(self, name: str) -> Supplier:
        supplier = self.find(name)
        # The first document's claim holds its bank account, and would hand it to the next document.
        claim = ("iban", f"iban:{supplier.key}")
        self._memory.edit(dict.fromkeys(self._entries.pop(supplier.key, ())), release=[claim])
        return supplier

    def other_memories(self) -> list[str]:
        """Of the invoice jobs that keep their suppliers apart from these."""
        return sorted({spec.memory_name for spec in self._jobs} - {self._memory_name})

    def _read(self) -> dict[str, dict[str, Any]]:
        """Each supplier's entries, by its key."""
        by_key: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        known = set()
        for entry, value in self._memory.entries().items():
            fact, _, key = entry.partition(":")
            if leads_there := fact in ("mark", "name") and isinstance(value, str):
                key = value if fact == "mark" else name_key(value)
            by_key[key][entry] = value
            if key and value is not None and (leads_there or fact in _FACTS):
                known.add(key)
        return {key: by_key[key] for key in known}

    def _supplier(self, key: str) -> Supplier:
        entries = self._entries.get(key, {})
        facts = {fact: entries.get(f"{fact}:{key}") for fact in _FACTS}
        known_by = defaultdict(list)
        for entry in sorted(entry for entry in entries if entry.startswith("mark:")):
            kind, _, value = entry.removeprefix("mark:").partition(":")
            known_by[kind].append(value)
        labels = {
            field: list(dict.fromkeys(anchor["label"] for anchor in anchors if anchor.get("label")))
            for field, anchors in (facts.pop("anchors") or {}).items()
        }
        accounts, name = facts.pop("ibans") or [], facts.pop("supplier") or self._name(key)
        return Supplier(key, name, **facts, bank_accounts=accounts, known_by=dict(known_by), labels=labels)

    def _name(self, key: str) -> str:
        entries = self._entries.get(key, {})
        given = (value for entry, value in entries.items() if entry.startswith("name:"))
        return str(entries.get(f"supplier:{key}") or next(given, None) or self._vendors.get(key, key))

    def _key_of(self, name: str) -> str:
        if found := self._matches(name, loosely=True):
            return self._only(found, name)
        names = {
            name_key(each): each for each in map(self._name, self._entries.keys() | self._vendors.keys())
        }
        close = difflib.get_close_matches(name_key(name), names, n=1, cutoff=0.75)
        raise NotFound(
            f"No supplier is called {name!r}{f' (did you mean {names[close[0]]}?)' if close else ''}. "
            "`queueloop suppliers` lists them, and `queueloop suppliers set --new` adds one."
        )

    def _new_key(self, name: str) -> str:
        if found := self._matches(name, loosely=False):
            return self._only(found, name)
        if not (key := name_key(name)):
            raise UsageError("A supplier's name needs a letter or a digit.")
        return key

    def _matches(self, name: str, *, loosely: bool) -> list[str]:
        """The keys that fit best: by key, by whole name, by name without legal form, or by a part of it."""
        if name in self._entries:
            return [name]
        whole, short = fold(name), name_key(name)
        tests: list[Callable[[str], bool]] = [
            lambda key: fold(self._name(key)) == whole,
            lambda key: short in (key, name_key(self._name(key))),
        ]
        if found := list(filter(tests[0], self._entries)):  # spares reading every result
            return found
        if loosely and len(short) >= _SHORTEST_PART:
            tests.append(lambda key: short in key or short in fold(self._name(key)))
        keys = self._entries.keys() | self._vendors.keys()
        return next((found for test in tests if (found := list(filter(test, keys)))), [])

    def _only(self, keys: list[str], name: str) -> str:
        if len(keys) > 1:
            named = ", ".join(f"{self._name(key)} ({key})" for key in sorted(keys)[:_MAX_NAMED])
            raise UsageError(
                f"{name!r} could be any of {len(keys)} suppliers: {named}. Give the whole name, or the key."
            )
        return keys[0]

    @cached_property
    def _vendors(self) -> dict[str, str]:
        """The names in the results, by key."""
        results = memories.results_sharing(self._session, self._memory_name)
        named = dict.fromkeys((result.get("supplier"), result.get("vendor")) for result in results)
        pairs = ((key or name_key(name), name) for key, name in named if isinstance(name, str))
        return {key: name for key, name in pairs if key}

    @cached_property
    def _jobs(self) -> list[Spec]:
        batches = self._session.batches.names()
        jobs = (spec for batch in batches for spec in memories.jobs_of(self._session, batch))
        return [spec for spec in jobs if spec.job.propose == _PROPOSE]

    def _categories(self) -> list[str]:
        """Those of the batches that share this memory, or with none yet, those of `invoices`."""
        jobs = [spec.job for spec in self._jobs if spec.memory_name == self._memory_name]
        jobs = jobs or [load_job("invoices", self._session.settings.options, Assignments()).job]
        each = (InvoiceOptions.model_validate(job.options).categories for job in jobs)
        return list(dict.fromkeys(name for categories in each for name in categories))
