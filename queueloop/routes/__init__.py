"""The cheaper ways for a request to travel: in a pack with other rows, and in a provider batch."""
