"""A scripted model in a process of its own, which answers the tickets of `task.py`.

with ModelServer(latency=0.2) as server:
    ...  # point --base-url at server.url
    print(server.stats().rate)

It speaks chat completions, Responses, Anthropic's Messages and OpenAI's Batch API.
"""

import json
import subprocess
import sys
import urllib.request
from pathlib import Path
from typing import Self

from benchmarks.server.stats import Stats, Tokens


class ModelServer:
    def __init__(self, latency: float = 0.0, host: str = "127.0.0.1") -> None:
        self._flags = ["--latency", str(latency), "--host", host]

    def __enter__(self) -> Self:
        self._process = subprocess.Popen(
            [sys.executable, "-m", "benchmarks.server", *self._flags],
            cwd=Path(__file__).parents[2],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert self._process.stdout
        self.url: str = self._process.stdout.readline().strip()
        if not self.url:
            raise RuntimeError("The model server did not start; see the lines above.")
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.communicate()

    def stats(self) -> Stats:
        without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with without_proxy.open(f"{self.url}/stats", timeout=30) as response:
            fields = json.load(response)
        return Stats(**fields | {"tokens": [Tokens(**each) for each in fields["tokens"]]})
