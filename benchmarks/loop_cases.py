"""The cases of `benchmarks.loops`. Each writes its files, and gives the runs that are compared."""

import email.policy
import json
import random
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from queueloop.documents.read import read_document
from queueloop.ingest.search_index.index_builder import build_index
from queueloop.settings import Settings
from queueloop.tools.search.index import SearchIndex
from queueloop.tracker.session import open_session

Rows = list[dict[str, Any]]
EXAMPLES = Path(__file__).parents[1] / "examples"
_PASSAGES_IN_ONE_PASS = 3


@dataclass(frozen=True)
class Trial:
    name: str
    arguments: list[object]
    marks: Callable[[Rows], Iterable[tuple[bool, bool]]]  # for each case: is it right, and is it completed


def research(cases: str, answerable: bool, folder: Path) -> list[Trial]:
    """The plain pass is one call that is given the best passages of the same search."""
    known = _cases(cases)
    documents = folder / "documents" if "documents" in known else EXAMPLES / "research/documents"
    for name, text in known.get("documents", {}).items():
        _write(documents / name, text)
    questions = [case for case in known["questions"] if bool(case["accept"]) == answerable]
    with open_session(Settings(home=folder / "home", redis_url=None)) as session:
        (folder / "index").write_bytes(build_index(session, [str(documents)], exclude=[])[0])
    search = partial(SearchIndex(folder / "index").search, limit=_PASSAGES_IN_ONE_PASS)
    rows = [
        {
            "passages": "\n\n".join(f"{p.title}\n{p.text}" for p in search(case["question"])),
            "question": case["question"],
        }
        for case in questions
    ]
    plain = _job(
        folder / "plain.yaml",
        "Answer the question from the text. Give null if the text does not answer it.",
        {"answer": {"type": ["string", "null"], "maxLength": 200}},
        input="{{ passages }}\n\nQuestion: {{ question }}",
    )

    def marks(results: Rows) -> Iterator[tuple[bool, bool]]:
        for case, row in zip(questions, results, strict=True):
            answer, is_completed = (row["result"] or {}).get("answer"), row["status"] == "completed"
            is_found = any(re.search(pattern, answer or "", re.IGNORECASE) for pattern in case["accept"])
            yield is_found if answerable else answer is None, is_completed

    asked = _write(folder / "questions.txt", "".join(f"{case['question']}\n" for case in questions))
    return [
        Trial("task", [plain, _table(folder / "rows.jsonl", rows)], marks),
        Trial("research", ["research", asked, "--set", f"search={documents}"], marks),
    ]


def refunds(folder: Path) -> list[Trial]:
    cases = _cases("refunds")["cases"]
    source = _table(folder / "messages.jsonl", [{"text": case["text"]} for case in cases])
    together = EXAMPLES / "second-opinion/job.yaml"
    alone = _write(
        folder / "alone.yaml", yaml.safe_dump({"extends": str(together), "loop": "task", "roles": {}})
    )

    def marks(results: Rows) -> Iterator[tuple[bool, bool]]:
        for case, row in zip(cases, results, strict=True):
            yield (row["result"] or {}).get("decision") == case["decision"], row["status"] == "completed"

    return [Trial("task", [alone, source], marks), Trial("collaborate", [together, source], marks)]


def statements(folder: Path) -> list[Trial]:
    """Three pages each, with one payment that was returned. The model makes the plan."""
    rng, amounts = random.Random(1), []
    for number in range(3):
        lines = [
            f"Card payment to {rng.choice(('Mill', 'Dairy', 'Fuel', 'Post'))} {rng.uniform(5, 400):.2f}"
            for _ in range(36)
        ]
        lines[returned := rng.randrange(len(lines))] += " RETURNED UNPAID"
        amounts.append(lines[returned].split()[-3])
        pages = (
            "\n".join([f"Statement {number + 1}", *lines[start : start + 12]]) for start in range(0, 36, 12)
        )
        _write(folder / f"statements/{number}.txt", "\f".join(pages))
    asked = (
        "Give the amount of the payment that was returned unpaid.",
        {"amount": {"type": "number"}},
    )

    def marks(results: Rows) -> Iterator[tuple[bool, bool]]:
        for amount, row in zip(amounts, (row for row in results if "parent" not in row), strict=True):
            yield float(amount) == (row["result"] or {}).get("amount"), row["status"] == "completed"

    return [
        Trial(loop, [_job(folder / f"{loop}.yaml", *asked, loop=loop), folder / "statements"], marks)
        for loop in ("task", "orchestrate")
    ]


def month_end(folder: Path) -> list[Trial]:
    """The two sums of the example. The plain pass gets the text of every file and attachment at once."""
    truth, november, texts = _cases("month-end")["spent"], EXAMPLES / "month-end/november", []
    for path in sorted(november.iterdir()):
        texts.append(f"[{path.name}]\n{read_document(path.read_bytes()).text}")
        if path.suffix == ".eml":
            attached = email.message_from_bytes(
                path.read_bytes(), policy=email.policy.default
            ).iter_attachments()
            texts += [read_document(each.get_content()).text for each in attached]
    sums = {currency: {"type": "number"} for currency in truth}
    plain = _job(
        folder / "plain.yaml",
        "Add up the totals of these invoices and receipts, for each currency.",
        {"spent": {"type": "object", "properties": sums, "required": list(sums)}},
    )

    def marks(results: Rows) -> Iterator[tuple[bool, bool]]:
        (row,) = (row for row in results if "parent" not in row)
        spent = (row["result"] or {}).get("spent", {})
        return (
            (float(total) == float(spent.get(currency, "nan")), row["status"] == "completed")
            for currency, total in truth.items()
        )

    return [
        Trial("task", [plain, _write(folder / "november.txt", "\n\n".join(texts))], marks),
        Trial("orchestrate", [EXAMPLES / "month-end/job.yaml", november], marks),
    ]


CASES: dict[str, Callable[[Path], list[Trial]]] = {
    "bakery": partial(research, "bakery", True),
    "harbour": partial(research, "harbour", True),
    "theatre": partial(research, "theatre", True),
    "unanswerable": partial(research, "theatre", False),
    "month-end": month_end,
    "statements": statements,
    "refunds": refunds,
}


def _cases(name: str) -> dict[str, Any]:
    return dict(yaml.safe_load((Path(__file__).parent / f"cases/{name}.yaml").read_text("utf-8")))


def _job(path: Path, instructions: str, fields: dict[str, Any], **keys: str) -> Path:
    output = {"type": "object", "properties": fields, "required": list(fields)}
    return _write(path, yaml.safe_dump({"instructions": instructions, "output": output, **keys}))


def _table(path: Path, rows: Rows) -> Path:
    return _write(path, "".join(json.dumps(row) + "\n" for row in rows))


def _write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path
