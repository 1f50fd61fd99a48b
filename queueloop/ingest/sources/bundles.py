"""A whole folder as one entry: a ZIP of its files, with a manifest that names them."""

import io
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import ZipFile, ZipInfo

from queueloop.core.paths import displayable
from queueloop.errors import ItemError
from queueloop.ingest.entries import EmptySource, Entry, Skipped
from queueloop.ingest.sources import limits
from queueloop.ingest.sources.archives import ZIP_ERRORS
from queueloop.ingest.sources.names import natural_order, unique_name

VERSION = 1
MAX_MEMBERS = 1000

_MANIFEST = "manifest.json"
_VOLATILE_FACTS = ("answered",)  # left out, or flagging one mail would make the folder a new item


@dataclass(frozen=True)
class Member:
    name: str
    content: bytes  # empty where there is an error
    error: ItemError | None
    key: str | None
    facts: dict[str, Any] | None


def bundle_entries(
    paths: Sequence[Path], *, exclude: Sequence[Path], encoding: str | None = None
) -> Iterator[Entry | Skipped | EmptySource]:
    for path in paths:
        yield _bundle(path, exclude, encoding)


def unpack(content: bytes) -> Iterator[Member]:
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["version"] > VERSION:
                raise ItemError("unsupported", "A newer queueloop stored this folder. Upgrade queueloop.")
            for number, member in enumerate(manifest["members"]):
                error = ItemError(**member["error"]) if member["error"] else None
                yield Member(member["name"], archive.read(str(number)), error, member["key"], member["facts"])
    except (*ZIP_ERRORS, KeyError, TypeError) as cause:
        raise ItemError("unreadable", "The stored copy of the folder is damaged.") from cause


def _bundle(path: Path, exclude: Sequence[Path], encoding: str | None) -> Entry | Skipped | EmptySource:
    from queueloop.ingest.sources.scan import scan  # slow to import, and a worker only unpacks

    source = displayable(path.name or str(path))
    entries: list[Entry] = []
    size = 0
    for found in scan([path], split_tables=False, exclude=exclude, encoding=encoding):
        if isinstance(found, Skipped):
            reason = found.reason if found.source == source else f"{found.source} waits: {found.reason}"
            return Skipped(source, reason)
        if isinstance(found, EmptySource):
            continue
        if found.error and found.origin == path and path.is_dir():  # it cannot even be listed
            return Entry(source, path, error=found.error)
        entries.append(found)
        size += len(found.content or b"")
        if len(entries) > MAX_MEMBERS:
            return _too_large(source, path, f"{MAX_MEMBERS:,} files")
        if size > limits.FILE_BYTES:
            return _too_large(source, path, f"{limits.FILE_BYTES // limits.MB} MB")
    if not entries:
        return EmptySource(path)
    return Entry(source, path, content=_pack(entries), facts={"bundle": True})


def _too_large(source: str, path: Path, limit: str) -> Entry:
    message = f"It holds more than {limit}, too much for one item. Split it into smaller folders."
    return Entry(source, path, error=ItemError("too_large", message))


def _pack(entries: list[Entry]) -> bytes:
    # By name, because the walk's order changes when a Maildir's mail moves from `new` to `cur`.
    entries = sorted(entries, key=lambda entry: [natural_order(part) for part in entry.source.split("/")])
    seen: Counter[str] = Counter()
    members = [_manifest_entry(entry, unique_name(entry.source, seen)) for entry in entries]
    manifest = json.dumps({"version": VERSION, "members": members}, sort_keys=True)
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        archive.writestr(_reproducible_zip_info(_MANIFEST), manifest)
        for number, entry in enumerate(entries):
            archive.writestr(_reproducible_zip_info(str(number)), entry.content or b"")
    return packed.getvalue()


def _manifest_entry(entry: Entry, name: str) -> dict[str, Any]:
    facts = {fact: value for fact, value in (entry.facts or {}).items() if fact not in _VOLATILE_FACTS}
    error = {"kind": entry.error.kind, "message": entry.error.message} if entry.error else None
    return {"name": name, "error": error, "key": entry.key, "facts": facts or None}


def _reproducible_zip_info(name: str) -> ZipInfo:
    info = ZipInfo(name)
    info.create_system = 3  # the default depends on the platform
    return info
