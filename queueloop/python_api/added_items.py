"""`Batch.add`: its arguments, and the work that follows while the program goes on."""

import threading
import time
from collections.abc import Mapping
from functools import partial
from typing import Any

import structlog

from queueloop.api import runs
from queueloop.api.adding import NewItem
from queueloop.core.tracebacks import explain
from queueloop.errors import NotFound, UsageError
from queueloop.python_api.background import BackgroundRun
from queueloop.python_api.keep_alive import connected
from queueloop.runtime.script_code import held_script
from queueloop.settings import Settings
from queueloop.tracker.session import Session

_POLL_SECONDS = 0.5
_KEYS = {"id", "input", "priority"}

log = structlog.get_logger()


def has_item_form(given: Any) -> bool:
    """Whether it is an item as the JSON API takes one, and not an input."""
    return isinstance(given, Mapping) and "input" in given and given.keys() <= _KEYS


def new_item(given: Any, index: int) -> NewItem:
    if not has_item_form(given):
        form = '{"id": ..., "input": ..., "priority": ...}'
        raise UsageError(f"items.{index}: give {form}, of which only input is required. Nothing was added.")
    return NewItem(**given)


class WorkInBackground:
    """One thread at a time finishes the batch's work. Items that are added meanwhile get another round."""

    def __init__(self, settings: Settings, batch: str, code: object) -> None:
        self._settings = settings
        self._batch = batch
        self._code = code  # held, since the program may drop its `Batch` before the work is done
        self._lock = threading.Lock()
        self._is_requested = self._is_working = False

    def request(self) -> None:
        with self._lock:
            self._is_requested = True
            if not self._is_working:
                self._is_working = True
                BackgroundRun(self._work)

    def _work(self, run: BackgroundRun[None]) -> None:
        finish = partial(runs.finish_work, batch=self._batch, watcher=run, failures_before=0)
        while self._take_request(run):
            try:
                with connected(self._settings) as session:
                    finish(session, waits_for_provider=True)
                    while self._has_resumed(session, run):
                        finish(session, waits_for_provider=True)
            except (NotFound, KeyboardInterrupt):
                pass  # the batch has been deleted, or the program ends
            except Exception as error:  # nobody waits for this thread
                log.error("upkeep_failed", batch=self._batch, cause=explain(error))

    def _has_resumed(self, session: Session, run: BackgroundRun[None]) -> bool:
        """Waits out a daily ceiling or an outage, as a standing worker would."""
        while not run.is_interrupted and (state := session.batches.state(self._batch)).summary.left:
            if not state.summary.stopped_by:
                return not state.script or held_script(state.script) is not None
            if state.resumes_at is None:
                return False
            if state.now >= state.resumes_at:
                session.batches.resume(self._batch)
                return True
            time.sleep(_POLL_SECONDS)
        return False

    def _take_request(self, run: BackgroundRun[None]) -> bool:
        with self._lock:
            self._is_working, self._is_requested = self._is_requested and not run.is_interrupted, False
            return self._is_working
