"""A full-text index with SQL tables, in one SQLite file."""
