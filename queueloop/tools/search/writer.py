"""Writing a search index from documents and rows."""

import hashlib
import re
import sqlite3
from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, Self

from queueloop.core.document import Document
from queueloop.errors import UsageError
from queueloop.tools.search import limits
from queueloop.tools.search.passages import split_passages
from queueloop.tools.search.rows import flatten, storable
from queueloop.tools.search.tables import TableWriter
from queueloop.tools.search.words import TOKENIZER, words

PARTLY_READ = "Only a part was read: "  # matched against stored indexes, so do not reword it
FORMAT = 1

_SCHEMA = f"""
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA user_version = {FORMAT};
CREATE TABLE _passages (id INTEGER PRIMARY KEY, source TEXT, page INTEGER, title TEXT, text TEXT);
CREATE INDEX _passages_by_source ON _passages (source);
CREATE VIRTUAL TABLE _words USING fts5(heading, text, content='', tokenize='{TOKENIZER}');
CREATE TABLE _gaps (source TEXT, why TEXT);
"""
_EXTENSION_AND_ROW = re.compile(r"(?:\.\w{1,6})?(?::\d+)?$")
_MAX_HEADING = 500


class IndexWriter:
    """The file is whole once the `with` block has ended without an error."""

    def __init__(self, path: Path) -> None:
        path.unlink(missing_ok=True)
        self.passage_count = 0
        self._characters = self._gap_count = 0
        self._sources: Counter[str] = Counter()
        self._digest = hashlib.sha256()
        self._database = sqlite3.connect(path)
        self._database.executescript(_SCHEMA)
        self._tables = TableWriter(self._database, self.add_gap)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with closing(self._database):
            if kind is None:
                self._tables.finish()
                self._database.commit()

    @property
    def digest(self) -> str:
        """Of what was added, in its order."""
        return self._digest.hexdigest()

    def add_document(self, source: str, document: Document) -> None:
        source, mail = self._unique(source), document.mail
        first_line = document.text.lstrip().partition("\n")[0]
        title = _title(mail.subject if mail and mail.subject.strip() else first_line)
        heading = f"{title} {mail.sender_name} {mail.sender} {(mail.date or '')[:10]}" if mail else title
        for page in document.pages:
            number = page.number if len(document.pages) > 1 else None
            for text in split_passages(storable(page.text)):
                self._add_passage(source, number, title, heading, text)
        if document.cut_off:
            self.add_gap(source, f"{PARTLY_READ}{document.cut_off}.")

    def add_row(self, table: str, source: str, row: Mapping[str, Any]) -> None:
        """Every table gets a `source` column. A list of objects becomes a table of its own."""
        flat = flatten({key: value for key, value in row.items() if (key, value) != ("source", source)})
        table, source = storable(table), self._unique(source)
        self._hash_and_check_limits(table, flat)
        for text in split_passages(flat.text, rejoin=False):
            self._add_passage(source, None, _title(table), table, text)
        self._tables.add(table, source, flat)

    def add_gap(self, source: str, why: str) -> None:
        self._gap_count += 1
        self._hash_and_check_limits(source, why)
        self._database.execute("INSERT INTO _gaps VALUES (?, ?)", (storable(source), storable(why)))

    def _add_passage(self, source: str, page: int | None, title: str, heading: str, text: str) -> None:
        self.passage_count += 1
        self._characters += len(text)
        self._hash_and_check_limits(source, page, heading, text)
        heading = f"{heading[:_MAX_HEADING]} {_EXTENSION_AND_ROW.sub('', source[-_MAX_HEADING:])}"
        self._database.execute(
            "INSERT INTO _passages VALUES (?, ?, ?, ?, ?)", (self.passage_count, source, page, title, text)
        )
        self._database.execute(
            "INSERT INTO _words (rowid, heading, text) VALUES (?, ?, ?)",
            (self.passage_count, " ".join(dict.fromkeys(words(heading))), " ".join(words(text))),
        )

    def _unique(self, source: str) -> str:
        name = source = storable(source)
        while name in self._sources:
            self._sources[source] += 1
            name = f"{source} ({self._sources[source]})"
        self._sources[name] = 1
        return name

    def _hash_and_check_limits(self, *added: object) -> None:
        self._digest.update(ascii(added).encode())
        if len(self._sources) + self._gap_count > limits.MAX_SOURCES:
            raise _too_large_error(f"{limits.MAX_SOURCES:,} documents and rows")
        if self._characters > limits.MAX_CHARACTERS:
            raise _too_large_error(f"{limits.MAX_CHARACTERS:,} characters of text")


def _title(line: str) -> str:
    title, limit = " ".join(storable(line).split()), limits.MAX_TITLE_CHARACTERS
    return title if len(title) <= limit else title[:limit].rsplit(" ", 1)[0][: limit - 1] + "…"


def _too_large_error(what: str) -> UsageError:
    return UsageError(f"There is too much to search: more than {what}. Name fewer or smaller places.")
