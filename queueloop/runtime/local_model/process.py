"""The process that serves a GGUF file through llama.cpp. It runs in its server's folder."""

import ctypes
import json
import os
import sys
import threading
from pathlib import Path

ACCESS_FILE = "access.json"  # the port and the key; a file, because anyone can read a command line

_CONTEXT_TOKENS = 8192  # llama.cpp lowers it for a model that was trained on fewer
_PROMPT_CACHE_MIB = 256
_ERRORS_ONLY = 1  # warnings can quote a reply, and with it a document


def serve(model: str, *libraries: str) -> None:
    # By default OpenMP's threads spin while they wait for each other, which is ten times slower
    # as soon as anything else wants the cores. It reads this when it is loaded.
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")
    for library in libraries:
        ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
    import xllamacpp  # type: ignore[import-untyped]

    access = json.loads(Path(ACCESS_FILE).read_bytes())
    params = xllamacpp.CommonParams()
    params.model.path = model
    params.hostnames = ["127.0.0.1"]
    params.port = access["port"]
    params.api_keys = [access["key"]]
    params.ui = False
    params.endpoint_slots = False
    params.n_parallel = 1
    params.n_ctx = _CONTEXT_TOKENS
    params.cache_prompt = True
    params.cache_ram_mib = _PROMPT_CACHE_MIB
    params.verbosity = _ERRORS_ONLY
    _server = xllamacpp.Server(params)  # serves from its own threads for as long as it is referenced
    threading.Event().wait()


if __name__ == "__main__":
    serve(*sys.argv[1:])
