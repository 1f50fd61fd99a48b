"""Installs what the machine lacks, such as a Redis, from conda-forge into the user's cache."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from queueloop.core.progress import OnProgress, Progress
from queueloop.errors import QueueloopError
from queueloop.runtime.disk import require_space, writing_to
from queueloop.runtime.downloads import download_lock

_SPACE_NEEDED = 300_000_000


@dataclass(frozen=True)
class Package:
    title: str
    spec: str  # a conda match spec: its name and acceptable versions
    file: str  # the path of the needed file within the package
    alternative: str  # what a user can do when it cannot be downloaded


def ensure_installed(package: Package, cache: Path, on_progress: OnProgress) -> Path:
    prefix = cache.absolute() / package.spec.split()[0]
    file = prefix / package.file
    if not file.exists():
        with writing_to(cache), download_lock(prefix, package.title, on_progress):
            if not file.exists():
                _install_atomically(package, prefix, on_progress)
    return file


def _install_atomically(package: Package, prefix: Path, on_progress: OnProgress) -> None:
    """Renames the prefix into place last, so that an interrupted install never looks finished."""
    from anyio.from_thread import start_blocking_portal

    scratch = prefix.with_suffix(".part")
    shutil.rmtree(scratch, ignore_errors=True)
    require_space(prefix.parent, _SPACE_NEEDED, f"Installing {package.title}")
    try:
        # On a thread of its own, because the caller's may already run an event loop.
        with start_blocking_portal() as portal:
            portal.call(_install, package, scratch, prefix, on_progress)
    except Exception as error:  # rattler's errors share no base class
        raise QueueloopError(
            f"Cannot download {package.title} from conda-forge: {' '.join(str(error).split())}. "
            f"Check the network, or {package.alternative}."
        ) from error
    else:
        shutil.rmtree(prefix, ignore_errors=True)
        (scratch / "prefix").rename(prefix)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


async def _install(package: Package, scratch: Path, final_prefix: Path, on_progress: OnProgress) -> None:
    import rattler
    from rattler.install import InstallerReporter

    label = f"Downloading {package.title}"
    on_progress(Progress(label))
    client = rattler.Client(timeout=120)
    records = await rattler.solve(
        ["conda-forge"],
        [package.spec],
        gateway=rattler.Gateway(cache_dir=scratch / "index", client=client),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    total = sum(record.size or 0 for record in records)
    received: dict[int, int] = {}

    class Reporter(InstallerReporter):
        def on_populate_cache_start(self, operation: int, package_name: str) -> int:
            return operation

        def on_download_start(self, cache_entry: int) -> int:
            return cache_entry

        def on_download_progress(self, download_idx: int, progress: int, _total: int | None) -> None:
            received[download_idx] = progress
            on_progress(Progress(label, sum(received.values()), total))

    await rattler.install(
        records,
        scratch / "prefix",
        alternative_target_prefix=final_prefix,
        cache_dir=scratch / "packages",
        client=client,
        execute_link_scripts=False,
        show_progress=False,
        reporter=Reporter(),  # type: ignore[abstract]  # the protocol's empty methods are its defaults
    )
    on_progress(Progress(label, total, total))
