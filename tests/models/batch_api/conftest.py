import pytest

from queueloop.models.batch_api.client import open_batch_client
from queueloop.models.choice import choose_model
from tests.support.batch_apis import MODELS, BatchService
from tests.support.model_server import say


@pytest.fixture(params=list(MODELS))
def service(request, monkeypatch):
    with BatchService(request.param, lambda prompt: say(f"re {prompt.last}", usage=(1000, 50))) as imitation:
        for name, value in imitation.env.items():
            monkeypatch.setenv(name, value)
        yield imitation


@pytest.fixture
def choice(service):
    return choose_model(service.model, service.url if service.provider == "compatible" else None, "2,8")


@pytest.fixture
async def client(choice):
    opened = open_batch_client(choice)
    yield opened
    await opened.close()
