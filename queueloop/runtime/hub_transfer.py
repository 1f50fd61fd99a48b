"""A resumable download of one file from the Hugging Face hub.

The hub's client supplies the address, the credentials and the HF_* settings. Its own download is not used,
because it starts again from the first byte after an interruption and leaves the partial file on the disk.
"""

import hashlib
import os
import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import huggingface_hub
import tenacity
from huggingface_hub import constants
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # type: ignore[attr-defined]

from queueloop.core.progress import OnProgress, Progress
from queueloop.runtime.disk import require_space
from queueloop.runtime.hub_errors import DownloadFailed, NotOnHub

_SHA256 = re.compile("[0-9a-f]{64}")
_TRIES_WITHOUT_PROGRESS = 3
_REPORT_BYTES = 1 << 20
_NETWORK_ERRORS = (httpx2.HTTPError, httpx2.InvalidURL, OfflineModeIsEnabled)


def transfer(repo: str, filename: str, target: Path, on_progress: OnProgress) -> None:
    """`target` appears whole or not at all. The caller makes sure that nobody else is writing it."""
    name = f"{repo}/{filename}"
    url = huggingface_hub.hf_hub_url(repo, filename)
    try:
        remote = _retrying(lambda: 0)(huggingface_hub.get_hf_file_metadata, url)
        part = _partial_file(target, remote.etag, remote.size)
        require_space(target.parent, (remote.size or 0) - _size(part), f"Downloading {name}")

        def report(done: int) -> None:
            on_progress(Progress(f"Downloading {name}", done, remote.size))

        _retrying(lambda: _size(part))(_download_rest, url, part, remote.size, report)
    except _NETWORK_ERRORS as error:
        raise _download_error(error, name, url) from error
    if not _is_intact(part, remote.etag, remote.size):
        part.unlink()
        raise DownloadFailed(f"{name} arrived damaged from {urlsplit(url).hostname}. Run again to retry.")
    part.replace(target)


def _partial_file(target: Path, etag: str | None, size: int | None) -> Path:
    """The partial file is named after the remote version, so that two versions are never joined."""
    prefix = f"{target.name}.part-"
    part = target.with_name(prefix + hashlib.sha256(str(etag).encode()).hexdigest()[:16])
    for other in target.parent.iterdir():
        if other.name.startswith(prefix) and not (other == part and etag and _size(part) <= (size or 0)):
            other.unlink()
    part.touch()
    return part


def _download_rest(url: str, part: Path, size: int | None, report: Callable[[int], None]) -> None:
    done = _size(part)
    report(done)
    if done == size:
        return
    headers = build_hf_headers() | {"Accept-Encoding": "identity"}
    if done:
        headers["Range"] = f"bytes={done}-"
    session = huggingface_hub.get_session()
    with session.stream("GET", url, headers=headers, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT) as response:
        hf_raise_for_status(response)
        if response.status_code != httpx2.codes.PARTIAL_CONTENT:
            done = 0
        with part.open("ab" if done else "wb") as file:
            reported = done
            for chunk in response.iter_bytes():
                done += file.write(chunk)
                if done - reported >= _REPORT_BYTES:
                    report(reported := done)
            file.flush()
            os.fsync(file.fileno())
    report(done)


def _retrying(bytes_so_far: Callable[[], int]) -> tenacity.Retrying:
    """Retries for as long as each try makes progress, and gives up within seconds when none does."""
    furthest, failures = bytes_so_far(), 0

    def stalled(state: tenacity.RetryCallState) -> bool:
        nonlocal furthest, failures
        if bytes_so_far() > furthest:
            furthest, failures = bytes_so_far(), 0
            return False
        # A timeout counts double, because it has already taken many seconds.
        timed_out = state.outcome and isinstance(state.outcome.exception(), httpx2.TimeoutException)
        failures += 2 if timed_out else 1
        return failures >= _TRIES_WITHOUT_PROGRESS

    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(_is_transient),
        stop=stalled,
        wait=tenacity.wait_fixed(0.5),
        reraise=True,
    )


def _is_transient(error: BaseException) -> bool:
    if isinstance(error, HfHubHTTPError):
        return error.response.status_code in (408, 429) or error.response.is_server_error
    return isinstance(error, httpx2.TransportError)


def _is_intact(part: Path, etag: str | None, size: int | None) -> bool:
    if size is not None and _size(part) != size:
        return False
    if not etag or not _SHA256.fullmatch(etag):  # only large files are tagged with their SHA-256
        return True
    with part.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == etag


def _size(path: Path) -> int:
    return path.stat().st_size


def _download_error(error: Exception, name: str, url: str) -> DownloadFailed:
    host = urlsplit(url).hostname or "the hub"
    if isinstance(error, OfflineModeIsEnabled):
        return DownloadFailed(f"{name} is not in the cache, and HF_HUB_OFFLINE forbids downloading it.")
    if not isinstance(error, HfHubHTTPError):
        cause = str(error).rstrip(".") or type(error).__name__
        return DownloadFailed(f"Cannot download {name} from {host}: {cause}. Check the network.")
    status = error.response.status_code
    if status in (401, 403, 404):
        return NotOnHub(
            f"{host} does not serve {name} (HTTP {status}). Check the name; a private model needs HF_TOKEN."
        )
    return DownloadFailed(f"Cannot download {name}: {host} answered HTTP {status}. Try again later.")
