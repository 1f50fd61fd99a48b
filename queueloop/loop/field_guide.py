"""A schema's words, moved into the system text: vLLM, llama.cpp and Ollama never show a model its schema."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

_NOISE = ("default", "$comment", "deprecated", "readOnly", "writeOnly")


class FieldGuide:
    """Takes descriptions and examples out of the schema that it is given, so that they are paid once."""

    def __init__(self, schema: dict[str, Any], definitions: Mapping[str, Any], instructions: str) -> None:
        self._definitions = {f"#/$defs/{name}": part for name, part in definitions.items()}
        self._instructions = instructions
        self._described_at: dict[str, str] = {}
        self._notes: dict[str, list[str]] = {}  # by path
        self._visit(schema, "")

    @property
    def lines(self) -> list[str]:
        return [": ".join(filter(None, (path, " ".join(notes)))) for path, notes in self._notes.items()]

    def _visit(self, schema: Any, path: str) -> None:
        if not isinstance(schema, dict):
            return
        for note in self._take_notes(schema):
            self._notes.setdefault(path, []).append(note)
        for name, part in schema.get("properties", {}).items():
            inner = f"{path}.{name}" if path else name
            if name not in schema.get("required", ()) and not _is_named(name, self._instructions):
                self._notes.setdefault(inner, [])  # a model leaves out what it has not heard of
            self._visit(part, inner)
        self._visit(schema.get("items"), f"{path}[]")
        self._visit(schema.get("additionalProperties"), f"{path}.*")
        for index, part in enumerate(schema.get("prefixItems", ())):
            self._visit(part, f"{path}[{index}]")
        for part in (*schema.get("allOf", ()), *schema.get("anyOf", ()), *schema.get("oneOf", ())):
            self._visit(part, path)
        if (reference := schema.get("$ref")) in self._described_at:
            if (earlier := self._described_at[reference]) != path:
                self._notes.setdefault(path, []).append(f"Like {earlier or 'the whole result'}.")
        elif reference:
            self._described_at[reference] = path
            self._visit(self._definitions.get(reference), path)

    def _take_notes(self, schema: dict[str, Any]) -> Iterator[str]:
        for keyword in _NOISE:
            schema.pop(keyword, None)
        description = str(schema.pop("description", "")).strip()
        values = [schema["const"]] if "const" in schema else schema.get("enum", ())
        choices = [each if isinstance(each, str) else json.dumps(each) for each in values if each is not None]
        # A description may belong to this branch's one value.
        if (description and "const" in schema) or not all(
            _is_named(each, f"{self._instructions} {description}") for each in choices
        ):
            yield "|".join(choices)
        if description:
            yield description
        if examples := schema.pop("examples", None):
            yield f"Examples: {json.dumps(examples, ensure_ascii=False)}"
        if values and schema.get("type") == "string" and all(isinstance(each, str) for each in values):
            del schema["type"]  # the values say it


def _is_named(word: str, text: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text, re.IGNORECASE))
