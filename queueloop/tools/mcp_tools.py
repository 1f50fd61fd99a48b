"""What MCP servers offer, turned into tools: their names, schemas, effects and results."""

import asyncio
import json
import re
from collections import Counter
from collections.abc import Sequence, Set
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.validators import validator_for
from mcp import types
from mcp.shared.exceptions import MCPError

from queueloop.errors import StillStarting, UsageError
from queueloop.models.chat import ToolSpec
from queueloop.tools.mcp_client import STILL_STARTING, McpClient
from queueloop.tools.outputs import Output
from queueloop.tools.tool import KEY_PARAMETER, Call, NoAnswer, Storage, Tool

_MAX_NAME_LENGTH = 64


async def discover(clients: Sequence[McpClient], taken: Set[str], storage: Storage) -> list[Tool]:
    lists = await asyncio.gather(*(client.tools() for client in clients))
    listed = [
        (client, tool)
        for client, tools in zip(clients, lists, strict=True)
        for tool in _allowed(client, tools)
    ]
    names = public_names([(client.name, tool.name) for client, tool in listed], taken)
    return [_tool(name, client, tool, storage) for name, (client, tool) in zip(names, listed, strict=True)]


def public_names(tools: Sequence[tuple[str, str]], taken: Set[str]) -> list[str]:
    """For each (server, tool), a name that is unique and that every provider accepts."""
    uses = Counter([*taken, *(_sanitize_name(tool) for _, tool in tools)])
    used = set(uses)
    names = []
    for server, tool in tools:
        name = _sanitize_name(tool)
        if uses[name] > 1:
            name = stem = _sanitize_name(f"{server}_{tool}")
            number = 1
            while name in used:
                number += 1
                name = f"{stem[: _MAX_NAME_LENGTH - 8]}_{number}"
            used.add(name)
        names.append(name)
    return names


def _sanitize_name(name: str) -> str:
    name = re.sub("[^A-Za-z0-9_-]", "_", name)
    return (name if re.match("[A-Za-z_]", name) else f"_{name}")[:_MAX_NAME_LENGTH]


def _allowed(client: McpClient, tools: list[types.Tool]) -> list[types.Tool]:
    server, offered = client.server, {tool.name: tool for tool in tools}
    for key in ("allow", "effects", "read_only", "verify"):
        names = getattr(server, key)
        if isinstance(names, list | dict) and (unknown := [name for name in names if name not in offered]):
            known = ", ".join(sorted(offered)) or "none"
            raise UsageError(
                f"mcp.{client.name}.{key}: the server has no tool {unknown[0]}. It has: {known}."
            )
    return [offered[name] for name in sorted(offered) if server.allow is None or name in server.allow]


def _tool(name: str, client: McpClient, mcp_tool: types.Tool, storage: Storage) -> Tool:
    parameters, takes_key = _parameters(mcp_tool.input_schema)
    hints = mcp_tool.annotations or types.ToolAnnotations()
    server, verify = client.server, client.server.verify.get(mcp_tool.name)
    declared = _covers(server.effects, mcp_tool.name) or verify or takes_key
    stated = bool(declared or hints.read_only_hint is False or hints.destructive_hint)
    # MCP's default for a tool without hints is that it has side effects and is not idempotent.
    unmarked = not (stated or hints.read_only_hint or _covers(server.read_only, mcp_tool.name))
    effects = stated or unmarked
    idempotent = takes_key or bool(hints.idempotent_hint)

    async def call(request: Call) -> Output:
        args = request.args | {KEY_PARAMETER: request.key} if takes_key else request.args
        try:
            result = await client.call(mcp_tool.name, args, repeatable=idempotent or not effects)
        except MCPError as error:
            result = types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        except (ValueError, RuntimeError) as error:
            raise NoAnswer(f"The server's reply could not be used: {error}") from error
        return await asyncio.to_thread(_store, result, storage)

    spec = ToolSpec(name, mcp_tool.description or "", parameters)
    return Tool(spec, call, effects, idempotent, verify, unmarked)


def _covers(tools: bool | list[str], name: str) -> bool:
    return name in tools if isinstance(tools, list) else tools


def _parameters(schema: dict[str, Any]) -> tuple[dict[str, Any], bool]:
    """The schema that the model sees, and whether the tool takes the idempotency key."""
    try:
        validator_for(schema, default=Draft202012Validator).check_schema(schema)
    except SchemaError:
        schema = {}  # the server judges the arguments itself
    properties = dict(schema.get("properties", {}))
    takes_key = properties.pop(KEY_PARAMETER, None) is not None
    visible = schema | {"type": "object", "properties": properties}
    if isinstance(schema.get("required"), list):
        visible["required"] = [name for name in schema["required"] if name != KEY_PARAMETER]
    return visible, takes_key


def _store(result: types.CallToolResult, storage: Storage) -> Output:
    data = result.structured_content
    text = "\n".join(map(_text, result.content))
    if not text and data is not None:
        text = json.dumps(data, ensure_ascii=False)
    if result.is_error and STILL_STARTING in text[:300].lower():
        raise StillStarting(text[:300])
    cut_off = data.get("cut_off") if isinstance(data, dict) else None
    return storage.store(text, failed=result.is_error, cut_off=cut_off if isinstance(cut_off, str) else None)


def _text(block: types.ContentBlock) -> str:
    match block:
        case (
            types.TextContent(text=text)
            | types.EmbeddedResource(resource=types.TextResourceContents(text=text))
        ):
            return text
        case types.ResourceLink():
            return f"(a link to {block.uri})"
    return f"({block.type} content, which cannot be shown)"
