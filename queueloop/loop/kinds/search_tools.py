"""The index as a model's tools."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from queueloop.core.limits import Limits
from queueloop.errors import UsageError
from queueloop.loop.kinds.forms import OwnTools
from queueloop.loop.prompt_texts import prompt_text
from queueloop.models.chat import ToolSpec
from queueloop.runtime.blobs import Blobs
from queueloop.tools.outputs import Output, store_output
from queueloop.tools.search.index import SearchIndex
from queueloop.tools.search.passages import Passage

SEARCH, READ, QUERY = "search_documents", "read_document", "query_tables"
PASSAGES = 8  # of one search


def listing(passages: Sequence[Passage]) -> str:
    blocks = (
        f"[{each.source}{f', page {each.page}' if each.page else ''}] {each.title}\n{each.text}"
        for each in passages
    )
    return "\n\n".join(blocks) or prompt_text("nothing_found")


@dataclass(frozen=True)
class SearchTools:
    index: SearchIndex
    blobs: Blobs
    limits: Limits

    def tools(self) -> OwnTools:
        """Blocks."""
        tools = [
            self._tool(
                SEARCH,
                "words",
                prompt_text(SEARCH),
                lambda words: listing(self.index.search(words, limit=PASSAGES)),
            ),
            self._tool(READ, "source", prompt_text(READ), self._read),
        ]
        if tables := self.index.tables():
            query = partial(self.index.query, seconds=self.limits.tool_timeout)
            tools.append(self._tool(QUERY, "sql", prompt_text(QUERY, tables=tables), query))
        return tools

    def stored(self, text: str, *, failed: bool = False) -> Output:
        """Blocks."""
        limits = self.limits
        return store_output(
            text, self.blobs, shown_bytes=limits.shown_bytes, stored_bytes=limits.stored_bytes, failed=failed
        )

    def _read(self, source: str) -> str:
        if not (passages := self.index.passages(source.strip("[] "))):
            raise UsageError(f"There is no source {source[:200]!r}. Give a name as a search shows it.")
        return "\n".join(passage.text for passage in passages)

    def _tool(
        self, name: str, argument: str, description: str, run: Callable[[str], str]
    ) -> tuple[ToolSpec, Any]:
        def call(args: dict[str, Any]) -> Output:
            try:
                return self.stored(run(args[argument]))
            except UsageError as error:
                return self.stored(str(error), failed=True)

        properties = {argument: {"type": "string", "maxLength": 10_000}}
        spec = ToolSpec(
            name, description, {"type": "object", "properties": properties, "required": [argument]}
        )
        return spec, lambda args: asyncio.to_thread(call, args)
