"""An operator's day in Chromium: a real dashboard, worker and Redis, and markup in every outside text."""

import asyncio
import re
import threading

import pytest
from playwright.sync_api import expect

from tests.loop.kinds.stages import RYE, by_stage, library, notes, plan
from tests.support.browser import Tab, chromium
from tests.support.dashboard import READ_TOKEN, Dashboard
from tests.support.model_server import ScriptedModel, say, submit, tool
from tests.support.pages import text_pdf
from tests.support.project import REPOSITORY, Project, step_of, ticket
from tests.support.redis_process import RedisProcess

MARKUP = "\"'><img src=x onerror=alert(1) class=planted>"
TOOLS = f"""
from queueloop import ToolOutput

def history() -> str:
    '''Earlier tickets.'''
    return {MARKUP!r} + "a line\\n" * 100 + "the stored end" + "." * 2000

def contract() -> ToolOutput:
    '''The contract.'''
    return ToolOutput("Page one", cut_off="the server hung up")
"""
MAIL = f"""From: Ann <ann@example.com>
Subject: {MARKUP}
Content-Type: text/html

<p>Please look at &lt;b class=planted&gt;this&lt;/b&gt;.</p>
<img src="http://tracker.example/pixel.png" class=planted><script>alert(2)</script>
"""


class TicketScript:
    """Ticket 0 uses tools, 1 to 3 are refused until `is_fixed`, 4 asks, and 6 onwards wait for `released`."""

    def __init__(self):
        self.released, self.is_fixed = threading.Event(), False

    async def __call__(self, call):
        number = ticket(call)
        if number == 0 and step_of(call) < 4:
            return tool("contract" if step_of(call) == 3 else "history", thought=MARKUP)
        if number in (1, 2, 3) and not self.is_fixed:
            return say("", finish="content_filter")
        if number == 4 and "Which team?" not in call.text:
            return tool("ask", question=f"Which team? {MARKUP}", options=["billing", MARKUP])
        while (number or 0) >= 6 and not self.released.is_set():
            await asyncio.sleep(0.02)
        return submit({"team": "billing"})


@pytest.fixture(scope="module")
def live_site(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("office"))
    with RedisProcess(project.folder / "redis", "--appendonly", "yes") as redis, chromium() as browser:
        project.env["QUEUELOOP_REDIS_URL"] = redis.url
        project.start("worker")
        dashboard = Dashboard(project)
        dashboard.redis, dashboard.browser = redis, browser
        yield dashboard
        dashboard.stop()
        project.close()


@pytest.fixture
def tab(live_site):
    opened = Tab(live_site.browser, live_site.url)
    opened.page.goto(live_site.link)
    yield opened
    opened.page.context.close()


def assert_page_is_healthy(tab):
    assert tab.page.locator(".planted").count() == 0
    assert tab.serious_findings() == []
    assert not tab.scrolls_sideways_on_a_phone()
    assert tab.troubles == []


def count(page, words):
    return page.locator(".numbers a", has_text=words).locator("b")


