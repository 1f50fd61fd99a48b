"""Scanning sources, and adding their files, rows and mails to the tracker as items."""
