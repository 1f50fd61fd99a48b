import io
import json
import re

import jsonschema
import pytest
from PIL import Image

from queueloop.tracker.erasure import Erasure
from tests.dashboard.conftest import MARKUP
from tests.support.dashboard import READ_TOKEN
from tests.support.homes import files_with
from tests.support.model_server import submit
from tests.support.pages import text_pdf
from tests.support.project import wait_until


def test_a_batchs_summary_is_that_of_the_status_command(site, ended):
    summary = site.project.status(ended)

    assert site.get(f"batches/{ended}") == summary
    assert summary in site.get("batches")


def test_every_reply_fits_its_openapi_schema(site, ended):
    description = site.api.get("/openapi.json").json()
    values = {"batch": ended, "item": site.items(ended)[0]["id"], "step": "1.1"}
    checked = []

    routes = [(path, *one) for path, methods in description["paths"].items() for one in methods.items()]
    for path, method, operation in routes:
        assert ("security" in operation) == (path != "/healthz")
        if content := operation["responses"]["200"]["content"].get("application/json"):
            assert content["schema"], f"{path} has no type"
            if method == "get":
                reply = site.api.get(path.format(**values))
                jsonschema.validate(
                    reply.json(), content["schema"] | {"components": description["components"]}
                )
                checked.append(reply.status_code)

    assert len(checked) > 10 and set(checked) == {200}


def test_items_are_filtered_searched_and_paged(site, ended):
    sources, after = [], ""
    while after is not None:
        page = site.get(f"batches/{ended}/items", limit=3, after=after)
        sources += [item["source"] for item in page["items"]]
        after = page["next"]

    assert sources == [f"{ended}.jsonl:{number}" for number in range(1, 9)]
    assert [item["status"] for item in site.items(ended, status="needs_review")] == ["needs_review"] * 2
    assert [item["error"]["kind"] for item in site.items(ended, cause="refused")] == ["refused"] * 2
    assert [item["source"] for item in site.items(ended, search="jsonl:7")] == [f"{ended}.jsonl:7"]
    assert [(each["kind"], each["count"]) for each in site.get(f"batches/{ended}/causes")] == [("refused", 2)]
    assert sum(point["completed"] for point in site.get(f"batches/{ended}/history")["points"]) == 4


def test_a_trace_leads_to_each_steps_exact_input_and_output(site, ended):
    item = f"batches/{ended}/items/{site.items(ended)[0]['id']}"

    (step,) = site.get(item)["trace"]
    whole = site.get(f"{item}/steps/1.1")
    output = site.api.get(f"/api/{item}/outputs/{step['actions'][0]['ref']}")

    assert step["why"] == MARKUP and step["cost"] > 0
    assert whole["input"]["messages"][-1]["text"] in [call.last for call in site.model.calls]
    assert output.text == step["actions"][0]["observation"]
    assert output.headers["content-type"] == "text/plain; charset=utf-8"
    assert "sandbox" in output.headers["content-security-policy"]


def test_exports_are_attachments_and_never_pages(site, ended):
    names = site.get(f"batches/{ended}/exports")
    replies = {name: site.api.get(f"/api/batches/{ended}/exports/{name}") for name in names}

    assert replies["results.csv"].content == (site.project.folder / ended / "results.csv").read_bytes()
    for name, reply in replies.items():
        assert reply.status_code == 200 and "html" not in reply.headers["content-type"], name
        assert reply.headers["content-disposition"].startswith("attachment")
        assert "sandbox" in reply.headers["content-security-policy"]


@pytest.mark.parametrize(
    ("request_line", "body", "status", "words"),
    [
        ("GET /api/batches/none", None, 404, "no batch"),
        ("GET /api/batches/none/items", None, 404, "no batch"),
        ("GET /api/nothing", None, 404, "Not Found"),
        ("GET B/items/none", None, 404, "no item"),
        ("GET B/items/ITEM/steps/9.9", None, 404, "No model was asked"),
        ("GET B/items/ITEM/outputs/none", None, 404, "no output"),
        ("GET B/items/ITEM/pages/1", None, 404, "no picture"),
        ("GET B/exports/none.csv", None, 404, "export"),
        ("GET B/items?status=done", None, 422, "status: "),
        ("GET B/items?after=nonsense", None, 400, ""),
        ("GET B/history?seconds=nan", None, 422, "seconds: "),
        ("GET B/pause", None, 405, "Not Allowed"),
        ("POST /api/batches/none/pause", None, 404, "no batch"),
        ("POST /api/batches/none/retry", None, 404, "no batch"),
        ("POST B/retry", '{"couse": "refused"}', 422, "couse: there is no such key"),
        ("POST B/retry", '{"ids": [], "cause": "refused"}', 422, "not both"),
        ("POST B/retry", "{", 422, "JSON object"),
        ("POST B/accept", '{"status": "failed"}', 400, "Only items in review"),
        ("POST B/dismiss", None, 422, "JSON object"),
        ("POST B/dismiss", '{"cause": ""}', 422, "a value for cause"),
        ("POST B/dismiss", '{"search": " "}', 422, "a value for search"),
        ("POST B/dismiss", '{"ids": null}', 422, "a value for ids"),
        ("POST B/ceilings", "{}", 400, ""),
        ("POST B/ceilings", '{"max_cost": -1}', 400, "max_cost"),
        ("POST B/ceilings", '{"max_cost": NaN}', 400, "max_cost"),
        ("POST B/ceilings", '{"max_cost": true}', 422, "max_cost"),
        ("POST B/ceilings", '{"model": "other"}', 422, "model: there is no such key"),
        ("POST B/files", '{"files": ["job.yaml"]}', 422, "files"),
        ("POST B/items/ITEM/answer", '{"text": " "}', 400, "1 to 20,000"),
        ("POST B/items/ITEM/answer", '{"text": "tech", "seen": 1}', 400, "changed"),
        ("POST B/items/ITEM/correct", '{"values": {"team": "sales"}}', 400, "cannot be used"),
        ("POST B/items/ITEM/correct", '{"values": {"\\ud800": "x"}}', 400, "no field"),
    ],
)
def test_a_mistake_gets_a_sentence_and_changes_nothing(site, ended, request_line, body, status, words):
    before = site.get(f"batches/{ended}")
    method, path = request_line.split()
    path = re.sub("^B", f"/api/batches/{ended}", path)
    path = path.replace("ITEM", site.items(ended, status="needs_review")[0]["id"])

    reply = site.api.request(method, path, content=body, headers={"Content-Type": "application/json"})

    assert reply.status_code == status, reply.text
    assert isinstance(reply.json()["detail"], str) and words in reply.json()["detail"]
    assert site.get(f"batches/{ended}") == before


