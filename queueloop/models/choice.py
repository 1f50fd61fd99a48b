"""Parsing --model, --base-url and --price. A ModelChoice is stored with its batch, so it holds no key."""

import os
import re
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict

from queueloop.core.validation import is_web_url
from queueloop.errors import UsageError
from queueloop.models.local_network import is_own_network

Provider = Literal["none", "local", "openai", "anthropic", "google", "ollama", "compatible"]

PREFIXES: dict[str, Provider] = {
    "openai": "openai",
    "anthropic": "anthropic",
    "google": "google",
    "gemini": "google",
    "google-gla": "google",
    "ollama": "ollama",
}
# gpt-oss is left out: its weights are open, so the name does not say where it runs.
NAME_PATTERNS: dict[Provider, str] = {
    "openai": r"gpt-(?!oss)|chatgpt-|ft:gpt-|o\d+(-|$)",
    "anthropic": r"claude-",
    "google": r"gemini-",
}
API_HOSTS: dict[Provider, str] = {
    "openai": r"(\w+\.)?api\.openai\.com",  # with its regions
    "anthropic": r"api\.anthropic\.com",
    "google": r"generativelanguage\.googleapis\.com",
    "ollama": r"ollama\.com",
}
URL_VARIABLES: dict[Provider, str] = {
    "openai": "OPENAI_BASE_URL",
    "anthropic": "ANTHROPIC_BASE_URL",
    "google": "GOOGLE_GEMINI_BASE_URL",
    "ollama": "OLLAMA_BASE_URL",
}
DEFAULT_URLS = {
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
    "google": "https://generativelanguage.googleapis.com",
    "ollama": "http://localhost:11434",
}
UNNAMED = "default"  # a server with one model ignores the name, but the protocol wants one
MAX_PRICE = 100_000  # USD per million tokens
MIN_CONTEXT = 256


class ModelChoice(BaseModel):
    model_config = ConfigDict(frozen=True)

    provider: Provider
    name: str = ""  # for "local": "" for the default, else a hub name or an absolute GGUF path
    base_url: str | None = None
    price: tuple[Decimal, ...] | None = None  # the user's, in USD per million tokens: in, out, perhaps cached
    context_tokens: int | None = None
    vision: bool | None = None

    @property
    def label(self) -> str:
        name = Path(self.name).name if Path(self.name).is_absolute() else self.name
        if self.provider != "compatible":
            name = f"{self.provider}:{name}" if name else self.provider
        return f"{name} at {urlsplit(self.base_url).netloc}" if self.base_url else name

    @property
    def key(self) -> str:
        """Equal for choices that reach the same model at the same place, and so share its limits."""
        return f"{self.base_url or self.provider} {self.name}".strip()

    @property
    def pricing(self) -> Literal["priced", "free", "unknown"]:
        if self.price is not None:
            return "priced" if any(self.price) else "free"
        if self.provider in ("none", "local"):
            return "free"
        if self.provider == "ollama":
            return "unknown" if self.in_ollama_cloud else "free"
        from queueloop.models.prices import catalogue_entry

        return "priced" if catalogue_entry(self.provider, self.name) else "unknown"

    @property
    def needs_price(self) -> bool:
        """Whether calls may cost money at an unknown price, so that no cost ceiling can be enforced.

        A local address in a variable such as OPENAI_BASE_URL does not count: a worker may lack the variable.
        """
        if self.pricing != "unknown":
            return False
        return self.in_ollama_cloud or not (self.base_url and is_own_network(self.base_url))

    @property
    def service(self) -> Provider | None:
        """The provider that the name or the address points to. None for anyone else's server."""
        if not self.base_url:
            return self.provider if self.provider in API_HOSTS else None
        url = urlsplit(self.base_url)
        if url.scheme != "https" or url.port not in (None, 443):
            return None
        host = url.hostname or ""
        return next((each for each, pattern in API_HOSTS.items() if re.fullmatch(pattern, host)), None)

    @property
    def in_ollama_cloud(self) -> bool:
        hosted = self.provider == "ollama" and urlsplit(custom_url(self) or "").hostname == "ollama.com"
        return self.provider == "ollama" and (hosted or self.name.endswith((":cloud", "-cloud")))


