"""Homes whose batches are worked by hand, without a worker."""

import json

from queueloop.settings import Settings
from queueloop.tracker.batches import ScanPart
from queueloop.tracker.session import open_session
from tests.support.project import JOB, TEAMS

SPEC = {
    "name": "tickets",
    "job": JOB,
    "folder": None,
    "code": "",
    "instructions": "",
    "result_schema": TEAMS,
    "model": {"provider": "none", "name": ""},
}


def settings_of(home, **more):
    return Settings(**{"home": home, "redis_url": None, "blob_url": None} | more)


def opened(home, **more):
    return open_session(settings_of(home, **more))


def fill(session, batch, *contents):
    """An item for each file's content, named by its number."""
    session.batches.configure(
        batch, {"spec": json.dumps(SPEC), "concurrency": 99, "revision": "r", "fingerprint": "f"}
    )
    part = ScanPart()
    for number, content in enumerate(contents):
        part.put(
            str(number), number, {"source": f"{number}.txt", "content": session.blobs(batch).put(content)}
        )
    session.batches.apply_scan(batch, "scan", part, finished=True)


def claim(session, batch, token):
    return session.connection.run("claim", batch=batch, worker="w", token=token, lease_seconds=60)


def work(session, batch, note="", ending="completed"):
    """Ends the next item, with `note` in its journal."""
    claim(session, batch, "t")
    notes = {"note": json.dumps(note)}
    session.connection.run(
        "finish", token="t", ending=ending, outcome="{}", fingerprint="f", set={}, notes=notes
    )


def files_with(home, marker):
    return sorted(
        str(path.relative_to(home))
        for path in home.rglob("*")
        if path.is_file() and marker in path.read_bytes()
    )
