"""Reading folders, archives, tables and mailboxes as streams of entries."""
