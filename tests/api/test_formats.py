from pathlib import Path

from queueloop.api.backup import restore
from queueloop.jobs.versions import batch_rows
from tests.support.homes import opened, settings_of


def test_a_backup_of_format_1_opens_whole(tmp_path):
    restore(settings_of(tmp_path), Path(__file__).with_name("format-1.backup"))
    with opened(tmp_path) as session:
        assert [row.status for row in batch_rows(session, "b")] == ["completed", "pending"]
        assert session.blobs("b").get(session.batches.item("b", "1").blob) == b"second"
        assert session.batches.journal("b", "0") == {"note": "noted"}