def test_with_no_worker_running_each_change_is_worked_on_and_reaches_the_exports(site, monkeypatch):
    batch = site.enqueue(8, max_cost=0.0001)
    url = f"batches/{batch}"
    site.session.batches.stop(batch, "cost", "The next call could pass the ceiling.")
    assert site.post(f"{url}/ceilings", max_cost=2)["limits"]["max_cost"] == 2
    rows = site.exported(batch, completed=4, failed=2, needs_review=2, stopped_by=None)
    monkeypatch.setattr(site.model, "script", lambda call: submit({"team": "tech"}))
    files = [("files", ("../../new.pdf", text_pdf(["ticket 100, which came by hand"])))]

    site.post(f"{url}/items/{rows[2]['id']}/answer", text="tech", seen=site.items(batch)[2]["ended"])
    site.post(f"{url}/items/{rows[0]['id']}/correct", values={"team": "tech"})
    assert site.post(f"{url}/retry", cause="refused") == {"count": 2}
    assert site.api.post(f"/api/{url}/files", files=files).json()["added"] == 1
    rows = site.exported(batch, completed=8, needs_review=1)

    assert [rows[number]["result"]["team"] for number in (0, 1, 2, 3, 8)] == [
        *["tech"] * 3,
        "billing",
        "tech",
    ]
    assert ".." not in rows[8]["source"]
    image = site.api.get(f"/api/{url}/items/{rows[8]['id']}/pages/1")
    assert Image.open(io.BytesIO(image.content)).format == "JPEG"

    assert site.post(f"{url}/dismiss", ids=[rows[6]["id"]]) == {"count": 1}
    assert site.exported(batch, needs_review=0)[6]["error"]["kind"] == "dismissed"
    log = [(change["who"], change["action"]) for change in site.get("changes", batch=batch)]
    actions = ["dismiss", "files", "retry", "correct", "answer", "ceilings"]
    assert log[:6] == [("API at 127.0.0.1", action) for action in actions]
    wait_until(lambda: not site.project.workers())


def test_dismissing_and_cancelling_refresh_the_exports_and_start_no_work(site):
    batch = site.enqueue([400, 404, 408])

    site.post(f"batches/{batch}/ceilings", max_cost=1)
    site.post(f"batches/{batch}/dismiss", ids=[site.items(batch)[0]["id"]])
    site.exported(batch, failed=1, pending=2)
    assert site.post(f"batches/{batch}/cancel") == {"count": 2}
    site.exported(batch, failed=3, pending=0)

    assert not [call for call in site.model.calls if "ticket 40" in call.text]


def test_text_that_utf8_cannot_hold_is_still_served(site):
    batch = site.enqueue(1)
    item = site.items(batch)[0]["id"]
    site.session.batches.abandon(batch, "odd", "half \ud83d")

    for path in (f"items/{item}", "items", "causes"):
        assert "half" in json.dumps(site.get(f"batches/{batch}/{path}"))
    assert site.api.get("/metrics").status_code == 200


def test_the_webhook_hears_of_a_pause_that_no_worker_saw(site):
    batch = site.enqueue(1)

    site.post(f"batches/{batch}/pause")

    (event,) = wait_until(lambda: [each for each in site.hook.received if each["batch"] == batch])
    assert (event["event"], event["summary"]["stopped_by"]) == ("paused", "user")


def test_a_deleted_item_is_gone_at_once_and_soon_from_the_files(site):
    batch = site.enqueue(2)
    first, second = (item["id"] for item in site.items(batch))
    path = f"/api/batches/{batch}/items/{first}"

    assert site.client(READ_TOKEN).delete(path).status_code == 403
    assert site.api.delete(path).json() == {"count": 1}
    assert (site.api.get(path).status_code, site.api.delete(path).status_code) == (404, 404)
    assert [item["id"] for item in site.items(batch)] == [second]
    wait_until(lambda: not Erasure(site.session.connection).unfinished())
    assert files_with(site.session.settings.home, f"{batch}:item:{first}".encode()) == []
