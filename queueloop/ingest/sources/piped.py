"""Saving a question from standard input as a file, so that a later run finds it again."""

import hashlib
import io
import os
import re
import shutil
import time
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from queueloop.core.atomic import replacing
from queueloop.errors import ItemError, UsageError, is_disk_full
from queueloop.ingest.sources import limits
from queueloop.ingest.sources.lines import as_line, plain_text
from queueloop.runtime.disk import disk_full

PIPED_BYTES = limits.MB
_SAVED_PATH = re.compile(r"(?:^|/)piped/([0-9a-f]{12})/stdin\.txt$")


def save_piped(stream: BinaryIO, home: Path) -> Path:
    """The same question gives the same path."""
    content = as_line(_read_question(stream)).encode()
    path = home / "piped" / hashlib.sha256(content).hexdigest()[:12] / "stdin.txt"
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        os.utime(path.parent)  # retention counts its age from its last use
    except OSError as error:
        if is_disk_full(error):
            raise disk_full(home) from error
        raise UsageError(f"Cannot keep standard input in {home}: {error.strerror}.") from error
    if not path.exists():
        with replacing(path) as file:
            file.write(content)
            file.flush()
            earlier = time.time() - 60  # backdated, or the scan would wait for it to stop changing
            os.utime(file.name, (earlier, earlier))
    return path


def saved_names_in(paths: Iterable[str]) -> set[str]:
    """The folder names of the saved questions among these paths, even under a home that has moved."""
    return {found[1] for found in map(_SAVED_PATH.search, paths) if found}


def saved_names(home: Path, unused_seconds: float = 0) -> set[str]:
    cutoff = time.time() - unused_seconds
    folders = home.glob("piped/" + "[0-9a-f]" * 12)
    return {folder.name for folder in folders if not unused_seconds or folder.stat().st_mtime <= cutoff}


def delete_saved(home: Path, names: set[str]) -> None:
    for name in names & saved_names(home):
        shutil.rmtree(home / "piped" / name)


def _read_question(stream: BinaryIO) -> str:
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
