"""Starting and supervising processes, and storing bytes."""
