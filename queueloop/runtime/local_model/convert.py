"""Turns a SmolLM model in safetensors into a GGUF file, a few rows at a time."""

import json
import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import gguf
import numpy as np
from numpy.typing import NDArray

from queueloop.errors import QueueloopError

CONFIG_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")
WEIGHTS_FILE = "model.safetensors"

# Eight bits read invoices measurably better than the four-bit types that can be made without a compiler.
_QUANTISATION = gguf.GGMLQuantizationType.Q8_0
_NUMPY_DTYPES = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
_CHUNK_VALUES = 1 << 20
_MAX_HEADER_BYTES = 16 << 20


class CannotConvert(QueueloopError):
    def __init__(self, reason: str) -> None:
        super().__init__(
            f"It cannot be converted: {reason}. Name a GGUF file instead (OWNER/REPO/FILE.gguf)."
        )


@dataclass(frozen=True)
class _Tensor:
    name: str  # in the GGUF
    shape: tuple[int, ...]
    dtype: str
    offset: int
    rotary_heads: int | None  # set where llama.cpp wants each head's rows in another order

    def is_valid(self, end: int) -> bool:
        """Whether its shape can be converted, and its data ends exactly at `end`."""
        return (
            len(self.shape) in (1, 2)
            and all(isinstance(number, int) and number > 0 for number in (*self.shape, self.offset))
            and (not self.rotary_heads or math.prod(self.shape[:-1]) % (2 * self.rotary_heads) == 0)
            and self.offset + math.prod(self.shape) * np.dtype(_NUMPY_DTYPES[self.dtype]).itemsize == end
        )

    @property
    def target_type(self) -> gguf.GGMLQuantizationType:
        block = gguf.GGML_QUANT_SIZES[_QUANTISATION][0]
        quantisable = len(self.shape) == 2 and self.shape[1] % block == 0
        return _QUANTISATION if quantisable else gguf.GGMLQuantizationType.F32

    @property
    def target_bytes(self) -> int:
        return math.prod(gguf.quant_shape_to_byte_shape(self.shape, self.target_type))


