"""The tokens that a reply's body counts, in any provider's format."""

from typing import Any, NamedTuple


class Usage(NamedTuple):
    """0 for a count that the server did not report. `input` includes the cached tokens."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


def usage_in(body: Any) -> Usage:
    usage = field_of(body, "usage") or field_of(body, "usageMetadata")
    # Only Anthropic leaves the cached tokens out of its input count.
    read, written = _count(usage, "cache_read_input_tokens"), _count(usage, "cache_creation_input_tokens")
    uncached = _count(usage, "input_tokens")
    prompt = _count(usage, "prompt_tokens", "promptTokenCount") or (uncached and uncached + read + written)
    if not prompt:
        return Usage()
    output = _count(usage, "completion_tokens", "output_tokens", "candidatesTokenCount")
    output += _count(usage, "thoughtsTokenCount")
    details = usage.get("prompt_tokens_details") or usage.get("input_tokens_details")
    return Usage(
        prompt,
        # Some servers count reasoning only in the total.
        max(output, _count(usage, "total_tokens", "totalTokenCount") - prompt),
        _count(details, "cached_tokens") or _count(usage, "cachedContentTokenCount") or read,
        _count(details, "cache_write_tokens") or written,
    )


def field_of(holder: Any, name: str) -> Any:
    return holder.get(name) if isinstance(holder, dict) else None


def _count(counts: object, *names: str) -> int:
    given = (field_of(counts, name) for name in names)
    return next((count for count in given if type(count) is int and count > 0), 0)
