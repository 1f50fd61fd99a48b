"""Builds the FastAPI application."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Response
from fastapi.staticfiles import StaticFiles

from queueloop.dashboard import errors, monitoring, pages, routes
from queueloop.dashboard.access import AllowedHosts, Tokens
from queueloop.dashboard.background import BackgroundWork
from queueloop.dashboard.middleware import SecurityMiddleware
from queueloop.dashboard.redis_link import RedisLink
from queueloop.dashboard.standing_workers import StandingWorkers
from queueloop.runtime.isolation import Isolation


class _RevalidatedStaticFiles(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers["Cache-Control"] = "private, no-cache"
        return response


def create_app(
    link: RedisLink, background: BackgroundWork, workers: StandingWorkers, tokens: Tokens, hosts: AllowedHosts
) -> FastAPI:
    @contextlib.asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        app.state.isolation = Isolation(processes=2, memory_mb=link.settings.process_memory_mb)
        try:
            yield
        finally:
            await app.state.isolation.close()

    app = FastAPI(
        title="queueloop",
        version=version("queueloop"),
        lifespan=lifespan,
        docs_url=None,  # both of these pages load from the internet
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.link, app.state.background, app.state.workers = link, background, workers
    app.state.closing = asyncio.Event()  # ends the requests that wait
    app.add_middleware(SecurityMiddleware, tokens, hosts)
    for kind in errors.EXPECTED:
        app.add_exception_handler(kind, errors.handle_exception)
    for part in (routes, monitoring, pages):
        app.include_router(part.router)
    app.mount("/static", _RevalidatedStaticFiles(packages=[("queueloop.dashboard", "static")]))
    return app
