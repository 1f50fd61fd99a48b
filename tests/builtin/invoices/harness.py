"""Takes documents through the invoices job's proposal and checks, as a worker does, but in this process."""

import dataclasses
import hashlib
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from queueloop.core.document import Document
from queueloop.core.job_api import Answer, Item, Question
from queueloop.core.verdict import Verdict
from queueloop.documents.read import read_document
from queueloop.jobs import hooks
from queueloop.jobs.job_file import Assignments, load_job


@dataclass
class ItemMemory:
    values: dict[str, Any]
    claims: dict[str, tuple[tuple[str, str], Any]]
    holder: str

    def get(self, key: str) -> Any:
        return self.values.get(key)

    def set(self, key: str, value: Any) -> None:
        self.values[key] = value

    def claim(self, slot: str, key: str, value: Any) -> Any:
        for held in [held for held, (holder, _) in self.claims.items() if holder == (self.holder, slot)]:
            del self.claims[held]
        holder, kept = self.claims.setdefault(key, ((self.holder, slot), value))
        return None if holder == (self.holder, slot) else kept


@dataclass
class JudgedItem:
    harness: "InvoiceHarness"
    item: Item
    verdict: Verdict

    @property
    def result(self) -> dict[str, Any]:
        assert self.verdict.result is not None, self.verdict.findings
        return self.verdict.result

    @property
    def questions(self) -> list[Question]:
        """In the order in which they are asked."""
        return [*(finding.question for finding in self.verdict.findings), *self.verdict.questions]

    @property
    def asked(self) -> list[str]:
        return [question.field or question.key for question in self.questions]

    def fields(self, *names: str) -> tuple:
        return tuple(self.result[name] for name in names)

    def submit(self, author: str = "model", **result: Any) -> "JudgedItem":
        return self.harness.judge(self.item, result, author)

    def answer(self, text: str) -> "JudgedItem":
        return self._with_answer(Answer(self.questions[0], text))

    def correct(self, field: str, text: str) -> "JudgedItem":
        return self._with_answer(Answer(Question("A correction", field=field), text))

    def _with_answer(self, answer: Answer) -> "JudgedItem":
        return self.harness.judge(
            dataclasses.replace(self.item, answers=[*self.item.answers, answer], proposal=None)
        )


class InvoiceHarness:
    """Its documents share one memory. By default there is one category, so no embedding model is needed."""

    def __init__(self, job: str = "invoices", **options: Any) -> None:
        self.job = load_job(job, {}, Assignments()).job
        self.options = self.job.options | {"categories": ["general"]} | options
        self.values: dict[str, Any] = {}
        self.claims: dict[str, Any] = {}
        self.count = 0

    def read(
        self, content: str | bytes, *, batch: str = "march", ocr: bool = False, cut_off: str | None = None
    ) -> JudgedItem:
        data = textwrap.dedent(content).encode() if isinstance(content, str) else content
        read = read_document(data)
        pages = tuple(dataclasses.replace(page, ocr=ocr) for page in read.pages)
        document = Document(read.format, pages, read.xml, cut_off, read.mail)
        self.count += 1
        name = f"file{self.count}"
        memory = ItemMemory(self.values, self.claims, name)
        digest = hashlib.sha256(data).hexdigest()
        return self.judge(
            Item(name, batch, name, digest, self.options, memory, lambda _: None, document=document)
        )

    def judge(
        self, item: Item, submitted: Mapping[str, Any] | None = None, author: str = "proposal"
    ) -> JudgedItem:
        item = dataclasses.replace(
            item, proposal=item.proposal or hooks.propose(self.job, item), author=author
        )
        return JudgedItem(self, item, hooks.judge(self.job, {}, submitted or {}, item))


IBAN, OTHER_IBAN = "DE89370400440532013000", "GB29NWBK60161331926819"


def invoice(
    vendor: str = "Acorn Supplies Ltd",
    number: str = "A-1001",
    date: str = "15 January 2026",
    total: str = "119.00",
    bought: str = "Widgets",
    sign: str = "€",
    foot: str = "",
) -> str:
    return f"""\
{vendor}
sales@post.example

INVOICE
Invoice number: {number}
Invoice date: {date}
Customer number: C-77

Bill to:
Beacon Works GmbH

Description                     Qty     Price      Amount
{bought:<32}  2     50.00      100.00

Subtotal                                          {sign}100.00
VAT 19%                                            {sign}19.00
Total                                             {sign}{total}

{foot}
"""


UNLABELLED = """\
Marlowe Cleaning
3 Fossgate, York YO1 9TA

Harrowgate Cycles Ltd
14 Tanner Row, York YO1 6JB

Invoice no. {number}
Date: 16 March 2026
Total          £125.00
"""
