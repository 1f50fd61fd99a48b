"""The part of a request that a batch's items share, in the form that a server can take."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from queueloop.models.chat import Prefix, ToolSpec
from queueloop.models.features import Feature, Lacking, takes_schema
from queueloop.models.settings import ModelSettings
from queueloop.models.tool_schemas import with_object_root
from queueloop.models.transport import sanitise

PREFIXES_KEPT = 64
SCHEMA_NAME = "r"  # required, and paid for in every call
TOOLS_TEXT = 'To call a tool, reply with a line of JSON: {"tool": NAME, "args": {...}}. The tools:'
SCHEMA_TEXT = "Reply with JSON that fits this schema:"

compact_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


@dataclass(frozen=True)
class Shared:
    """Calls share these values, so they must not be edited."""

    system: str
    tools: tuple[ToolSpec, ...]
    reply_schema: dict[str, Any] | None
    settings: ModelSettings


@lru_cache(maxsize=4 * PREFIXES_KEPT)
def unpack(prefix: Prefix, lacking: Lacking) -> Shared:
    """The tools and the schema move into the system text if the server lacks the fields for them."""
    texts = [sanitise(prefix.system)] if prefix.system.strip() else []
    tools = tuple(ToolSpec(*json.loads(sanitise(tool))) for tool in prefix.tools)
    schema = None if prefix.reply_schema is None else json.loads(sanitise(prefix.reply_schema))
    if tools and Feature.TOOLS in lacking:
        lines = (f"- {tool.name}: {tool.description} {compact_json(tool.parameters)}" for tool in tools)
        texts.append("\n".join([TOOLS_TEXT, *lines]))
        tools = ()
    if schema is not None and not takes_schema(lacking):
        texts.append(f"{SCHEMA_TEXT} {compact_json(schema)}")
        schema = None
    settings = ModelSettings.model_validate_json(prefix.settings)
    return Shared("\n\n".join(texts), tuple(map(with_object_root, tools)), schema, settings)
