"""A database for what would otherwise grow in memory with the rows."""

import sqlite3

_CACHE_KB = 256  # the operating system caches the rest


def temporary_database(schema: str) -> sqlite3.Connection:
    """In a file that has no name, and is gone when it is closed. Any thread may use it, one at a time."""
    database = sqlite3.connect("", check_same_thread=False)
    database.executescript(f"PRAGMA cache_size = -{_CACHE_KB}; {schema}")
    return database
