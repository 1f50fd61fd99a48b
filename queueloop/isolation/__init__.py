"""Calling a function in a reusable process that can be killed, with caps on its time and memory."""

from queueloop.isolation.inside import ask_host, log_in_parent, resolve, run_to_end
from queueloop.isolation.pool import Isolation, Scope
from queueloop.isolation.process import Host, IsolatedFailure

__all__ = [
    "Host",
    "IsolatedFailure",
    "Isolation",
    "Scope",
    "ask_host",
    "log_in_parent",
    "resolve",
    "run_to_end",
]
