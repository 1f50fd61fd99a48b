"""Keeping keys out of the errors of a job's own code, which are stored and shown to the model."""

import os
import re

SECRET_NAME = re.compile(
    r"(?:\b|_)(?:(?:api)?key|token|secret|password|passwd|auth|authorization|cookie)$", re.IGNORECASE
)
_MIN_SECRET_LENGTH = 8  # a shorter value is a switch, such as USE_AUTH=true


def masked(text: str) -> str:
    """Without the value of any environment variable whose name looks like a secret's."""
    secrets = {value for name, value in os.environ.items() if SECRET_NAME.search(name)}
    for secret in sorted((each.strip() for each in secrets), key=len, reverse=True):
        if len(secret) >= _MIN_SECRET_LENGTH:
            text = text.replace(secret, "[key]")
    return text


def describe_error(error: BaseException) -> str:
    return masked(f"{type(error).__name__}: {error}")[:4000]