class GgufConverter:
    """Starts from the small CONFIG_FILES alone, to refuse a model before its weights are downloaded."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._writer = gguf.GGUFWriter(None, "llama")
        try:
            config, tokenizer, settings = (json.loads((folder / n).read_bytes()) for n in CONFIG_FILES)
            _require_supported(config, tokenizer)
            self._config = {"num_key_value_heads": config["num_attention_heads"]} | config
            self._add_architecture()
            self._add_tokenizer(tokenizer, settings)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise CannotConvert(f"its description is incomplete or damaged ({error})") from error

    def write(self, target: Path, report: Callable[[int, int], None]) -> None:
        """Needs memory for the largest converted tensor. Reports bytes written, and bytes in all."""
        writer = self._writer
        with (self._folder / WEIGHTS_FILE).open("rb") as weights:
            tensors = self._list_tensors(weights)
            for tensor in tensors:
                writer.add_tensor_info(
                    tensor.name, tensor.shape, np.dtype(np.float32), tensor.target_bytes, tensor.target_type
                )
            done, total = 0, sum(tensor.target_bytes for tensor in tensors)
            report(done, total)
            try:
                writer.write_header_to_file(target)
                writer.write_kv_data_to_file()
                writer.write_ti_data_to_file()
                for tensor in tensors:
                    writer.write_tensor_data(_convert(weights, tensor))
                    done += tensor.target_bytes
                    report(done, total)
            finally:
                writer.close()
        with target.open("rb") as written:
            os.fsync(written.fileno())

    def _add_architecture(self) -> None:
        config, writer = self._config, self._writer
        writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
        writer.add_vocab_size(config["vocab_size"])
        writer.add_context_length(config["max_position_embeddings"])
        writer.add_block_count(config["num_hidden_layers"])
        writer.add_embedding_length(config["hidden_size"])
        writer.add_feed_forward_length(config["intermediate_size"])
        writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
        writer.add_head_count(config["num_attention_heads"])
        writer.add_head_count_kv(config["num_key_value_heads"])
        writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
        writer.add_rope_freq_base((config.get("rope_parameters") or config)["rope_theta"])

    def _add_tokenizer(self, tokenizer: dict[str, Any], settings: dict[str, Any]) -> None:
        size, writer = self._config["vocab_size"], self._writer
        tokens = [f"[PAD{number}]" for number in range(size)]
        kinds = [gguf.TokenType.UNUSED] * size
        for text, number in tokenizer["model"]["vocab"].items():
            tokens[number], kinds[number] = text, gguf.TokenType.NORMAL
        for added in tokenizer["added_tokens"]:
            tokens[added["id"]] = added["content"]
            kinds[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        merges = tokenizer["model"]["merges"]
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre("smollm")
        writer.add_token_list(tokens)
        writer.add_token_types(kinds)
        writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
        writer.add_bos_token_id(self._config["bos_token_id"])
        writer.add_eos_token_id(self._config["eos_token_id"])
        writer.add_add_bos_token(bool(settings.get("add_bos_token")))
        writer.add_chat_template(settings["chat_template"])

    def _list_tensors(self, weights: BinaryIO) -> list[_Tensor]:
        names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, self._config["num_hidden_layers"])
        rotary_heads = {
            "q_proj": self._config["num_attention_heads"],
            "k_proj": self._config["num_key_value_heads"],
        }
        header_bytes = int.from_bytes(weights.read(8), "little")
        tensors = []
        try:
            header = json.loads(weights.read(min(header_bytes, _MAX_HEADER_BYTES)))
            header.pop("__metadata__", None)
            for source, entry in header.items():
                name = names.get_name(source, try_suffixes=(".weight",))
                if name is None or entry["dtype"] not in _NUMPY_DTYPES:
                    raise CannotConvert(f"its tensor {source} ({entry['dtype']}) is of an unknown kind")
                start, end = (8 + header_bytes + offset for offset in entry["data_offsets"])
                heads = rotary_heads.get(source.split(".")[-2])
                tensor = _Tensor(name, tuple(entry["shape"]), entry["dtype"], start, heads)
                if not tensor.is_valid(end) or end > os.fstat(weights.fileno()).st_size:
                    raise CannotConvert(f"{WEIGHTS_FILE} is damaged at {source}")
                tensors.append(tensor)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise CannotConvert(f"{WEIGHTS_FILE} is damaged") from error
        return tensors


def _require_supported(config: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    """Anything else would convert without an error, and then give nonsense."""
    if config.get("model_type") != "llama":
        raise CannotConvert(f"its architecture is {config.get('model_type')}, not llama")
    rope = config.get("rope_scaling") or config.get("rope_parameters") or {"rope_type": "default"}
    if rope.get("rope_type") != "default":
        raise CannotConvert("it scales its positions")
    steps = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    if [step["type"] for step in steps] != ["Digits", "ByteLevel"]:
        raise CannotConvert("its tokenizer is not that of SmolLM")


def _convert(weights: BinaryIO, tensor: _Tensor) -> NDArray[np.uint8]:
    width = tensor.shape[-1]
    height = math.prod(tensor.shape[:-1])
    converted = np.empty((height, tensor.target_bytes // height), np.uint8)
    step = max(1, _CHUNK_VALUES // width)
    weights.seek(tensor.offset)
    for start in range(0, height, step):
        rows = _read_rows(weights, tensor.dtype, min(step, height - start), width)
        converted[start : start + step] = gguf.quantize(rows, tensor.target_type).view(np.uint8)
    if tensor.rotary_heads:
        # Each head's rows are stored as two halves; llama.cpp rotates neighbours, so interleave them.
        halves = np.arange(height).reshape(tensor.rotary_heads, 2, -1)
        return converted[halves.transpose(0, 2, 1).ravel()]
    return converted


def _read_rows(weights: BinaryIO, dtype: str, height: int, width: int) -> NDArray[np.float32]:
    stored = np.dtype(_NUMPY_DTYPES[dtype])
    rows = np.frombuffer(weights.read(height * width * stored.itemsize), stored).reshape(height, width)
    if dtype == "BF16":  # the upper half of a float32
        return (rows.astype(np.uint32) << 16).view(np.float32)
    return rows.astype(np.float32)
