"""Calling a function in a reusable process that can be killed, with caps on its time and memory."""

from queueloop.runtime.isolation.child import ask_host, await_if_needed, is_isolated, log_in_parent, resolve
from queueloop.runtime.isolation.constant import Constant
from queueloop.runtime.isolation.pool import Isolation, Scope
from queueloop.runtime.isolation.process import Host, IsolatedFailure

__all__ = [
    "Constant",
    "Host",
    "IsolatedFailure",
    "Isolation",
    "Scope",
    "ask_host",
    "await_if_needed",
    "is_isolated",
    "log_in_parent",
    "resolve",
]
