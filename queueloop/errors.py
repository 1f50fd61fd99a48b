"""The errors that queueloop raises on purpose. Each message is written for the user."""

import errno


class QueueloopError(Exception):
    """Something that the user can understand and fix without a traceback."""


class UsageError(QueueloopError):
    """A mistake in a flag, a setting or a job file."""


class NotFound(UsageError):
    """A batch, an item or an export that does not exist."""


class Conflict(UsageError):
    """An item was added under an id that the batch already has for other input."""


class ItemError(QueueloopError):
    """A failure of one item that another attempt cannot change, such as a corrupt file."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(kind, message)
        self.kind = kind
        self.message = message

    def __str__(self) -> str:
        return self.message


class BatchStop(QueueloopError):
    """A failure of the whole batch. It pauses with `cause` as its `stopped_by`, and no item fails."""

    def __init__(self, cause: str, message: str, retry_in: float | None = None) -> None:
        super().__init__(cause, message, retry_in)
        self.cause = cause
        self.message = message
        # Seconds after which a long-running worker retries the batch. None leaves it to the user.
        self.retry_in = retry_in

    def __str__(self) -> str:
        return self.message


class StillStarting(QueueloopError):
    """Raised by a tool that is not ready yet. It is called again later, at no cost in attempts."""


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
