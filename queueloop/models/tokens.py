"""Estimating a request's input tokens without a tokenizer: an upper bound, and a likely count."""

import io
import json
import math
import re
import string
from dataclasses import dataclass
from functools import lru_cache

from queueloop.models.chat import Prefix, Request
from queueloop.models.features import NOTHING, Feature, Lacking
from queueloop.models.history import OUTPUT_END, as_sent
from queueloop.models.prefix import PREFIXES_KEPT, unpack
from queueloop.models.strict import strict_for_openai

TEMPLATE_TOKENS = 384  # the request's own fields, and a chat template's built-in preamble
MESSAGE_TOKENS = 48
CALL_TOKENS = 224  # a call's id and wrapping, in the call and in its answer
TOOL_TOKENS = 96
TOOL_USE_TOKENS = 1024  # the instructions that a provider adds when any tool or schema is offered
SUBSCHEMA_TOKENS = 48  # what a provider's own rules add to each part of a schema

PATCH_PIXELS = 28  # the finest grid on which common models cut an image, a token to each patch
PATCH_MULTIPLIER = 2  # small OpenAI models count each patch more than once
SMALL_IMAGE_TOKENS = 3000  # some models scale a small image up, or charge a flat rate
GPT_4O_MINI_IMAGE_TOKENS = 2833 + 8 * 5667  # its base and the most tiles
LIKELY_IMAGE_TOKENS = 2500

# Tokens per byte by kind of byte, on the high side of what tokenizers with a small vocabulary need.
LIKELY_RATES = (
    (string.ascii_lowercase.encode(), 0.42),
    (string.ascii_uppercase.encode(), 0.8),
    (b" ", 0.15),
    (bytes(range(0x80, 0x100)), 0.7),
)
# Every tokenizer has learned English best. A line is English if these are a quarter of its plain words.
_COMMON_WORDS = (
    "the and of to that this with for from are is was be by it you your our we they not have has will or "
    "which if in on at as"
)
_ENGLISH = frozenset(_COMMON_WORDS.split())
_ENGLISH_RATE = 0.3  # for each letter of such a word, with its space, and at least one token
_PLAIN_WORD = re.compile(r" ([a-z]{1,12})\b")
_SMALL_CONTEXT = 32_768  # in a larger one, the room gained is not worth the time that words take

_json = json.JSONEncoder(ensure_ascii=False).encode
_escaped_json = json.JSONEncoder().encode


@dataclass(frozen=True)
class TokenCounter:
    model_name: str
    unknown_server: bool  # it may count anything in the request's body, an image's base64 too
    escapes_unicode: bool  # the body spells each character outside ASCII as an escape
    breaks_special_tokens: bool  # a three-byte joiner goes into text such as <|im_end|>

    def upper_bound(self, request: Request) -> int:
        """The upper bound that ceilings rely on, whichever form the request is sent in.

        A token is at least one byte, so bytes bound tokens.
        """
        tokens = _prefix_bound(self, request.prefix)
        for message in request.messages:
            tokens += MESSAGE_TOKENS + self.size(message.text)
            if message.role == "tool":
                tokens += MESSAGE_TOKENS + 6 * message.text.count(OUTPUT_END)
            for call in map(as_sent, message.calls):
                tokens += CALL_TOKENS + 2 * len(call.name) + self.size(call.arguments)
        return tokens + sum(map(self._image_upper_bound, request.images))

    def likely(self, request: Request, lacking: Lacking, context: int) -> int:
        """A cautious estimate. The reply schema takes room in the context only as part of the system text."""
        tokens = _prefix_likely(request.prefix, lacking)
        count = _likely_by_words if context <= _SMALL_CONTEXT else _likely_by_bytes
        for message in request.messages:
            tokens += (32 if message.role == "tool" else 8) + count(message.text)
            tokens += sum(24 + count(call.name + call.arguments) for call in message.calls)
        return tokens + LIKELY_IMAGE_TOKENS * len(request.images)

    def size(self, value: object) -> int:
        """In bytes, as JSON."""
        text = _escaped_json(value) if self.escapes_unicode else _json(value)
        joiners = text.count("<") + text.count("[") if self.breaks_special_tokens else 0
        return len(text.encode("utf-8", "surrogatepass")) + 3 * joiners

    def _image_upper_bound(self, image: bytes) -> int:
        from PIL import Image

        as_text = 4 * math.ceil(len(image) / 3) + 2 * MESSAGE_TOKENS
        try:
            width, height = Image.open(io.BytesIO(image), formats=["JPEG"]).size  # reads the header only
        except (OSError, Image.DecompressionBombError):
            return max(as_text, GPT_4O_MINI_IMAGE_TOKENS)
        patches = math.ceil(width / PATCH_PIXELS) * math.ceil(height / PATCH_PIXELS)
        return max(
            patches * PATCH_MULTIPLIER,
            GPT_4O_MINI_IMAGE_TOKENS if "gpt-4o-mini" in self.model_name else SMALL_IMAGE_TOKENS,
            as_text if self.unknown_server else 0,
        )


