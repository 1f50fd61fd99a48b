"""The Redis that queueloop runs for itself when no URL is given."""
