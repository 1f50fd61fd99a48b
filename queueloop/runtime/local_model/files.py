"""Resolving a local model's name to a GGUF file, which is downloaded or converted if need be."""

from pathlib import Path

from queueloop.core.progress import OnProgress, Progress
from queueloop.errors import QueueloopError
from queueloop.runtime.disk import require_space, writing_to
from queueloop.runtime.downloads import download_lock, fetch_hub_file, hub_file_path
from queueloop.runtime.hub_errors import NotOnHub

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

# Ready-made GGUF files: a third of the size of the safetensors, and nothing to convert.
_PUBLISHED_GGUF = {DEFAULT_MODEL: (f"{DEFAULT_MODEL}-GGUF", "smollm2-1.7b-instruct-q4_k_m.gguf")}
# Raise the number when the converter's output changes.
_CONVERTED = "queueloop-1-q8_0.gguf"


def model_file(name: str, cache: Path, on_progress: OnProgress) -> Path:
    """`name` is a path to a GGUF file, OWNER/REPO/FILE.gguf on a hub, or OWNER/REPO holding safetensors."""
    path = Path(name).expanduser()
    if path.is_file():
        return path.resolve()
    parts = name.split("/")
    is_gguf = name.lower().endswith(".gguf")
    if not name.startswith(("/", ".", "~")):
        if is_gguf and len(parts) > 2:
            return fetch_hub_file("/".join(parts[:2]), "/".join(parts[2:]), cache, on_progress)
        if not is_gguf and len(parts) == 2:
            return _from_repo(name, cache, on_progress)
    raise QueueloopError("There is no such file. Name a GGUF file by its path, or as OWNER/REPO/FILE.gguf.")


def is_fetched(name: str, cache: Path) -> bool:
    owner, _, rest = name.partition("/")
    repo, _, filename = rest.partition("/")
    if name.startswith(("/", ".", "~")) or not repo:
        return Path(name).expanduser().is_file()
    places = [(f"{owner}/{repo}", filename or _CONVERTED), _PUBLISHED_GGUF.get(name)]
    return any(hub_file_path(*place, cache).is_file() for place in places if place)


def _from_repo(repo: str, cache: Path, on_progress: OnProgress) -> Path:
    converted = hub_file_path(repo, _CONVERTED, cache)
    if converted.is_file():
        return converted
    if published := _PUBLISHED_GGUF.get(repo):
        try:
            return fetch_hub_file(*published, cache, on_progress)
        except NotOnHub:
            pass  # some mirrors carry only the safetensors
    with writing_to(cache), download_lock(converted, repo, on_progress):
        if not converted.is_file():
            _fetch_and_convert(repo, converted, cache, on_progress)
    return converted


def _fetch_and_convert(repo: str, target: Path, cache: Path, on_progress: OnProgress) -> None:
    from queueloop.runtime.local_model.convert import CONFIG_FILES, WEIGHTS_FILE, GgufConverter

    for filename in CONFIG_FILES:
        fetch_hub_file(repo, filename, cache, on_progress)
    converter = GgufConverter(target.parent)
    weights = fetch_hub_file(repo, WEIGHTS_FILE, cache, on_progress)

    def report(done: int, total: int) -> None:
        require_space(target.parent, total - done, f"Converting {repo}")
        on_progress(Progress(f"Converting {repo}", done, total))

    part = target.with_suffix(".part")
    part.unlink(missing_ok=True)
    try:
        converter.write(part, report)
        part.replace(target)
    finally:
        part.unlink(missing_ok=True)
    weights.unlink()
