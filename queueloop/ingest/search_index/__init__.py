"""Building the search index that a research job looks in."""
