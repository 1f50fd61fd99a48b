import pytest

from queueloop.models.choice import DEFAULT_URLS, URL_VARIABLES, choose_model
from queueloop.models.client import ModelClient
from queueloop.models.keys import CUSTOM_KEY_VARIABLE, KEY_VARIABLES
from tests.models.wire_formats import KEY, NAMES
from tests.support.model_server import ScriptedModel, say


@pytest.fixture(autouse=True)
def _test_keys_only(monkeypatch):
    for variable in URL_VARIABLES.values():
        monkeypatch.delenv(variable, raising=False)
    for variables in (*KEY_VARIABLES.values(), [CUSTOM_KEY_VARIABLE]):
        for variable in variables:
            monkeypatch.setenv(variable, KEY)


@pytest.fixture
def server(monkeypatch):
    """Stands in for every provider's own address, so that no test can reach a real one."""
    with ScriptedModel(lambda call: say("Hi")) as scripted:
        for provider in DEFAULT_URLS:
            monkeypatch.setitem(DEFAULT_URLS, provider, scripted.url)
        yield scripted


@pytest.fixture
async def open_model(server):
    """Open a provider's usual model, or a named one, on the scripted server."""
    opened = []

    def open_one(name, base_url=None, price=None, **overrides):
        base_url = server.url if name == "compatible" else base_url
        choice = choose_model(NAMES.get(name, name), base_url, price, **overrides)
        opened.append(ModelClient(choice, local=(server.url, "local-key", 8192)))
        return opened[-1]

    yield open_one
    for model in opened:
        await model.close()
