import pytest

from tests.support.hub import stand_in_hub


@pytest.fixture
def hub(monkeypatch):
    with stand_in_hub(monkeypatch) as hub:
        yield hub
