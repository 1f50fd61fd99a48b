"""Maildirs: a file for each mail, which is renamed as the mail is read and answered."""

import io
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from queueloop.ingest.entries import Entry
from queueloop.ingest.sources.archives import check_size
from queueloop.ingest.sources.mails import mail_entry

_METADATA_NAME = re.compile(r"tmp|dovecot[.-].*|courier.*|subscriptions|maildirfolder|maildirsize")
_FLAGS = re.compile(r"[:;!]2,([A-Za-z]*)$")  # `;` and `!` where a file system forbids the colon
_STATE_FOLDER = re.compile(r"(?<![^/])(?:cur|new)/(?=[^/]+$)")


def is_maildir(folder: Path) -> bool:
    """Copying may lose an empty folder, so one of the three may be missing."""
    cur, new, tmp = (os.path.isdir(folder / name) for name in ("cur", "new", "tmp"))  # noqa: PTH112
    return cur and (new or tmp)


def is_subfolder(folder: Path) -> bool:
    """Such as `.Sent`, which would pass for a hidden folder."""
    return is_maildir(folder) and is_maildir(folder.parent)


def is_in_maildir(file: Path) -> bool:
    return file.parent.name in ("cur", "new") and is_maildir(file.parent.parent)


def is_maildir_metadata(name: str) -> bool:
    return bool(_METADATA_NAME.fullmatch(name))


def maildir_entries(
    file: BinaryIO, source: str, origin: Path, _encoding: str | None = None
) -> Iterator[Entry]:
    """The entry's name omits `cur/`, `new/` and the flags, so it stays the same once the mail is read."""
    check_size(file.seek(0, io.SEEK_END))
    file.seek(0)
    flags = _FLAGS.search(origin.name)
    facts = {"answered": True} if flags and "R" in flags[1] else None
    yield mail_entry(file.read(), _FLAGS.sub("", _STATE_FOLDER.sub("", source)), origin, facts=facts)
