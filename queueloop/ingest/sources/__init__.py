"""Folders and tables as streams of entries."""
