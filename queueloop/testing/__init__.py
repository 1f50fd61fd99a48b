"""Runs a job on one item with scripted replies, in the test's own process and with no server."""

from queueloop.testing.replies import Replies, Reply, Request, ask, submit, text, tool
from queueloop.testing.report import Run, ToolCall
from queueloop.testing.running import arun, run

__all__ = ["Replies", "Reply", "Request", "Run", "ToolCall", "arun", "ask", "run", "submit", "text", "tool"]
