"""Semantic similarity of short texts, from a small sentence-embedding model."""

import functools
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import structlog

from queueloop.core.job_api import Item
from queueloop.errors import QueueloopError
from queueloop.runtime.downloads import default_cache, fetch_hub_file, hub_file_path
from queueloop.runtime.isolation import in_process_call

REPO = "Xenova/all-MiniLM-L6-v2"
FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
_MAX_TOKENS = 128
_RIDGE = 0.5
_RETRY_KEY = "embedding:retry_at"
_RETRY_AFTER = 3600  # seconds


def similarities(text: str, others: Sequence[str], item: Item) -> list[float] | None:
    """The cosine similarity of a text to each of the others, or None if the model is unavailable."""
    paths = _model_files(item)
    if paths is None:
        return None
    vector = _embed(paths, text)
    return [float(vector @ _embed(paths, other)) for other in others]


def classifier_score(
    text: str, positives: Sequence[str], negatives: Sequence[str], item: Item
) -> float | None:
    """About 1 for a text like the positives and -1 for one like the negatives."""
    paths = _model_files(item)
    if paths is None:
        return None
    return float(_embed(paths, text) @ _fit_classifier(paths, tuple(positives), tuple(negatives)))


@functools.lru_cache(maxsize=4)
def _fit_classifier(paths: tuple[Path, ...], positives: tuple[str, ...], negatives: tuple[str, ...]) -> Any:
    """Ridge regression, in its dual form since there are fewer texts than dimensions."""
    import numpy

    vectors = numpy.array([_embed(paths, text) for text in (*positives, *negatives)])
    targets = numpy.repeat([1.0, -1.0], [len(positives), len(negatives)])
    return vectors.T @ numpy.linalg.solve(vectors @ vectors.T + _RIDGE * numpy.eye(len(targets)), targets)


@functools.cache
def _paths_in(cache: Path) -> tuple[Path, ...]:
    return tuple(hub_file_path(REPO, name, cache) for name in FILES)


def _model_files(item: Item) -> tuple[Path, ...] | None:
    if in_process_call():  # a user's test downloads nothing, and ends alike on every machine
        return None
    paths = _paths_in(default_cache())
    if all(path.is_file() for path in paths):
        return paths
    # Without the network, each item would otherwise wait for its own time-out.
    if time.time() < (item.memory.get(_RETRY_KEY) or 0):
        return None
    try:
        return tuple(fetch_hub_file(REPO, name, default_cache(), item.on_progress) for name in FILES)
    except (QueueloopError, OSError) as error:
        item.memory.set(_RETRY_KEY, time.time() + _RETRY_AFTER)
        structlog.get_logger().warning("embedding_model_unavailable", cause=str(error))
        return None


@functools.cache
def _load(paths: tuple[Path, ...]) -> tuple[Any, Any]:
    import onnxruntime  # type: ignore[import-untyped]
    from tokenizers import Tokenizer

    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1  # the cores are shared with OCR and the local model
    session = onnxruntime.InferenceSession(paths[1], settings, providers=["CPUExecutionProvider"])
    tokenizer = Tokenizer.from_file(str(paths[0]))
    # From release 1.0 a tokenizer must be compiled before it encodes.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer, session


@functools.lru_cache(maxsize=4096)
def _embed(paths: tuple[Path, ...], text: str) -> Any:
    import numpy

    tokenizer, session = _load(paths)
    encoding = tokenizer.encode(text)
    ids = numpy.array([encoding.ids[: min(sum(encoding.attention_mask), _MAX_TOKENS)]], dtype=numpy.int64)
    inputs = {
        "input_ids": ids,
        "attention_mask": numpy.ones_like(ids),
        "token_type_ids": numpy.zeros_like(ids),
    }
    mean = session.run(None, inputs)[0][0].mean(axis=0)
    return mean / numpy.linalg.norm(mean)
