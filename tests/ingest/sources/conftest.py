import pytest

from queueloop.ingest.sources import write_detection
from queueloop.ingest.sources.scan import check_sources, scan


@pytest.fixture
def entries(monkeypatch):
    """Scans paths, without the wait for files that were just written."""
    monkeypatch.setattr(write_detection, "QUIET_SECONDS", 0)

    def entries(*paths, split_tables=False, exclude=()):
        sources = check_sources([str(path) for path in paths])
        return list(scan(sources, split_tables=split_tables, exclude=exclude))

    return entries


@pytest.fixture
def table(tmp_path, entries):
    """Reads a table. A row comes as its values, and an error as `position kind: message`."""

    def table(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [
            f"{entry.position} {entry.error.kind}: {entry.error}" if entry.error else entry.row
            for entry in entries(path, split_tables=True)
        ]

    return table
