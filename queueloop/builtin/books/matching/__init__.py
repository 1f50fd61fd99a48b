"""Matching bank transactions to the documents that they pay."""
