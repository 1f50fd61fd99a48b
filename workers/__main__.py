"""Starts a worker process. Its imports are most of the time before a batch's first call."""

import sys
from typing import Any

from queueloop.core.slow_imports import slow_imports

if __name__ == "__main__":
    modules: dict[str, Any] = sys.modules
    with slow_imports():
        modules["rich"] = None  # structlog would import it, for tracebacks that a worker never draws
        import structlog  # noqa: F401

        del modules["rich"]
        from .process import main
    main()
