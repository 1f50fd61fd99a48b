"""The Python API. Work happens in other processes, so its calls are safe inside a running event loop."""
