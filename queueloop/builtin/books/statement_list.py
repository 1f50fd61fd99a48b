"""What a user can do with a batch's bank statements: add them, forget them, and decide on a payment."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from queueloop.api.accepting import answered_fields
from queueloop.api.change_log import log_change
from queueloop.api.configure import adjust_batch
from queueloop.api.questions import changed_meanwhile
from queueloop.builtin.books.payment_items import add_items, item_fields
from queueloop.builtin.books.payment_questions import (
    PAYEE_NEEDS_NONE,
    PAYMENT_NEEDS_NONE,
    answer_of,
    decision_in,
)
from queueloop.builtin.books.stored_books import LATEST_STATEMENTS, STATEMENT, StoredBooks, open_batch
from queueloop.builtin.invoices.field_parsers import InvalidValue, parse_field
from queueloop.builtin.statements.read import read_statement_files
from queueloop.builtin.statements.schema import Statement, StatementOptions
from queueloop.core.encoding import AUTO
from queueloop.core.formatting import counted
from queueloop.core.job_api import Answer, Question
from queueloop.core.paths import displayable
from queueloop.errors import NotFound, UsageError
from queueloop.ingest.sources.limits import FILE_BYTES, MB
from queueloop.ingest.sources.names import is_junk_file
from queueloop.loop.stored_endings import ANSWERS
from queueloop.tracker.session import Session

_STATEMENT = TypeAdapter(Statement)


def options_from(flags: Mapping[str, Any]) -> StatementOptions:
    try:
        currency = flags["currency"] and parse_field("currency", flags["currency"])
    except InvalidValue as reason:
        raise UsageError(f"--currency: {reason}.") from None
    encoding = None if flags["encoding"] == AUTO else flags["encoding"]
    return StatementOptions(**{**flags, "currency": currency, "encoding": encoding})


def read_paths(paths: Sequence[Path], options: StatementOptions) -> list[Statement]:
    """A folder stands for the files in it. Raises UsageError if any cannot be read."""
    found = list(dict.fromkeys(_files(paths)))
    names = Counter(path.name for path in found)
    files = {displayable(path.name if names[path.name] == 1 else str(path)): _content(path) for path in found}
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    read = read_statement_files(files.items(), options)
    return [replace(one, file_digest=digests.get(one.name, "")) for one in read]


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        inside = (one for one in path.rglob("*") if one.is_file() and not is_junk_file(one.name))
        if not (found := sorted(inside) if path.is_dir() else [path]):
            raise UsageError(f"{path} holds no file.")
        yield from found


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(FILE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}.") from None
    if len(content) > FILE_BYTES:
        raise UsageError(f"{path} is larger than {FILE_BYTES // MB} MB. Download a shorter period.")
    return content


def add_statements(session: Session, batch: str, statements: Sequence[Statement]) -> None:
    """They stay with the batch. They are also what matches.jsonl lists; with none, it lists all."""
    stored = open_batch(session, batch)
    known, keys = stored.statements(), []
    for number, statement in enumerate(statements):
        replaced = [old for old in known if old.key not in keys and _is_replaced(old.statement, statement)]
        dumped = _STATEMENT.dump_python(statement, mode="json", exclude_defaults=True)
        keys.append(key := hashlib.sha256(json.dumps(dumped).encode()).hexdigest()[:16])
        # It keeps the place of what it replaces, on which the ids of transactions rest.
        added = min((old.added for old in replaced), default=stored.versions.state.now + number / 1e6)
        stored.records.put(STATEMENT, key, {"added": added, "statement": dumped})
        for old in replaced:
            if old.key != key:
                stored.records.put(STATEMENT, old.key, None)
    stored.records.put(LATEST_STATEMENTS, "", keys or [old.key for old in known])
    log_change(session, batch, "match", counted(len(statements), "statement"))


def _is_replaced(old: Statement, new: Statement) -> bool:
    """By a file of its name that is the same, longer or mended, or that is read with other options."""
    if (old.name, old.account) != (new.name, new.account):
        return False
    if old.file_digest and old.file_digest == new.file_digest:
        return True
    before, after = (Counter((one.date, one.amount) for one in each.transactions) for each in (old, new))
    if 2 * (before & after).total() <= before.total():
        return not before
    return min(after)[0] <= min(before)[0] and max(before)[0] <= max(after)[0]


def forget_statements(session: Session, batch: str, names: Sequence[str]) -> None:
    stored, wanted = open_batch(session, batch), {Path(name).name for name in names}
    known = stored.statements() if wanted else []
    if missing := wanted - {Path(each.statement.name).name for each in known}:
        there = ", ".join(sorted({each.statement.name for each in known})) or "none"
        raise NotFound(f"{batch} has no statement named {min(missing)}. It has: {there}.")
    for each in known:
        if Path(each.statement.name).name in wanted:
            stored.records.put(STATEMENT, each.key, None)


def decide(session: Session, batch: str, payment: str, text: str) -> None:
    """Records what a transaction is for, whether or not it was in doubt."""
    bank = StoredBooks(session, batch).open_bank()
    if not (found := next((pair for pair in bank.matches_of(batch) if pair[0].id == payment), None)):
        raise NotFound(
            f"The statements of {batch} have no payment {payment!r}. Give an `id` from matches.jsonl."
        )
    if (decision := decision_in(Answer(Question(""), text.strip()), bank.heads)) is None:
        raise UsageError(
            f"“{text}” names no one document. Give a file, an id or a number, several joined by “ + ”, "
            f"or “no document”, “{PAYMENT_NEEDS_NONE}” or “{PAYEE_NEEDS_NONE}”."
        )
    answer, record = answer_of(text.strip(), decision), session.batches.item(batch, payment)
    if record is None or record.superseded:
        answers = ANSWERS.dump_json([answer]).decode()
        add_items(
            session, batch, [(found[0], item_fields(*found) | {"answers": answers, "reconciled": "{}"})]
        )
    elif "outcome" not in record.fields or not session.batches.reopen(
        batch, [record], answered_fields(record, answer)
    ):
        raise changed_meanwhile(record)
    adjust_batch(session, batch)
    log_change(session, batch, "answer", "", payment)
