"""Prints its URL, and serves until standard input ends."""

import argparse
import asyncio
import json
import sys
import time
import traceback
from dataclasses import asdict
from http import HTTPStatus

from benchmarks.server.batch_api import BatchApi
from benchmarks.server.model import PROTOCOLS, Model
from benchmarks.server.wire import Connection, Request, refusal, response


class _Server:
    def __init__(self, latency: float) -> None:
        self._latency = latency
        self._loop = asyncio.get_running_loop()
        self._model = Model()
        self._stats = self._model.stats
        self._batch_api = BatchApi(self._model)

    def serve(self, request: Request, transport: asyncio.Transport) -> None:
        try:
            if request.method == "POST" and request.path in PROTOCOLS:
                self._call(request, transport)
            elif request.path == "/v1/stats":
                self._stats.cpu_seconds = time.process_time()
                transport.write(response(asdict(self._stats)))
            elif (found := self._batch_api.serve(request)) is not None:
                transport.write(response(found))
            else:
                transport.write(refusal(HTTPStatus.NOT_FOUND, "No such path"))
        except Exception as error:  # clients would retry a dropped connection, and hide the cause
            traceback.print_exc()
            transport.write(refusal(HTTPStatus.BAD_REQUEST, f"The script cannot answer this: {error!r}"))

    def _call(self, request: Request, transport: asyncio.Transport) -> None:
        now, stats = time.monotonic(), self._stats
        reply, counts = self._model.call(request.path, json.loads(request.body))
        data = response(reply)
        if not counts:
            transport.write(data)
            return
        stats.first_call = stats.first_call or now
        stats.in_flight += 1
        stats.peak_in_flight = max(stats.peak_in_flight, stats.in_flight)
        if self._latency:
            self._loop.call_at(now + self._latency, self._reply, transport, data)
        else:
            self._reply(transport, data)

    def _reply(self, transport: asyncio.Transport, data: bytes) -> None:
        self._stats.in_flight -= 1
        self._stats.last_reply = time.monotonic()
        if not transport.is_closing():
            transport.write(data)


async def _serve(latency: float, host: str, port: int) -> None:
    serve, loop = _Server(latency).serve, asyncio.get_running_loop()
    server = await loop.create_server(lambda: Connection(serve), host, port, backlog=4096)
    print(f"http://{host}:{server.sockets[0].getsockname()[1]}/v1", flush=True)
    await asyncio.to_thread(sys.stdin.read)  # so it ends with its parent, however that ends


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.server", description=__doc__)
    parser.add_argument("--latency", type=float, default=0.0, help="seconds for each call")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=0)
    asyncio.run(_serve(**vars(parser.parse_args())))
