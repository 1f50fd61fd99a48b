"""The manifest of the files that queueloop wrote to a folder. It is in that folder, so it moves with them."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from queueloop.core.atomic import replacing
from queueloop.errors import UsageError
from queueloop.export.export_detection import DetectedExport, detect_export

MANIFEST_NAME = ".queueloop-exports.jsonl"
VERSION = 1


@dataclass(frozen=True)
class ManifestEntry:
    batch: str
    # Digests of the new content and, in case of a crash, of the old. None while it is written in place.
    digests: list[str] | None
    former_source: bool = False  # the batch once read another file at this path


@dataclass
class ExportManifest:
    folder: Path
    files: dict[str, ManifestEntry] = field(default_factory=dict)  # by their path within the folder
    detected: DetectedExport | None = None

    @classmethod
    def of(cls, folder: Path) -> "ExportManifest":
        lines = _read_lines(folder / MANIFEST_NAME)
        head = next(lines, {})
        if not isinstance(version := head.get("version"), int):
            export, paths = detect_export(folder)
            batch = export.batch if export else ""
            files = {str(p.relative_to(folder)): ManifestEntry(batch, [file_digest(p)]) for p in paths}
            return cls(folder, files, export)
        if version > VERSION:
            raise UsageError(f"A newer queueloop has written to {folder}. Upgrade queueloop.")
        manifest = cls(folder)
        with suppress(TypeError):
            manifest.detected = DetectedExport(**head.get("unrecorded"))  # type: ignore[arg-type]
        for line in lines:
            with suppress(TypeError, KeyError):
                name = str(line.pop("path"))
                manifest.files[name] = ManifestEntry(**line)  # type: ignore[arg-type]
        return manifest

    def is_unchanged(self, name: str) -> bool:
        written, path = self.files.get(name), self.folder / name
        if written is None or path.is_symlink() or not path.is_file():
            return False
        return written.digests is None or file_digest(path) in written.digests

    def add(self, name: str, written: ManifestEntry) -> None:
        """Appends to the saved manifest. Rewriting it each time would be slow for a report of many files."""
        self.files[name] = written
        with (self.folder / MANIFEST_NAME).open("ab") as file:
            file.write(_json_line({"path": name} | asdict(written)))
            file.flush()
            os.fsync(file.fileno())

    def save(self) -> None:
        with replacing(self.folder / MANIFEST_NAME) as file:
            head = {"version": VERSION, "unrecorded": self.detected and asdict(self.detected)}
            file.write(_json_line(head))
            for name, written in self.files.items():
                if os.path.lexists(self.folder / name):
                    file.write(_json_line({"path": name} | asdict(written)))


class ExportFinder:
    """Recognises queueloop's own unchanged output, so that a scan does not take it as input."""

    def __init__(self) -> None:
        self._manifests: dict[Path, list[ExportManifest]] = {}

    def is_export(self, path: Path) -> bool:
        if os.path.islink(path):  # noqa: PTH114 (Path.is_symlink raises where permission is missing)
            path = Path(os.path.realpath(path))
        for manifest in self._manifests_above(path.parent):
            name = str(path.relative_to(manifest.folder))
            with suppress(OSError):
                # Reload the manifest on a mismatch, since an export may have run during the scan.
                if name in manifest.files and (
                    manifest.is_unchanged(name) or ExportManifest.of(manifest.folder).is_unchanged(name)
                ):
                    return True
        return False

    def _manifests_above(self, folder: Path) -> list[ExportManifest]:
        if folder not in self._manifests:
            above: list[ExportManifest] = []
            for each in (*reversed(folder.parents), folder):
                if each not in self._manifests:
                    manifest = ExportManifest.of(each)
                    self._manifests[each] = [*above, manifest] if manifest.files else above
                above = self._manifests[each]
        return self._manifests[folder]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_lines(path: Path) -> Iterator[dict[str, object]]:
    """Skips lines that a crash left incomplete."""
    with suppress(OSError):
        for line in path.read_bytes().splitlines() if path.is_file() else ():
            with suppress(ValueError):
                if isinstance(value := json.loads(line), dict):
                    yield value


def _json_line(value: object) -> bytes:
    return json.dumps(value).encode() + b"\n"
