"""The tools that a model can call: Python functions, MCP servers, `fetch`, `read_output` and search."""
