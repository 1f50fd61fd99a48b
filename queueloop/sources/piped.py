"""A question from standard input, kept as a file so that a later run finds it again."""

import hashlib
import io
import os
import time
from pathlib import Path
from typing import BinaryIO

from queueloop.atomic import replacing
from queueloop.errors import ItemError, UsageError
from queueloop.sources import limits
from queueloop.sources.lines import as_line, plain_text

PIPED_BYTES = limits.MB


def keep_piped(stream: BinaryIO, home: Path) -> Path:
    """The same question gives the same path."""
    content = as_line(_question(stream)).encode()
    path = home / "piped" / hashlib.sha256(content).hexdigest()[:12] / "stdin.txt"
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises where permission is missing)
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"Cannot keep standard input in {home}: {error.strerror}.") from error
        with replacing(path) as file:
            file.write(content)
            file.flush()
            earlier = time.time() - 60  # a scan waits for a file that has only just changed
            os.utime(file.name, (earlier, earlier))
    return path


def _question(stream: BinaryIO) -> str:
    content = bytearray()
    while chunk := stream.read(PIPED_BYTES + 1 - len(content)):
        content += chunk
    if len(content) > PIPED_BYTES:
        raise UsageError(f"Standard input is larger than {PIPED_BYTES // limits.MB} MB. Pipe one question.")
    try:
        question = " ".join(plain_text(io.BytesIO(content)).split())
    except ItemError as error:
        raise UsageError("Standard input is not plain text. Pipe one question.") from error
    if not question:
        raise UsageError("Standard input is empty. Pipe a question, or give a file.")
    return question
