import contextlib
import json

import gguf
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from queueloop.runtime.hub_errors import DownloadFailed
from queueloop.runtime.local_model.convert import CannotConvert, GgufConverter
from queueloop.runtime.local_model.files import DEFAULT_MODEL, model_file

PUBLISHED = f"{DEFAULT_MODEL}-GGUF/smollm2-1.7b-instruct-q4_k_m.gguf"
QUERY = "model.layers.0.self_attn.q_proj.weight"
CONFIG = {
    "model_type": "llama",
    "vocab_size": 4,
    "max_position_embeddings": 64,
    "num_hidden_layers": 1,
    "num_attention_heads": 8,
    "hidden_size": 32,
    "intermediate_size": 32,
    "rms_norm_eps": 1e-5,
    "rope_theta": 10000,
    "bos_token_id": 0,
    "eos_token_id": 0,
}
TOKENIZER = {
    "pre_tokenizer": {"pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]},
    "added_tokens": [{"id": 0, "content": "<end>", "special": True}],
    "model": {"vocab": {"a": 1, "b": 2, "ab": 3}, "merges": [["a", "b"]]},
}
ROW_NUMBERS = np.repeat(np.arange(32, dtype=np.float32), 32)


def safetensors(dtype="BF16", **changes):
    stored = {"BF16": (ROW_NUMBERS.view("<u4") >> 16).astype("<u2"), "F16": ROW_NUMBERS.astype("<f2")}
    data = stored.get(dtype, ROW_NUMBERS).tobytes()
    entry = {"dtype": dtype, "shape": [32, 32], "data_offsets": [0, len(data)]} | changes
    header = json.dumps({QUERY: entry}).encode()
    return len(header).to_bytes(8, "little") + header + data


def repo_files(dtype="BF16", **config):
    return {
        "config.json": json.dumps(CONFIG | config).encode(),
        "tokenizer.json": json.dumps(TOKENIZER).encode(),
        "tokenizer_config.json": b'{"chat_template": "{{ messages }}"}',
        "model.safetensors": safetensors(dtype),
    }


def publish(hub, files):
    hub.files |= {f"{DEFAULT_MODEL}/{name}": content for name, content in files.items()}


def resolve(name, cache):
    return model_file(name, cache, lambda _: None)


def test_the_publishers_gguf_is_preferred(hub, tmp_path):
    publish(hub, repo_files())
    hub.files[PUBLISHED] = b"published"
    assert resolve(DEFAULT_MODEL, tmp_path).read_bytes() == b"published"
    assert hub.bytes_sent == len(b"published")


@pytest.mark.parametrize("dtype", ["BF16", "F16", "F32"])
def test_without_it_the_safetensors_are_converted_once_and_dropped(hub, tmp_path, dtype):
    publish(hub, repo_files(dtype))
    path = resolve(DEFAULT_MODEL, tmp_path)
    (tensor,) = gguf.GGUFReader(path).tensors
    rows = gguf.dequantize(tensor.data, tensor.tensor_type)
    assert tensor.name == "blk.0.attn_q.weight"
    assert rows[:8, 0] == pytest.approx([0, 2, 1, 3, 4, 6, 5, 7], abs=0.01)  # each head's halves interleaved
    assert list(tmp_path.rglob("*.safetensors")) == []
    hub.requests.clear()
    assert resolve(DEFAULT_MODEL, tmp_path) == path
    assert hub.requests == []


def test_an_outage_does_not_start_the_larger_download(hub, tmp_path):
    hub.status = 502
    with pytest.raises(DownloadFailed, match="502"):
        resolve(DEFAULT_MODEL, tmp_path)
    assert not any(name.startswith(f"{DEFAULT_MODEL}/") for _, name in hub.requests)


def test_any_gguf_on_the_hub_can_be_named(hub, tmp_path):
    hub.files["owner/repo/small/model.gguf"] = b"chosen"
    assert resolve("owner/repo/small/model.gguf", tmp_path).read_bytes() == b"chosen"


@pytest.mark.parametrize(
    ("config", "reason"),
    [
        ({"model_type": "gpt2"}, "architecture is gpt2"),
        ({"rope_scaling": {"rope_type": "llama3"}}, "scales its positions"),
        ({"hidden_size": None}, "incomplete"),
    ],
)
def test_a_model_that_cannot_be_converted_is_refused_before_its_weights_come(hub, tmp_path, config, reason):
    publish(hub, repo_files(**config))
    with pytest.raises(CannotConvert, match=reason):
        resolve(DEFAULT_MODEL, tmp_path)
    assert not any(name.endswith(".safetensors") for _, name in hub.requests)


NUMBERS = st.lists(st.sampled_from([-1, 0, 1, 2, 32, 1024, 2048, 2**60, 32.0, None]), max_size=3)


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.builds(safetensors, shape=NUMBERS)
    | st.builds(safetensors, data_offsets=NUMBERS)
    | st.integers(0, 2200).map(lambda length: safetensors()[:length])
    | st.binary()
)
def test_damaged_weights_are_refused_or_converted_whole(tmp_path, weights):
    for name, content in (repo_files() | {"model.safetensors": weights}).items():
        (tmp_path / name).write_bytes(content)
    with contextlib.suppress(CannotConvert):
        GgufConverter(tmp_path).write(tmp_path / "out.gguf", lambda *_: None)
        (tensor,) = gguf.GGUFReader(tmp_path / "out.gguf").tensors
        assert tensor.n_elements == 32 * 32
