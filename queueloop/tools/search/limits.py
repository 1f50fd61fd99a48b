"""The limits on an index and on a query."""

MAX_SOURCES = 500_000  # documents, rows and gaps together
MAX_CHARACTERS = 100_000_000
MAX_TABLES = 200
MAX_COLUMNS = 200  # of one table

MAX_TITLE_CHARACTERS = 100
MAX_SEARCH_WORDS = 64
MAX_DESCRIPTION_CHARACTERS = 2_000

MAX_SQL_CHARACTERS = 4_000
MAX_VALUE_BYTES = 1_000_000  # of anything that a query reads or builds
MAX_CELL_CHARACTERS = 10_000  # for SQL; full-text search still covers all of a longer value
MAX_SHOWN_ROWS = 50
MAX_SHOWN_BYTES = 4_000
MAX_SHOWN_CELL_CHARACTERS = 300
