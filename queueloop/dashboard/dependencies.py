"""FastAPI dependencies, as annotated types for the routes' parameters."""

from typing import Annotated, cast

from fastapi import Depends, Request

from queueloop.dashboard.background import BackgroundWork
from queueloop.dashboard.standing_workers import StandingWorkers
from queueloop.runtime.isolation import Isolation
from queueloop.tracker.session import Session


async def _session(request: Request) -> Session:
    return cast(Session, request.app.state.link.session())


async def _user_session(request: Request) -> Session:
    return (await _session(request)).acting_as(request.state.user.name)


async def _background(request: Request) -> BackgroundWork:
    return cast(BackgroundWork, request.app.state.background)


async def _workers(request: Request) -> StandingWorkers:
    return cast(StandingWorkers, request.app.state.workers)


async def _isolation(request: Request) -> Isolation:
    return cast(Isolation, request.app.state.isolation)


OpenSession = Annotated[Session, Depends(_session)]
UserSession = Annotated[Session, Depends(_user_session)]  # the change log names the request's user
Background = Annotated[BackgroundWork, Depends(_background)]
Workers = Annotated[StandingWorkers, Depends(_workers)]
ParserPool = Annotated[Isolation, Depends(_isolation)]