@lru_cache(maxsize=4 * PREFIXES_KEPT)
def _prefix_bound(counter: TokenCounter, prefix: Prefix) -> int:
    shared = unpack(prefix, NOTHING)
    schema = shared.reply_schema
    tools = [[tool.name, tool.description, tool.parameters] for tool in shared.tools]
    largest = schema and max(schema, strict_for_openai(schema), key=counter.size)
    # The tools and the schema each go in their own field or in the system text.
    tokens = max(
        counter.size([unpack(prefix, lacking).system, *parts])
        for lacking, parts in (
            (NOTHING, [tools, largest]),
            (frozenset({Feature.TOOLS}), [largest]),
            (frozenset({Feature.ANY_SCHEMA}), [tools]),
            (frozenset({Feature.TOOLS, Feature.ANY_SCHEMA}), []),
        )
    )
    tokens += counter.size(shared.settings.extra_body)
    if tools or schema is not None:
        tokens += TOOL_USE_TOKENS + TOOL_TOKENS * len(tools)
        tokens += SUBSCHEMA_TOKENS * (prefix.reply_schema or "").count("{")
    return tokens + TEMPLATE_TOKENS + MESSAGE_TOKENS + len(counter.model_name.encode())


@lru_cache(maxsize=4 * PREFIXES_KEPT)
def _prefix_likely(prefix: Prefix, lacking: Lacking) -> int:
    """JSON's punctuation merges into few tokens."""
    shared = unpack(prefix, lacking)
    listed = max(0, len(shared.system) - len(prefix.system))
    offered = sum(len(tool.as_json) for tool in shared.tools)
    preamble = TOOL_USE_TOKENS // 4 if offered else 0
    return 40 + _likely_by_words(prefix.system) + preamble + (listed + offered) // 3


def _likely_by_words(text: str) -> int:
    tokens, others = 0.0, []
    for line in text.splitlines(keepends=True):
        words = _PLAIN_WORD.findall(line)
        common = [word for word in words if word in _ENGLISH]
        if 4 * len(common) >= len(words) and len(set(common)) >= 3:
            tokens += sum(max(1, _ENGLISH_RATE * len(word)) for word in words)
            line = _PLAIN_WORD.sub("", line)
        others.append(line)
    return math.ceil(tokens) + _likely_by_bytes("".join(others))


def _likely_by_bytes(text: str) -> int:
    """Digits, punctuation and line ends count as a token each."""
    rest = text.encode("utf-8", "surrogatepass")
    tokens = 0.0
    for kind, rate in LIKELY_RATES:
        without = rest.translate(None, kind)
        tokens += rate * (len(rest) - len(without))
        rest = without
    return math.ceil(tokens) + len(rest)
