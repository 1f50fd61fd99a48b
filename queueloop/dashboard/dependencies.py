"""What a route asks for by a parameter's type."""

from typing import Annotated, cast

from fastapi import Depends, Request

from queueloop.dashboard.access import Caller
from queueloop.dashboard.background import BackgroundWork
from queueloop.runtime.isolation import Isolation
from queueloop.tracker.session import Session


async def _caller(request: Request) -> Caller:
    return cast(Caller, request.state.caller)


async def _session(request: Request) -> Session:
    return cast(Session, request.app.state.link.session())


async def _callers_session(request: Request) -> Session:
    return (await _session(request)).acting_as((await _caller(request)).name)


async def _upkeep(request: Request) -> BackgroundWork:
    return cast(BackgroundWork, request.app.state.upkeep)


async def _isolation(request: Request) -> Isolation:
    return cast(Isolation, request.app.state.isolation)


Who = Annotated[Caller, Depends(_caller)]
OpenSession = Annotated[Session, Depends(_session)]
CallersSession = Annotated[Session, Depends(_callers_session)]  # its changes are logged as the caller's
Background = Annotated[BackgroundWork, Depends(_upkeep)]
Parsers = Annotated[Isolation, Depends(_isolation)]
