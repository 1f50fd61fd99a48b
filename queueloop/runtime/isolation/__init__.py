"""Calling a function in a reusable process that can be killed, with caps on its time and memory."""

from queueloop.runtime.isolation.child import (
    ask_host,
    await_if_needed,
    failure_of,
    is_isolated,
    log_in_parent,
    resolve,
)
from queueloop.runtime.isolation.constant import Constant
from queueloop.runtime.isolation.in_process import InProcessCall, cached_by_reference, in_process_call
from queueloop.runtime.isolation.pool import CodeRunner, Isolation, Scope
from queueloop.runtime.isolation.process import Host, IsolatedFailure

__all__ = [
    "CodeRunner",
    "Constant",
    "Host",
    "InProcessCall",
    "IsolatedFailure",
    "Isolation",
    "Scope",
    "ask_host",
    "await_if_needed",
    "cached_by_reference",
    "failure_of",
    "in_process_call",
    "is_isolated",
    "log_in_parent",
    "resolve",
]
