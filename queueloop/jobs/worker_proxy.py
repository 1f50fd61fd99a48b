"""Proxies that let a job's code, in its isolated process, use the worker's memory and services."""

from collections.abc import Mapping
from typing import Any

from pydantic_core import to_jsonable_python

from queueloop.core.progress import Progress
from queueloop.runtime.isolation import ask_host


class MemoryProxy:
    def get(self, key: str) -> Any:
        return ask_host("get", str(key))

    def set(self, key: str, value: Any) -> None:
        ask_host("set", str(key), to_jsonable_python(value))

    def setdefault(self, key: str, value: Any) -> Any:
        return ask_host("setdefault", str(key), to_jsonable_python(value))

    def claim(self, slot: str, key: str, value: Any) -> Any:
        return ask_host("claim", str(slot), str(key), to_jsonable_python(value))


class ServicesProxy:
    def content(self) -> bytes:
        return bytes(ask_host("content"))

    def add_child(self, job: str, name: str, content: bytes, facts: Mapping[str, Any] | None = None) -> str:
        known = to_jsonable_python(dict(facts or {}))
        if (child := ask_host("add_child", str(job), str(name), bytes(content), known)) is None:
            raise ValueError(f"{job!r} is not among the job's `children`")
        return str(child)


def report_progress(progress: Progress) -> None:
    ask_host("progress", progress)
