"""Parts of a request that a server may reject, each of which has a plainer form to fall back on."""

import re
from collections import OrderedDict
from enum import Enum, auto

from queueloop.models.chat import CallFailed, ErrorKind, Request
from queueloop.models.transport import HttpTrace

_SCHEMAS_KEPT = 256


class Feature(Enum):
    RESPONSES = auto()  # else chat completions
    MAX_TOKENS = auto()  # else max_completion_tokens
    CACHE_OPTIONS = auto()  # else none of OpenAI's cache and tier fields
    TOOL_MESSAGES = auto()  # else the history is plain text
    TOOLS = auto()  # else they are listed in the system text
    STRICT = auto()  # else the schema goes as given, or as a tool
    THIS_SCHEMA = auto()  # else it goes in the system text
    ANY_SCHEMA = auto()  # likewise


Lacking = frozenset[Feature]
NOTHING: Lacking = frozenset()
_OF_ONE_SCHEMA = frozenset({Feature.STRICT, Feature.THIS_SCHEMA})

_TOOLS = r"\b(tools?([ _-](choice|use|calls?|calling))?|function[ _-]?call(s|ing)?|functions)\b"
_NO_SUPPORT = r"(not|n't) (\w+ )?(support|enabled|allowed|permitted|available|implemented)|unsupported"
_UNKNOWN = r"unrecogni[sz]ed|unknown (field|param|arg)|unexpected (keyword|field)|extra_forbidden"
_BAD_SCHEMA = r"invalid (json.?)?schema|schema.{0,60}(invalid|complex|too many|features)|grammar"
# How servers word each rejection. The first match wins.
_REJECTIONS = {
    Feature.MAX_TOKENS: r"use \W{0,2}max_completion_tokens",
    Feature.CACHE_OPTIONS: r"prompt_cache|service_tier",
    Feature.TOOL_MESSAGES: r"after role \W{0,2}tool|roles must alternate|(unknown|invalid|unsupported) role"
    r"|reasoning_content|thought.?signature|expected \W{0,2}thinking|start with a thinking block",
    Feature.TOOLS: r"enable-auto-tool-choice|tool-call-parser|requires --jinja|that support tool"
    rf"|({_NO_SUPPORT}|{_UNKNOWN}).{{0,60}}{_TOOLS}|{_TOOLS}.{{0,60}}({_NO_SUPPORT})",
    Feature.STRICT: rf"{_BAD_SCHEMA}|\bstrict\b",
    Feature.THIS_SCHEMA: _BAD_SCHEMA,
    Feature.ANY_SCHEMA: r"response.?(format|schema|mime)|json.?(schema|mode|object)|structured.?output"
    r"|guided.?(json|decoding)|text\.format|output.?(config|format)",
}


class KnownLimits:
    """What one server is known to lack."""

    def __init__(self, lacking: Lacking) -> None:
        self._lacking = lacking
        self._by_schema: OrderedDict[str | None, Lacking] = OrderedDict()

    def lacking(self, request: Request) -> Lacking:
        of_schema = self._by_schema.get(request.prefix.reply_schema)
        return self._lacking | of_schema if of_schema else self._lacking

    def learn(self, request: Request, lacking: Lacking) -> None:
        self._lacking |= lacking - _OF_ONE_SCHEMA
        if of_schema := lacking & _OF_ONE_SCHEMA:
            self._by_schema[request.prefix.reply_schema] = of_schema
            if len(self._by_schema) > _SCHEMAS_KEPT:
                self._by_schema.popitem(last=False)


def is_rejection(failure: CallFailed) -> bool:
    return failure.kind in (ErrorKind.REJECTED, ErrorKind.UNKNOWN_MODEL) and not failure.billed


def rejected_feature(trace: HttpTrace, used: set[Feature]) -> Feature | None:
    """Which of the features that a rejected request used is the likely cause."""
    if Feature.RESPONSES in used and trace.status in (404, 405, 501):
        return Feature.RESPONSES
    error = trace.body[:8000]
    named = (each for each, words in _REJECTIONS.items() if each in used and re.search(words, error, re.I))
    return next(named, None)


def used_by(request: Request, lacking: Lacking) -> set[Feature]:
    """The features that a request uses on any route."""
    used = set()
    if request.tools and Feature.TOOLS not in lacking:
        used.add(Feature.TOOLS)
        if any(message.calls for message in request.messages):
            used.add(Feature.TOOL_MESSAGES)
    if request.reply_schema is not None and takes_schema(lacking):
        used |= {Feature.THIS_SCHEMA, Feature.ANY_SCHEMA, Feature.STRICT}
    return used - lacking


def takes_schema(lacking: Lacking) -> bool:
    return Feature.THIS_SCHEMA not in lacking and Feature.ANY_SCHEMA not in lacking