def test_a_live_batch_is_paused_retried_traced_and_reviewed(live_site, tab):
    project, page, script = live_site.project, tab.page, TicketScript()
    project.write("desk.py", TOOLS)
    project.job(tools=["desk:history", "desk:contract"], limits={"shown_bytes": 200, "stored_bytes": 1000})
    project.tickets(12, f"{MARKUP}.jsonl")
    with ScriptedModel(script) as model:
        project.cli(
            *project.arguments(model, "--concurrency", "2", command="enqueue", source=f"{MARKUP}.jsonl")
        )
        page.get_by_role("link", name="b", exact=True).click()
        expect(count(page, "completed")).to_have_text("2")
        expect(count(page, "running")).to_have_text("2")

        page.get_by_role("button", name="Pause").click()
        expect(page.locator("#heading .pill")).to_have_text("paused")

        # What a person holds outlasts the updates that the items in flight now cause.
        page.get_by_label(f"Select {MARKUP}.jsonl:2").check()
        page.get_by_role("button", name="Ceilings").click()
        page.get_by_label("Cost, in USD").fill("7")
        script.released.set()
        expect(count(page, "completed")).to_have_text("4")
        expect(count(page, "pending")).to_have_text("4")
        page.keyboard.type(".5\n")
        expect(page.locator("#figures")).to_contain_text("of $7.50")
        expect(page.locator("#picked")).to_have_text("1 item selected")
        expect(page.locator("#causes")).to_contain_text(f"{MARKUP}.jsonl")
        assert_page_is_healthy(tab)

        page.locator("#causes").get_by_role("link", name="refused").click()
        expect(page).to_have_url(re.compile("cause=refused"))
        expect(page.locator("#list tbody tr")).to_have_count(3)
        script.is_fixed = True
        tab.press("jx")
        page.get_by_label("all 3 that match").check()
        page.locator("#bulk").get_by_role("button", name="Retry").click()
        expect(page.locator("#toast")).to_have_text("Retrying 3 items.")
        page.get_by_role("button", name="Resume").click()
        expect(count(page, "completed")).to_have_text("11")
        expect(count(page, "failed")).to_have_text("0")

        page.goto("/batches/b")
        tab.press("/ticket 0 jsonl:1")
        expect(page).to_have_url(re.compile(r"search=ticket\+0\+jsonl"))
        page.reload()
        expect(page.get_by_role("searchbox")).to_have_value("ticket 0 jsonl:1")
        page.get_by_role("link", name=f"{MARKUP}.jsonl:1", exact=True).click()
        page.get_by_role("link", name="Trace").click()
        expect(page.locator(".step .status")).to_have_text(["progress", "no change", "progress", "progress"])
        expect(page.locator(".trace .tag")).to_have_text(["output truncated"] * 2 + ["source cut off"])
        expect(page.locator("[data-label=Why]").first).to_have_text(MARKUP)
        page.get_by_role("link", name="Step 1.2").click()
        expect(page.locator("#input ins", has_text="a line")).to_contain_text(MARKUP)
        expect(page.locator("#input ins", has_text="ticket 0")).to_have_count(0)
        assert_page_is_healthy(tab)
        expect(page.locator("#steps")).not_to_contain_text("the stored end")
        page.get_by_role("link", name="Full output").first.click()
        expect(page.locator("#output")).to_contain_text("the stored end")
        assert_page_is_healthy(tab)

        tab.press("gr")
        expect(page.locator("#question")).to_have_text(f"Which team? {MARKUP}")
        assert_page_is_healthy(tab)
        tab.press("1")
        expect(page.locator("#answered")).to_contain_text("is completed")
        expect(page.get_by_role("heading", name="No open questions")).to_be_visible()

    tab.press("gc")
    expect(page.locator("tbody .tag")).to_contain_text(["answer", "resume", "retry", "ceilings", "pause"])
    assert_page_is_healthy(tab)
    tab.press("go")
    expect(page.locator("#workers")).to_contain_text("every batch")
    assert_page_is_healthy(tab)

    page.goto("/batches/b")
    tab.press("j\n")
    page.get_by_label("team").fill("sales")
    tab.press("\n")
    expect(page.locator("#case [role=alert]")).to_contain_text("'sales' is not one of")
    expect(page.get_by_label("team")).to_have_value("sales")


def test_invoices_are_reviewed_by_keyboard_and_a_refused_correction_says_why(live_site, tab):
    project, page = live_site.project, tab.page
    project.write(f"in/{MARKUP}.pdf", (REPOSITORY / "examples/invoices/quillon.pdf").read_bytes())
    project.cli("enqueue", "invoices", "in", "--name", "bills", "--model", "none")
    page.goto("/batches/bills")
    expect(count(page, "to review")).to_have_text("1")
    rows = [
        "Harbour Software Ltd",
        "Invoice no. H-77",
        "Date: 04/05/2026",
        ("Cloud hosting", "90.00"),
        ("Total", "90.00"),
    ]
    page.get_by_label("Add files").set_input_files(
        {"name": "h.pdf", "mimeType": "", "buffer": text_pdf(rows)}
    )
    expect(page.locator("#toast")).to_have_text("Added 1 item.")
    page.get_by_role("link", name="Review 2", exact=True).click()

    expect(page.locator("h1")).to_contain_text(f"{MARKUP}.pdf")
    expect(page.locator("#question")).to_contain_text("do not add up")
    expect(page.locator(".sheet rect.doubted")).to_be_in_viewport()
    expect(page.locator(".sheet img")).not_to_have_js_property("naturalWidth", 0)
    assert_page_is_healthy(tab)
    tab.press("e1476")
    tab.wait_for_update()
    page.keyboard.type(" or so, 12\n")
    expect(page.locator("h1")).to_contain_text("h.pdf")
    expect(page.locator("#answered .back")).to_contain_text("“1476 or so, 12” cannot be used: give an amount")

    tab.press("s")
    expect(page.locator("#question")).to_contain_text("cannot be used")
    tab.press("a1476.00\n")
    expect(page.locator("h1")).to_contain_text("h.pdf")
    expect(page.locator("#answered")).to_contain_text("is completed")

    asked = page.locator("[data-question] h2")
    expect(asked).to_have_count(2)
    assert_page_is_healthy(tab)
    for question in asked.all_inner_texts():
        tab.press("aEUR\n" if "currency" in question else "2")
    if "currency" not in question:
        tab.press("\n")
    expect(page.get_by_role("heading", name="No open questions")).to_be_visible()
    expect(page.locator("#answered li", has_text="h.pdf")).to_contain_text("is completed")

    page.goto("/batches/bills")
    page.locator("summary", has_text="Download").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="results.csv").click()
    results = download.value.path().read_text()
    assert ",1476.00," in results and ",EUR," in results

    dropped = page.evaluate_handle(
        "(text) => { const to = new DataTransfer(); to.items.add(new File([text], 'a.eml')); return to }",
        MAIL,
    )
    page.dispatch_event("main", "drop", {"dataTransfer": dropped})
    page.locator("#list").get_by_role("link", name="a.eml").click()
    expect(page.locator(".sheets")).to_contain_text("Please look at <b class=planted>this</b>.")
    expect(page.locator(".sheets")).to_contain_text(f"Subject: {MARKUP}")
    assert_page_is_healthy(tab)


