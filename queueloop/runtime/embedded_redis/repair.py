"""Repairing the embedded Redis's data files. This runs only while the server is stopped."""

import contextlib
import mmap
import os
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import structlog

from queueloop.core.formatting import counted
from queueloop.errors import BatchStop
from queueloop.runtime.disk import write_durably
from queueloop.runtime.embedded_redis import aof
from queueloop.runtime.embedded_redis.safety_copies import DAMAGED, new_safety_copy

AOF_FOLDER = "appendonlydir"
CANNOT_LOAD = re.compile(
    "Bad file format|Unexpected end of file|Unknown command '|MANIFEST FILE ERROR|rror reading the (RDB|app)"
    "|RDB (file )?(format|reading)|Wrong RDB checksum|RDB CRC|(AOF|append log) file .*doesn't exist"
)
RESTORE_ADVICE = "`queueloop restore --replace FILE` goes back to a backup."

_MANIFEST = "appendonly.aof.manifest"
_INCR_ENTRY = re.compile(rb"^file (\S+) seq \d+ type i\b", re.M)
_VALID_MANIFEST = re.compile(
    rb"(file appendonly\.aof\.\d+\.\w+\.\w+ seq \d+ type [bh]( [a-z]+ \d+)*\n)*"
    rb"(file appendonly\.aof\.\d+\.incr\.aof seq \d+ type i( [a-z]+ \d+)*\n)+"
)
_UNKNOWN_COMMAND = re.compile(r"[Uu]nknown command '(\w+)'")
_RECORD_KEY = re.compile(rb"ql:(?:b:([^:]+):(?:item|journal)|(memory)):(.*)", re.S)
_MAX_RECORDS_LOST = 8  # lost without asking: what a crash costs at the default concurrency

log = structlog.get_logger()


class DataDamaged(BatchStop):
    """The home's data cannot be loaded, and is left as it is."""

    def __init__(self, message: str) -> None:
        super().__init__("storage", message)


def repair(folder: Path, program: Path, failure: str, *, force: bool) -> None:
    """`failure` is the log of Redis's last run, if it failed. The AOF is scanned only after a load error."""
    data = folder / AOF_FOLDER
    for leftover in [*folder.glob("temp-*"), *data.glob("temp-*")]:  # left by a killed rewrite or repair
        leftover.unlink()
    _repair_manifest(data)
    if CANNOT_LOAD.search(failure):
        unknown = {name.upper().encode() for name in _UNKNOWN_COMMAND.findall(failure)}
        for base in data.glob("*.base.rdb"):
            if base.name in failure:
                _repair_base(base, program)
        _repair_incremental(data, unknown, force)


def _repair_manifest(data: Path) -> None:
    """Without one, Redis would start empty and write over the data."""
    manifest = data / _MANIFEST
    files = {"b": sorted(data.glob("*.base.*")), "i": sorted(data.glob("*.incr.aof"))}
    if not files["i"] or (manifest.exists() and _VALID_MANIFEST.fullmatch(manifest.read_bytes())):
        return
    if any(len(paths) != 1 for paths in files.values()):
        raise DataDamaged(f"{manifest} is damaged, and cannot be worked out. {RESTORE_ADVICE}")
    lines = (
        f"file {path.name} seq {path.name.split('.')[2]} type {kind}\n" for kind, (path,) in files.items()
    )
    copy = _save_copy(data)
    write_durably(manifest, "".join(lines).encode(), draft_name=f"temp-{manifest.name}")
    log.warning("redis_repaired", file=str(manifest), lost="Nothing.", copy=str(copy))


def _repair_base(path: Path, program: Path) -> None:
    """Removes junk after the checksum. Run under the name redis-check-rdb, the server checks the file."""
    output = subprocess.run(["redis-check-rdb", path], executable=program, capture_output=True).stdout
    if (end := re.search(rb"\[offset (\d+)\] Checksum OK", output)) and int(end[1]) < path.stat().st_size:
        _remove_bytes(path, int(end[1]), path.stat().st_size)


def _repair_incremental(data: Path, unknown: set[bytes], force: bool) -> None:
    listed = _INCR_ENTRY.findall((data / _MANIFEST).read_bytes()) if (data / _MANIFEST).exists() else []
    paths = [data / os.fsdecode(name) for name in listed]
    if not all(path.exists() for path in paths):
        return  # Redis's own error names the missing file
    for number, path in enumerate(paths):
        with _mmap(path) as content:
            damage = aof.find_damage(content, unknown)
        if damage and damage.resumes:
            _remove_bytes(path, damage.start, damage.resumes)
        elif damage:
            _truncate(data, [(path, damage.start), *((later, 0) for later in paths[number + 1 :])], force)


def _remove_bytes(path: Path, start: int, end: int) -> None:
    copy = _save_copy(path.parent)
    with _mmap(path) as content:
        write_durably(path, content[:start] + content[end:], draft_name=f"temp-{path.name}")
    lost = f"Nothing but {counted(end - start, 'foreign byte')}, outside any change."
    log.warning("redis_repaired", file=str(path), lost=lost, copy=str(copy))


def _truncate(data: Path, cuts: list[tuple[Path, int]], force: bool) -> None:
    """Drops the damaged change and all later ones, which depend on it. That leaves a consistent state."""
    records: set[tuple[bytes, ...]] = set()
    for path, start in cuts:
        with _mmap(path) as content:
            found = map(_RECORD_KEY.fullmatch, aof.keys_changed(content, start))
            records.update(record.groups(b"") for record in found if record)
    size = sum(path.stat().st_size - start for path, start in cuts)
    lost = f"last {counted(size, 'byte')}, {_describe_records(records)}"
    if len(records) > _MAX_RECORDS_LOST and not force:
        raise DataDamaged(
            f"{cuts[0][0]} is damaged at byte {cuts[0][1]:,}. A repair would lose its {lost}. "
            f"Nothing was changed. {RESTORE_ADVICE} "
            "`queueloop doctor --repair` keeps a copy and accepts the loss."
        )
    copy = _save_copy(data)
    for path, start in reversed(cuts):  # last file first: after a crash, the damage is found again
        with path.open("r+b") as file:
            file.truncate(start)
            os.fsync(file.fileno())
    log.warning(
        "redis_repaired",
        file=str(cuts[0][0]),
        lost=f"Its {lost}.",
        copy=str(copy),
        advice="Run your batches again, which redoes what is missing, and check your latest answers.",
    )


def _describe_records(records: set[tuple[bytes, ...]]) -> str:
    counts = Counter(batch.decode(errors="replace") for batch, _, _ in records)
    parts = [
        f"{counted(count, 'item')} of {batch}" if batch else "what jobs remember"
        for batch, count in counts.most_common()
    ]
    return f"with changes to {', '.join(parts)}" if parts else "with any changes that they held"


def _save_copy(data: Path) -> Path:
    copy = new_safety_copy(data.parents[1], DAMAGED)
    try:
        for path in data.iterdir():
            with shutil.copyfile(path, copy / path.name).open("rb") as file:
                os.fsync(file.fileno())
    except OSError:
        shutil.rmtree(copy)
        raise
    return copy


@contextlib.contextmanager
def _mmap(path: Path) -> Iterator[aof.Content]:
    if not path.stat().st_size:
        yield b""  # an empty file cannot be mapped
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        yield content
