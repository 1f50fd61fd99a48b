"""The entry point: tells a statement's format from its content, and reads it."""

import io
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from queueloop.builtin.statements.camt import read_camt
from queueloop.builtin.statements.mt940 import read_mt940
from queueloop.builtin.statements.ofx import ofx_codec, read_ofx
from queueloop.builtin.statements.periods import Period, statements_of
from queueloop.builtin.statements.schema import Statement, StatementOptions
from queueloop.builtin.statements.table import read_table
from queueloop.documents.encoding import decode
from queueloop.documents.formats import identify
from queueloop.documents.statement_formats import statement_format
from queueloop.errors import ItemError, UsageError
from queueloop.ingest.sources.archives import file_entries
from queueloop.ingest.sources.tables import OLD_OFFICE_MAGIC

_DOWNLOAD = "Download the transactions from the bank as CSV, xlsx, CAMT, MT940 or OFX."
_OTHER_FILES = {
    "pdf": f"It is a PDF, from which transactions are not read. {_DOWNLOAD}",
    "image": f"It is an image, from which transactions are not read. {_DOWNLOAD}",
    "mail": "It is a mail. Save the statement that is attached to it, and give that.",
}
_OTHER_TEXTS = (
    (r"!(?:Type:|Account|Option:)", f"It is a QIF file, which does not say how its dates run. {_DOWNLOAD}"),
    (
        r"<.{0,2000}?\b(?:CrossIndustry(?:Invoice|Document)|xsd:(?:Invoice|CreditNote)-2)\b",
        "It is an invoice, not a bank statement. Give it to `queueloop run invoices`.",
    ),
    (r"<.{0,2000}?\bCstmr(?:CdtTrf|DrctDbt)Initn\b", f"It is an order to pay, not a statement. {_DOWNLOAD}"),
    (r"<\?xml(?!.{0,2000}?(?:spreadsheet|<html))", f"It is XML, but neither CAMT nor OFX. {_DOWNLOAD}"),
    (r"01,[^\n]*/\s+02,", f"It is a BAI2 file, which is not read. {_DOWNLOAD}"),
    (r"00000\d{9}05[ D].{100,115}\n1", f"It is a CODA file, which is not read. {_DOWNLOAD}"),
)


def read_statement_files(files: Iterable[tuple[str, bytes]], options: StatementOptions) -> list[Statement]:
    """A statement for each account in each file or ZIP member, with balances checked from file to file.

    Raises UsageError.
    """
    names: dict[str, int] = {}
    periods: list[Period] = []
    tables: list[Statement] = []
    left_out: list[str] = []
    for name, content in (member for file in files for member in _members(*file, left_out)):
        names.setdefault(name, len(names))
        try:
            found = _periods(content, name, options)
        except ItemError as error:
            raise UsageError(f"{name}: {error}") from None
        periods += found
        tables += [] if found else read_table(content, name, options)
    statements = sorted([*statements_of(periods), *tables], key=lambda each: names.get(each.name, len(names)))
    if left_out:
        statements[0] = replace(statements[0], warnings=(*statements[0].warnings, *left_out))
    return statements


def _members(name: str, content: bytes, left_out: list[str]) -> list[tuple[str, bytes]]:
    """The file, or the files in it. Banks pack a printed copy with the data, and that is left out."""
    members: list[tuple[str, bytes]] = []
    printed: list[tuple[str, bytes]] = []
    for entry in file_entries(io.BytesIO(content), name, Path(name)):
        if entry.content is None:
            raise UsageError(f"{entry.source}: {entry.error or _OTHER_FILES['mail']}")
        (printed if entry.content.startswith(b"%PDF-") else members).append((entry.source, entry.content))
    if members:
        left_out += [f"{source} is a PDF, and is left out." for source, _ in printed]
    return members or printed


def _periods(content: bytes, name: str, options: StatementOptions) -> list[Period]:
    """Empty for what may be a table."""
    if content.startswith(b"PK"):
        return []
    if content.startswith(OLD_OFFICE_MAGIC):
        raise ItemError("unsupported", "It is an old (.xls) or locked Excel file. Save it as xlsx or CSV.")
    if (kind := identify(content)) != "text":
        raise ItemError("unsupported", _OTHER_FILES[kind])
    text = decode(content, ofx_codec(content) or options.encoding)
    match statement_format(text):
        case "camt":
            return read_camt(text, name)
        case "mt940":
            return read_mt940(text, name)
        case "ofx":
            return read_ofx(text, name, options)
    if not text.strip():
        raise ItemError("unreadable", f"The file is empty. {_DOWNLOAD}")
    for pattern, message in _OTHER_TEXTS:
        if re.match(pattern, text.lstrip(), re.I | re.S):
            raise ItemError("unsupported", message)
    return []