def test_the_sign_in_page_takes_the_read_only_token(live_site):
    tab = Tab(live_site.browser, live_site.url)
    tab.page.goto("/changes")
    assert tab.serious_findings() == []
    tab.page.get_by_label("Token").fill(READ_TOKEN)
    tab.page.keyboard.press("Enter")
    expect(tab.page).to_have_url("/changes")
    expect(tab.page.locator(".top .tag")).to_have_text("read-only")
    assert not tab.scrolls_sideways_on_a_phone()
    assert [trouble for trouble in tab.troubles if "401" not in trouble] == []
    tab.page.context.close()


def test_pages_say_when_redis_or_the_server_is_away_and_recover(live_site, tab):
    page, banner = tab.page, tab.page.locator("#connection")
    page.get_by_role("heading", name="Workers").select_text()
    live_site.redis.kill()
    try:
        expect(banner).to_contain_text("Redis is away")
        opened_meanwhile = page.context.new_page()
        opened_meanwhile.goto("/changes")
        expect(opened_meanwhile.locator("h1")).to_have_text("Redis is away")
    finally:
        live_site.redis.start()
    expect(opened_meanwhile.locator("h1")).to_have_text("Changes")
    expect(banner).to_be_empty()

    page.context.set_offline(True)
    expect(banner).to_contain_text("The dashboard does not answer")
    page.context.set_offline(False)
    expect(banner).to_be_empty()
    assert page.evaluate("getSelection().toString()").strip() == "Workers"


def test_plans_sub_tasks_rounds_and_findings_are_shown_as_a_tree(live_site, tab):
    project, page = live_site.project, tab.page
    library(project, {f"{MARKUP}.txt": f"Mill\n\n{RYE['quote']} {MARKUP}"})
    project.write("ask.yaml", "extends: research\noptions: {search: library}\n")
    project.job(loop="orchestrate", specialists=["ask.yaml"])
    project.tickets(1)
    found = {"claim": MARKUP, "quote": f"{RYE['quote']} {MARKUP}", "source": f"{MARKUP}.txt"}
    script = by_stage(
        plan=[plan({"specialist": "ask.yaml", "goal": f"Rye? {MARKUP}"}), plan()],
        round=[notes(found, RYE), notes(done=True)],
        result=[submit({"answer": "£22.40"}), submit({"team": "tech"})],
    )
    with ScriptedModel(script) as model:
        project.run(model, "--name", "tree")
    (parent,) = [row for row in project.results() if "parent" not in row]
    page.goto(f"/batches/tree/items/{parent['id']}")
    page.get_by_role("link", name="Tree", exact=True).click()
    expect(page.locator("#tree header")).to_contain_text(f"6 calls · ${project.summary()['cost']:.4f}")
    expect(page.locator(".is-stage .is-item .is-stage .is-finding blockquote")).to_have_text(found["quote"])
    assert_page_is_healthy(tab)
    assert live_site.api.get(f"/api/batches/tree/items/{parent['id']}/tree").json()["calls"] == 6
    page.get_by_role("link", name="Round 2").click()
    expect(page.locator("#input")).to_contain_text("these claims were dropped")
