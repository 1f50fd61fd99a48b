"""Reading a search index: full-text search and SQL queries."""

import math
import sqlite3
from collections.abc import Collection
from contextlib import closing
from functools import lru_cache
from pathlib import Path

from queueloop.errors import QueueloopError
from queueloop.tools.search.limits import MAX_SEARCH_WORDS
from queueloop.tools.search.passages import Passage
from queueloop.tools.search.query import run_query
from queueloop.tools.search.rows import storable
from queueloop.tools.search.table_description import describe_tables
from queueloop.tools.search.tables import stored_tables
from queueloop.tools.search.words import content_words, stem, words
from queueloop.tools.search.writer import FORMAT

_SEARCH_SQL = """
SELECT _passages.* FROM (
    SELECT rowid, bm25(_words, 0.5, 1.0) AS score FROM _words WHERE _words MATCH ?
    ORDER BY score, rowid LIMIT ?
) AS best JOIN _passages ON id = best.rowid ORDER BY score, id
"""
_WEIGHT_CACHE_SIZE = 1024
_MAX_QUERY_CHARACTERS = 10_000


class SearchIndex:
    """Every method blocks, and may be called from any thread."""

    def __init__(self, path: Path) -> None:
        self._uri = f"{path.absolute().as_uri()}?mode=ro&immutable=1"
        self._weights = lru_cache(_WEIGHT_CACHE_SIZE)(self._term_weights)

    def search(self, query: str, *, limit: int, skip: Collection[int] = ()) -> list[Passage]:
        """The passages that best match any of the query's content words, but none with an id in `skip`."""
        if limit < 1 or not (terms := _search_terms(query)):
            return []
        with self._open() as database:
            match = " OR ".join(f'"{word}"' for word in terms)
            rows = database.execute(_SEARCH_SQL, (match, limit + len(skip)))
            return [Passage(*row) for row in rows if row[0] not in skip][:limit]

    def passages(self, source: str) -> list[Passage]:
        with self._open() as database:
            rows = database.execute(
                "SELECT * FROM _passages WHERE source = ? ORDER BY id", (storable(source),)
            )
            return [Passage(*row) for row in rows]

    def coverage(self, question: str, text: str) -> float:
        """The share of the question's content words that the text holds. Rarer words weigh more."""
        weights, held = self._weights(question), set(map(stem, words(text)))
        return sum(weight for word, weight in weights.items() if word in held) / (sum(weights.values()) or 1)

    def query(self, sql: str, *, seconds: float) -> str:
        """The rows of one SELECT, a line each. Raises UsageError, with a message for the model."""
        with self._open() as database:
            return run_query(database, stored_tables(database), sql, seconds)

    def tables(self) -> str:
        with self._open() as database:
            return describe_tables(stored_tables(database))

    def gaps(self) -> list[tuple[str, str]]:
        """Each source that is missing or there only in part, and why."""
        with self._open() as database:
            return database.execute("SELECT source, why FROM _gaps ORDER BY rowid").fetchall()

    def _term_weights(self, question: str) -> dict[bytes, float]:
        weights = {}
        with self._open() as database:
            (total,) = database.execute("SELECT coalesce(max(id), 0) FROM _passages").fetchone()
            for word in _search_terms(question):
                matches = database.execute("SELECT count(*) FROM _words WHERE _words MATCH ?", (f'"{word}"',))
                weights[stem(word)] = math.log(1 + (total + 1) / (matches.fetchone()[0] + 0.5))
        return weights

    def _open(self) -> closing[sqlite3.Connection]:
        database = sqlite3.connect(self._uri, uri=True)
        if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
            database.close()
            raise QueueloopError("A newer queueloop made this batch's search index. Upgrade this one.")
        return closing(database)


def _search_terms(query: str) -> list[str]:
    return content_words(query[:_MAX_QUERY_CHARACTERS])[:MAX_SEARCH_WORDS]
