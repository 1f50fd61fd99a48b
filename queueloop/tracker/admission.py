"""Where one process's calls for one batch and model queue, so that only the first keeps asking Redis."""

import asyncio
import random
import time
from collections import deque
from collections.abc import Awaitable, Callable

Decision = tuple[str, float | None]  # of reserve.lua

_POLL_SECONDS = 0.1
_LONGEST_WAIT = 0.5  # so that a pause or a shutdown reaches the calls that are waiting
_GIVE_WAY = 0.005  # each lost turn adds this to the shortest wait, so that many workers do not keep asking
_STAGGER_SECONDS, _STAGGERED_CALLS, _LONGEST_STAGGER = 0.002, 64, 0.25


class AdmissionQueue:
    def __init__(self) -> None:
        self._line: deque[asyncio.Future[None]] = deque()
        self._timer: asyncio.TimerHandle | None = None
        self._wants_a_place = False  # only the end of a call can let the next one go
        self._lost_turns = 0
        self._first_wave: asyncio.Lock | None = asyncio.Lock()
        self._staggered = 0
        self._stagger_ends = time.monotonic() + _LONGEST_STAGGER

    async def admit(self, reserve: Callable[[], Awaitable[Decision]], place: int | None = None) -> str:
        """Ask until the verdict is not to wait. If there is a line, join it at `place`, else at its end."""
        await self._stagger()
        seconds: float | None = 0
        try:
            if self._line:
                await self._stand(len(self._line) if place is None else place)
            while (verdict := await reserve())[0] == "wait":
                self._lost_turns += 1
                self._open_in(verdict[1])
                await self._stand(0)
            if verdict[0] == "granted":
                self._lost_turns, seconds = 0, verdict[1]
            return verdict[0]
        finally:
            if seconds == 0:
                self._let_go(2)  # so that the line empties ever faster once nothing holds it
            else:
                self._open_in(seconds)

    def call_ended(self) -> None:
        self._first_wave = None
        if self._wants_a_place:
            self._let_go(1)

    async def _stagger(self) -> None:
        """The first calls leave in single file, so that a refusal is heard before all of them are sent."""
        if self._first_wave:
            async with self._first_wave:
                self._staggered += 1
                if self._staggered <= _STAGGERED_CALLS and time.monotonic() < self._stagger_ends:
                    await asyncio.sleep(_STAGGER_SECONDS)

    async def _stand(self, place: int) -> None:
        turn = asyncio.get_running_loop().create_future()
        self._line.insert(place, turn)
        await turn

    def _open_in(self, seconds: float | None) -> None:
        self._wants_a_place = seconds is None
        if seconds is None:
            seconds = _POLL_SECONDS * (0.5 + random.random())
        seconds = max(seconds, random.random() * min(_POLL_SECONDS, _GIVE_WAY * (self._lost_turns - 2)))
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(min(seconds, _LONGEST_WAIT), self._let_go, 1)

    def _let_go(self, count: int) -> None:
        """Whoever is let go ends by opening the turnstile again, now or later, so the line never stalls."""
        while count and self._line:
            if not (turn := self._line.popleft()).done():
                turn.set_result(None)
                count -= 1
