"""Choosing the API key. A provider's key goes only to that provider, or to the URL in its own variable."""

import os
import re
from urllib.parse import urlsplit

from queueloop.core.variables import VARIABLE, expand
from queueloop.errors import UsageError
from queueloop.models.chat import CallFailed, ErrorKind
from queueloop.models.choice import URL_VARIABLES, ModelChoice, Provider, custom_url
from queueloop.models.settings import HEADER_VALUE, ModelSettings

KEY_VARIABLES: dict[Provider, tuple[str, ...]] = {
    "openai": ("OPENAI_API_KEY",),
    "anthropic": ("ANTHROPIC_API_KEY",),
    "google": ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    "ollama": ("OLLAMA_API_KEY",),
}
CUSTOM_KEY_VARIABLE = "QUEUELOOP_API_KEY"
NO_KEY = "not-set"  # the SDKs want a key even for a server that needs none, and would look for one


def key_provider(choice: ModelChoice) -> Provider | None:
    """The provider whose credentials the model's server may see, by this process's environment."""
    if not choice.base_url:
        return choice.provider if choice.provider in KEY_VARIABLES else None
    if choice.service:
        return choice.service
    providers = KEY_VARIABLES if choice.provider == "compatible" else [choice.provider]
    return next((each for each in providers if _matches_url_variable(choice.base_url, each)), None)


def key_variables(choice: ModelChoice) -> tuple[str, ...]:
    """The environment variables that may hold the key. The first that is set wins."""
    provider = key_provider(choice)
    own = KEY_VARIABLES[provider] if provider else ()
    return (*own, CUSTOM_KEY_VARIABLE) if choice.base_url and not choice.service else own


def api_key(choice: ModelChoice) -> str | None:
    return next(filter(None, (os.environ.get(name, "").strip() for name in key_variables(choice))), None)


def missing_key(choice: ModelChoice) -> str | None:
    """A message that names the variable, when this process lacks a key that the model needs."""
    variables = " or ".join(key_variables(choice))
    if key := api_key(choice):
        if re.fullmatch(r"[ -~]+", key):
            return None
        return f"{variables} holds a character that cannot be part of a key. Copy the key again."
    if choice.service not in (None, "ollama") and (choice.base_url or not custom_url(choice)):
        return f"{choice.label} needs a key. Set {variables} where the workers run."
    return None


def sdk_for(choice: ModelChoice) -> Provider:
    return choice.provider if choice.provider in ("anthropic", "google") else "openai"


def key_header(sdk: Provider, key: str | None) -> dict[str, str]:
    if sdk == "openai":
        return {"authorization": f"Bearer {key or NO_KEY}"}
    return {"x-api-key" if sdk == "anthropic" else "x-goog-api-key": key or NO_KEY}


def job_headers(settings: ModelSettings, service: Provider | None) -> dict[str, str]:
    """The job's headers, expanded. A provider's own `service` gets none that holds another's key."""
    others = {
        name for owner, names in KEY_VARIABLES.items() if service not in (None, owner) for name in names
    }
    headers = {}
    for name, value in settings.headers.items():
        if not others.isdisjoint(VARIABLE.findall(value)):
            continue
        try:
            expanded = expand(value)
        except KeyError as unset:
            problem = f"needs the environment variable {unset.args[0]}; set it where the workers run"
        else:
            if HEADER_VALUE.fullmatch(expanded):
                headers[name.lower()] = expanded
                continue
            problem = "gets a character from its variable that cannot be part of a header"
        raise CallFailed(ErrorKind.AUTH, f"model_settings.headers.{name} {problem}.")
    return headers


def header_secrets(settings: ModelSettings) -> tuple[str, ...]:
    names = (name for value in settings.headers.values() for name in VARIABLE.findall(value))
    return tuple(os.environ.get(name, "").strip() for name in names)


def _matches_url_variable(url: str, provider: Provider) -> bool:
    """Whether `url` is that of, say, OPENAI_BASE_URL. The path counts: a gateway may serve many accounts."""
    if provider not in URL_VARIABLES:
        return False
    try:
        own = custom_url(ModelChoice(provider=provider))
    except UsageError:  # a mistake in a variable that this model does not need
        return False
    return own is not None and _url_identity(own) == _url_identity(url)


def _url_identity(url: str) -> tuple[str, str | None, int, str]:
    parts = urlsplit(url)
    port = parts.port or (443 if parts.scheme == "https" else 80)
    return parts.scheme, parts.hostname, port, re.sub(r"/v1(beta)?$", "", parts.path)
