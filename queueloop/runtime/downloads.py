"""The user's cache, and files fetched into it from a model hub."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from queueloop.core.progress import OnProgress, Progress
from queueloop.errors import UsageError
from queueloop.runtime.disk import writing_to
from queueloop.runtime.locks import FileLock

_REPO = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


def default_cache() -> Path:
    chosen = os.environ.get("QUEUELOOP_CACHE")
    return Path(chosen).expanduser().absolute() if chosen else platformdirs.user_cache_path("queueloop")


def fetch_hub_file(repo: str, filename: str, cache: Path, on_progress: OnProgress) -> Path:
    """Touches the network only if the file is not in the cache.

    Raises DownloadFailed when the hub does not deliver it, and BatchStop when the disk has no room for it.
    """
    target = hub_file_path(repo, filename, cache)
    if not target.is_file():
        from queueloop.runtime.hub_transfer import transfer

        with writing_to(cache), download_lock(target, f"{repo}/{filename}", on_progress):
            if not target.is_file():
                transfer(repo, filename, target, on_progress)
    return target


def hub_file_path(repo: str, filename: str, cache: Path) -> Path:
    if not _REPO.fullmatch(repo) or {"", ".", ".."} & set(filename.split("/")):
        raise UsageError(f"{repo}/{filename} does not name a file on a hub. Write it as OWNER/REPO/FILE.")
    return cache.absolute() / "hub" / repo / filename


@contextlib.contextmanager
def download_lock(target: Path, what: str, on_progress: OnProgress) -> Iterator[None]:
    """Lets one process at a time create `target`. Once inside, check again whether it exists."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_name(f"{target.name}.lock")) as lock:
        if not lock.acquire(wait=False):
            on_progress(Progress(f"Waiting for another process to fetch {what}"))
            lock.acquire()
        yield
