"""The steps of a provider batch, as the tests take them."""

import asyncio

import pytest

from queueloop.models.chat import Spend
from tests.models.wire_formats import request

LABEL = "0123456789abcdef"
WORST = Spend(999_999, 9999)


def only(*providers):
    return pytest.mark.parametrize("service", providers, indirect=True)


async def nothing():
    pass


async def create(client, count=3, *, label=LABEL, requests=None, before=nothing):
    requests = requests or [request(f"row {number}") for number in range(count)]
    lines = [await client.encode(f"{label}-{number}", each) for number, each in enumerate(requests)]
    return await client.create(label, lines, before)


async def ended(client, handle):
    while not (status := await client.status(handle)).ended:
        await asyncio.sleep(0.005)
    return status


async def collect(client, handle):
    """The outcomes by the request's number."""
    await ended(client, handle)
    outcomes = [each async for each in client.results(handle, lambda id: WORST if LABEL in id else None)]
    assert len(dict(outcomes)) == len(outcomes)
    return {int(custom_id.rpartition("-")[2]): outcome for custom_id, outcome in outcomes}


def creation_path(service):
    return "batchGenerateContent" if service.provider == "google" else "/batches"


def results_path(service):
    return {"anthropic": "/results", "google": ":download"}.get(service.provider, "/content")


def result_file(service):
    return next(name for name in service.files if "batch" in name)
