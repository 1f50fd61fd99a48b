"""Checking a claim: its quotation must be in the source that it cites, and must hold its figures."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from queueloop.core.formatting import shortened
from queueloop.loop.kinds.research_state import Claim, DroppedClaim, VerifiedClaim
from queueloop.loop.kinds.search_tools import QUERY
from queueloop.loop.toolset import Action
from queueloop.tools.search.index import SearchIndex
from queueloop.tools.search.query import values_in
from queueloop.tools.search.quotations import contains_quote, normalize_text, unsupported_terms

_PAGE = re.compile(r",? (?:page|p\.) ?\d+$")


@dataclass(frozen=True)
class ToolResult:
    """What a tool returned."""

    ref: str
    action: Action
    text: str


@dataclass
class Evidence:
    question: str
    index: SearchIndex | None
    outputs: list[ToolResult] = field(default_factory=list)

    def verify(self, claim: Claim) -> VerifiedClaim | DroppedClaim:
        """Blocks."""
        source = claim.source.strip().removeprefix("[").removesuffix("]")
        located = self._in_document(claim, source) or self._in_output(claim, source)
        if not located:
            return DroppedClaim(
                claim.claim, f"its quotation is not in {shortened(source, 120) or 'a named source'}"
            )
        found, background = located
        quotes = found.values or f"{claim.quote} {found.title} {found.cited}"
        if missing := unsupported_terms(claim.claim, quotes, background, self.question):
            return DroppedClaim(claim.claim, f"its quotation does not show {', '.join(missing[:5])}")
        return found

    def _in_document(self, claim: Claim, cited: str) -> tuple[VerifiedClaim, str] | None:
        for source in (cited, claim.source, _PAGE.sub("", cited)):
            passages = self.index.passages(source) if self.index else []
            whole = " ".join(passage.text for passage in passages)
            if contains_quote(whole, claim.quote):
                pairs = zip(passages, [*passages[1:], passages[-1]], strict=True)
                holder = next(
                    (each for each in passages if contains_quote(each.text, claim.quote)), None
                ) or next(
                    (
                        first
                        for first, second in pairs
                        if contains_quote(f"{first.text} {second.text}", claim.quote)
                    ),
                    passages[0],
                )
                return VerifiedClaim(claim.claim, claim.quote, source, holder.page, holder.title), whole
        return None

    def _in_output(self, claim: Claim, cited: str) -> tuple[VerifiedClaim, str] | None:
        for seen in reversed(self.outputs):
            args = " ".join(_texts(seen.action.args))
            names_the_call = cited in (seen.ref, seen.action.tool, f"{seen.action.tool} {seen.ref}") or (
                len(cited) > 3 and normalize_text(cited) in normalize_text(args)
            )
            # A tool that repeats what it was asked has shown nothing.
            if contains_quote(args, claim.quote):
                continue
            if seen.action.tool == QUERY and self.index and self.index.tables():
                if (names_the_call or contains_quote(seen.text, cited)) and (
                    located := _in_rows(claim, seen)
                ):
                    return located
                continue
            for block in _blocks(seen.text):
                if contains_quote(block, claim.quote) and (names_the_call or contains_quote(block, cited)):
                    source = f"{seen.action.tool}: {shortened(args, 400)}" if names_the_call else cited
                    return VerifiedClaim(claim.claim, claim.quote, source, None, ""), f"{block} {args}"
            if names_the_call and contains_quote(seen.text, claim.quote):
                source = f"{seen.action.tool}: {shortened(args, 400)}"
                return VerifiedClaim(claim.claim, claim.quote, source, None, ""), f"{seen.text} {args}"
        return None


def _in_rows(claim: Claim, seen: ToolResult) -> tuple[VerifiedClaim, str] | None:
    """The model wrote the query and the names of its columns, so only the values can show a figure."""
    from queueloop.tools.search.lineage import subject_of  # its parser is slow to import

    sql = seen.action.args["sql"]
    if not (contains_quote(seen.text, claim.quote) and (values := values_in(claim.quote, sql))):
        return None
    source, subject = f"{QUERY}: {shortened(sql, 400)}", subject_of(sql)
    rows = " / ".join(values_in(row, sql) for row in seen.text.splitlines())
    return VerifiedClaim(
        claim.claim, claim.quote, source, None, "", values=values, subject=subject
    ), f"{rows} / {subject}"


def _blocks(text: str) -> Iterator[str]:
    """A search server's hits one by one, so that the words of one are not credited to another."""
    decoder, position = json.JSONDecoder(), 0
    text = text.strip()
    try:
        while position < len(text):
            value, position = decoder.raw_decode(text, position)
            yield from _hits(value)
            position += len(rest := text[position : position + 100]) - len(rest.lstrip())
    except (ValueError, RecursionError):
        yield from re.split(r"\n\s*\n", text[position:])


def _hits(value: Any) -> Iterator[str]:
    parts = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else [value]
    lists = [
        part for part in parts if isinstance(part, list) and any(isinstance(each, dict) for each in part)
    ]
    if isinstance(value, list):
        lists = [value]
    else:
        yield " ".join(text for part in parts if part not in lists for text in _texts(part))
    for hits in lists:
        for hit in hits:
            yield from _hits(hit)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)
    else:
        yield str(value)
