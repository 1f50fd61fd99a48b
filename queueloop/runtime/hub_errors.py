"""The errors of a download from a model hub."""

from queueloop.errors import QueueloopError


class DownloadFailed(QueueloopError):
    """The hub cannot be reached, or did not deliver the file whole."""


class NotOnHub(DownloadFailed):
    """The hub answered, and does not serve the file to this user."""
