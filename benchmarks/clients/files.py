"""What the peers' scripts share. Each runs in the task's folder, where `peer.json` says what to do."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

_SETTINGS = json.loads(Path("peer.json").read_text())
URL: str = _SETTINGS["url"]
MODEL: str = _SETTINGS["model"]
PROTOCOL: str = _SETTINGS["protocol"]
CONCURRENCY: int = _SETTINGS["concurrency"]
INSTRUCTIONS: str = _SETTINGS["instructions"]
SCHEMA: dict[str, Any] = _SETTINGS["schema"]
CHECKED: bool = _SETTINGS["checked"]
BATCH_API: bool = _SETTINGS["batch_api"]


def read_rows() -> list[dict[str, str]]:
    return [json.loads(line) for line in Path("tickets.jsonl").read_text().splitlines()]


def messages_for(row: Mapping[str, str]) -> list[dict[str, str]]:
    return [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": row["text"]}]


def write_results(rows: Iterable[Mapping[str, Any]]) -> None:
    """Each row holds its own text beside the result's fields."""
    pairs = [(row["text"], {name: row[name] for name in SCHEMA["properties"]}) for row in rows]
    Path("results.json").write_text(json.dumps(pairs))
