"""How much of an item that is too long for the model it has been shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from queueloop.core.formatting import shortened
from queueloop.loop.actions import Observation
from queueloop.tools.read_output import READ_OUTPUT, byte_range_read


@dataclass
class Coverage:
    text: str
    opens_input: bool  # else the input has a proposal's view in the item's place
    _is_whole: bool = False
    _shown: list[tuple[int, int]] = field(default_factory=list)  # from and to, in bytes
    _fetched: list[tuple[int, int]] = field(default_factory=list)  # by the latest step, for the next to show

    def add_step(self, stored_input: Mapping[str, Any], observations: Sequence[Observation]) -> None:
        """From the input as it was journaled, so that a replay counts the same."""
        characters = stored_input.get("item_shortened")
        self._is_whole |= not characters
        if self._is_whole:
            return
        if self.opens_input:
            self._shown.append((0, len(self.text[:characters].encode(errors="replace"))))
        if len(stored_input["messages"]) > 1:  # else there was no room even for the last step's output
            self._shown += self._fetched
        self._fetched = [
            window
            for seen in observations
            if seen.action and seen.action.tool == READ_OUTPUT.name and seen.action.args.get("ref") == "item"
            if (window := byte_range_read(seen.action.args, seen.output))
        ]

    def doubts(self) -> list[str]:
        if self._is_whole:
            return []
        content = self.text.encode(errors="replace")
        gaps, reached = [], 0
        for start, end in (*sorted(self._shown), (len(content), len(content))):
            if content[reached:start].strip():
                gaps.append((reached, start))
            reached = max(reached, end)
        if not gaps:
            return []
        unread = sum(end - start for start, end in gaps)
        words = " ".join(content[slice(*gaps[0])].lstrip()[:240].decode(errors="ignore").split())
        return [
            f"The item is too long for the model, which did not read {unread:,} of its {len(content):,} "
            f'bytes, starting at "{shortened(words, 60)}".'
        ]
