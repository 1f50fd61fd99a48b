"""What the triage job does in a mailbox: it moves, flags, drafts and sends."""