def choose_model(
    name: str | None,
    base_url: str | None,
    price: str | None,
    *,
    context_tokens: int | None = None,
    vision: bool | None = None,
) -> ModelChoice:
    """Parses the model flags. Environment variables are ignored, so they never select a hosted model."""
    name = (name or "").strip()
    if not name.isprintable():
        raise UsageError(f"--model holds a character that cannot be part of a name: {name!r}.")
    if context_tokens is not None and context_tokens < MIN_CONTEXT:
        raise UsageError(f"context_tokens is {context_tokens}; give {MIN_CONTEXT} or more.")
    url = _normalise_url(base_url, "--base-url") if base_url else None
    rates = parse_price(price) if price else None
    if name.lower() == "none":
        return ModelChoice(provider="none")
    provider, model = _parse_name(name, has_url=url is not None)
    return ModelChoice(
        provider=provider,
        name=model,
        base_url=url,
        price=None if provider == "local" else rates,
        context_tokens=context_tokens,
        vision=vision,
    )


def custom_url(choice: ModelChoice) -> str | None:
    """The URL that overrides the provider's default: --base-url, else a variable like OPENAI_BASE_URL."""
    variable = URL_VARIABLES.get(choice.provider)
    if choice.base_url or variable is None:
        return choice.base_url
    address = os.environ.get(variable, "").strip()
    return _normalise_url(address, variable) if address else None


def _normalise_url(text: str, origin: str) -> str:
    """Validates and normalises a URL. Messages never quote it, since it may hold a secret."""
    text = text.strip()
    if not is_web_url(text) or not text.isprintable():
        raise UsageError(f"{origin} must be an address such as http://localhost:8000/v1.")
    url = urlsplit(text)
    if "@" in url.netloc or url.query or url.fragment:
        raise UsageError(
            f"{origin} must hold no credentials and nothing after a ? or #, because it is stored and shown. "
            "Put the key in QUEUELOOP_API_KEY, or in the provider's own variable."
        )
    path = url.path.rstrip("/").removesuffix("/chat/completions")
    return f"{url.scheme}://{url.netloc.lower()}{path}"


def _parse_name(name: str, *, has_url: bool) -> tuple[Provider, str]:
    prefix, colon, rest = name.partition(":")
    prefix, rest = prefix.lower(), rest.strip()
    if colon and prefix in PREFIXES:
        if not rest:
            raise UsageError(f"--model {name} lacks the model's name after the colon.")
        return PREFIXES[prefix], rest
    if has_url:
        return "compatible", name or UNNAMED
    if prefix == "local" or not name:
        return "local", _local_name(rest)
    if name.lower().endswith(".gguf"):
        return "local", _gguf_path(name)
    for provider, pattern in NAME_PATTERNS.items():
        if re.match(pattern, name):
            return provider, name
    raise UsageError(
        f"--model {name} does not say where the model runs. Write openai:NAME, anthropic:NAME, google:NAME, "
        "ollama:NAME, local:NAME, a .gguf file or none, or add --base-url."
    )


def _local_name(name: str) -> str:
    # A hub name may end in .gguf too, as in owner/repository/file.gguf.
    is_path = name.startswith(("/", "~", ".")) or (
        name.lower().endswith(".gguf") and ("/" not in name or os.path.exists(name))  # noqa: PTH110
    )
    return _gguf_path(name) if is_path else name


def _gguf_path(name: str) -> str:
    try:
        path = Path(name).expanduser().absolute()
        if path.is_file():
            return str(path)
    except (OSError, RuntimeError) as error:
        raise UsageError(f"--model: cannot read {name}: {error}") from None
    raise UsageError(f"--model: there is no file {path}.")


def parse_price(text: str) -> tuple[Decimal, ...]:
    try:
        price_in, price_out, *cached = (Decimal(part.strip().removeprefix("$")) for part in text.split(","))
        fits = len(cached) <= 1 and all(0 <= price <= price_in for price in cached)
        if fits and 0 <= price_in <= MAX_PRICE and 0 <= price_out <= MAX_PRICE:
            return price_in, price_out, *cached
    except (ValueError, InvalidOperation):
        pass
    raise UsageError(
        f"--price must be IN,OUT in USD per million tokens, such as 0.15,0.60, not {text!r}. "
        "A third number, at most IN, is the price of cached input."
    )
