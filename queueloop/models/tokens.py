"""Estimating a request's input tokens without a tokenizer: an upper bound, and a likely count."""

import io
import json
import math
import string
from dataclasses import dataclass

from PIL import Image

from queueloop.models.chat import Request

TEMPLATE_TOKENS = 384  # the request's own fields, and a chat template's built-in preamble
MESSAGE_TOKENS = 48
TOOL_TOKENS = 96
TOOL_USE_TOKENS = 1024  # the instructions that a provider adds when any tool is offered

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


@dataclass(frozen=True)
class TokenCounter:
    model_name: str
    unknown_server: bool  # it may count anything in the request's body, an image's base64 too
    escapes_unicode: bool  # the body spells each character outside ASCII as an escape
    breaks_special_tokens: bool  # pydantic-ai puts a three-byte joiner into text such as <|im_end|>

    def upper_bound(self, request: Request) -> int:
        """The upper bound that ceilings rely on. A token is at least one byte, so bytes bound tokens."""
        texts = [request.system, *(message.text for message in request.messages)]
        sent = _json([texts, request.reply_schema], escaped=self.escapes_unicode)
        sent += _tools_json(request, escaped=self.escapes_unicode)
        tokens = len(sent.encode("utf-8", "surrogatepass"))
        tokens += TEMPLATE_TOKENS + len(self.model_name.encode()) + MESSAGE_TOKENS * len(texts)
        if request.tools:
            tokens += TOOL_USE_TOKENS + TOOL_TOKENS * len(request.tools)
        if self.breaks_special_tokens:
            tokens += 3 * sum(text.count("<") + text.count("[") for text in texts)
        return tokens + sum(self._image_upper_bound(image) for image in request.images)

    def likely(self, request: Request) -> int:
        """A cautious estimate. The reply schema is left out, as it takes no room in the context."""
        texts = [request.system, *(message.text for message in request.messages)]
        tokens = 32 + sum(8 + _likely_tokens(text) for text in texts)
        if request.tools:
            # JSON's punctuation merges into few tokens.
            tokens += TOOL_USE_TOKENS // 4 + len(_tools_json(request)) // 3
        return tokens + LIKELY_IMAGE_TOKENS * len(request.images)

    def _image_upper_bound(self, image: bytes) -> int:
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


def _likely_tokens(text: str) -> int:
    """Digits, punctuation and line ends count as a token each."""
    rest = text.encode("utf-8", "surrogatepass")
    tokens = 0.0
    for kind, rate in LIKELY_RATES:
        without = rest.translate(None, kind)
        tokens += rate * (len(rest) - len(without))
        rest = without
    return math.ceil(tokens) + len(rest)


def _tools_json(request: Request, *, escaped: bool = False) -> str:
    text = f"[{', '.join(tool.as_json for tool in request.tools)}]"
    return _json(json.loads(text), escaped=True) if escaped and not text.isascii() else text


def _json(value: object, *, escaped: bool = False) -> str:
    return json.dumps(value, ensure_ascii=escaped, default=str)
