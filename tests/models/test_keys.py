import pytest

from queueloop.models.choice import URL_VARIABLES, choose_model
from queueloop.models.keys import KEY_VARIABLES, api_key, missing_key
from tests.models.wire_formats import NAMES, reply, request

SDK_VARIABLES = {
    "OPENAI_ORG_ID": "secret-openai-org",
    "OPENAI_PROJECT_ID": "secret-openai-project",
    "OPENAI_ADMIN_KEY": "secret-openai-admin",
    "OPENAI_CUSTOM_HEADERS": "X-Gateway: secret-openai-header",
    "ANTHROPIC_AUTH_TOKEN": "secret-anthropic-token",
    "ANTHROPIC_CUSTOM_HEADERS": "X-Gateway: secret-anthropic-header\nX-Api-Key: secret-anthropic-other",
}


@pytest.fixture(autouse=True)
def _a_key_for_each(_test_keys_only, monkeypatch):
    keys = {name: f"secret-{provider}-key" for provider, names in KEY_VARIABLES.items() for name in names}
    for name, value in (keys | SDK_VARIABLES | {"QUEUELOOP_API_KEY": "secret-other-key"}).items():
        monkeypatch.setenv(name, value)


async def secrets_sent(server, model, wire):
    server.script = lambda call: reply(wire, "Hi")
    await model.ask(request(), 30)
    sent = server.calls[-1].headers.values()
    return {value.partition("secret-")[2] for value in sent if "secret-" in value}


@pytest.mark.parametrize("provider", ["compatible", *KEY_VARIABLES])
async def test_another_server_gets_only_its_own_key(provider, server, open_model, monkeypatch):
    name = NAMES[provider] if provider in ("compatible", "ollama") else f"{provider}:{NAMES[provider]}"

    assert await secrets_sent(server, open_model(name, server.url), provider) == {"other-key"}
    monkeypatch.delenv("QUEUELOOP_API_KEY")
    assert await secrets_sent(server, open_model(name, server.url), provider) == set()


async def test_the_address_in_a_variable_gets_that_providers_credentials(server, open_model, monkeypatch):
    monkeypatch.setenv(URL_VARIABLES["ollama"], server.url)
    assert await secrets_sent(server, open_model("ollama"), "ollama") == {"ollama-key"}

    monkeypatch.setenv(URL_VARIABLES["openai"], server.url)
    for name in ("openai", "compatible"):
        sent = await secrets_sent(server, open_model(name), name)
        assert sent == {"openai-key", "openai-org", "openai-project", "openai-header"}


@pytest.mark.parametrize(
    ("name", "url", "owner"),
    [
        ("m", "https://API.openai.com:443/v1", "openai"),
        ("m", "https://eu.api.openai.com/v1", "openai"),
        ("m", "https://generativelanguage.googleapis.com/v1beta/openai", "google"),
        ("ollama:m", "https://ollama.com", "ollama"),
        ("m", "https://gateway.test:443/ours", "openai"),
        ("m", "http://api.openai.com/v1", "other"),
        ("m", "https://api.openai.com.models.test/v1", "other"),
        ("m", "https://gateway.test/theirs/v1", "other"),
        ("m", "http://gateway.test/ours/v1", "other"),
        ("anthropic:m", "https://gateway.test/ours/v1", "other"),
    ],
)
def test_an_address_is_a_providers_only_if_it_is_the_very_same(name, url, owner, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://gateway.test/ours/v1/")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "no address")
    assert api_key(choose_model(name, url, None)) == f"secret-{owner}-key"


def test_a_provider_never_gets_the_key_of_other_servers(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    for url in (None, "https://api.openai.com/v1"):
        assert "Set OPENAI_API_KEY where" in missing_key(choose_model("gpt-6-luna", url, None))
