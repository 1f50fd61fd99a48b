"""What the pages hold, without a browser, and whether marks lie on the values that they stand for."""

import io
import json
from dataclasses import replace

import lxml.html
import numpy as np
import pytest
from PIL import Image, ImageDraw

from queueloop.dashboard.pages.charts import charts_of
from queueloop.dashboard.pages.input_diff import diff_inputs
from queueloop.dashboard.pages.item_layout import MAX_SHOWN_CHARACTERS, lay_out_item
from queueloop.dashboard.views.history import History, Point
from queueloop.dashboard.views.review import ValueLocator
from queueloop.documents.images import deskewed_page_image
from queueloop.documents.read import read_document
from queueloop.jobs.versions import stored_spec
from queueloop.tracker.records import ItemRecord
from tests.support.dashboard import READ_TOKEN
from tests.support.pages import drawn_pdf, edited, paste, picture, saved, text_pdf

CONTROLS = (
    "//*[@data-post or @data-upload or @data-picks or @data-option or (@data-field and not(@readonly))]"
)
ROWS = [
    "Harbour Software Limited",
    "Twelve Quay Street, Bristol",
    "Cloud hosting for the month",
    "Support on working days",
]


def read(client, path, status=200):
    reply = client.get(path, follow_redirects=True)
    assert reply.status_code == status, reply.text
    assert reply.headers["content-type"].startswith("text/html")
    return lxml.html.fromstring(reply.text)


def test_the_read_only_token_is_shown_no_controls(site, ended):
    items = [f"/batches/{ended}/items/{item['id']}" for item in site.items(ended)[:3]]
    with site.client(READ_TOKEN) as reader:
        for path in (f"/batches/{ended}", f"/batches/{ended}/review", *items):
            assert read(site.api, path).xpath(CONTROLS), path
            assert read(reader, path).xpath(CONTROLS) == [], path


def test_every_link_of_every_page_leads_somewhere(site, ended):
    waiting, seen = [f"/batches/{ended}"], set()
    while waiting:
        path = waiting.pop()
        page = read(site.api, path)
        assert page.xpath("//script[not(@src)] | //*[@style]") == [], path
        page.make_links_absolute(path)
        links = {link.partition("#")[0] for link in page.xpath("//main//a[not(@download)]/@href")}
        # Filters combine without end, so only those on the first page are followed.
        fresh = {link for link in links - seen if not seen or "/items/" in link or "/review" in link}
        seen |= fresh
        waiting += fresh
    assert sum("/trace?step=1.1" in link for link in seen) >= 6


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/batches/nobody", 404),
        ("/batches/{}/items/nothing/trace", 404),
        ("/batches/{}/review?item=nothing", 404),
        ("/batches/{}?after=nonsense", 400),
        ("/batches/{}?status=nonsense", 422),
    ],
)
def test_a_wrong_address_gets_a_page_that_says_so(site, ended, path, status):
    assert read(site.api, path.format(ended), status).get_element_by_id("problem").text


def test_pages_of_items_follow_one_another_and_keep_the_filter(site):
    batch = site.enqueue(120)
    path, sources = f"/batches/{batch}?status=pending&order=newest", []
    while path:
        page = read(site.api, path)
        sources += page.xpath("//a[@data-row-link]/bdi/text()")
        path = next(iter(page.xpath("//a[@id='next']/@href")), None)
    assert sources == [f"{batch}.jsonl:{number}" for number in range(120, 0, -1)]
    assert "No worker is running" in page.get_element_by_id("figures").text_content()


def test_an_item_says_that_its_batch_is_paused_and_a_cancelled_batch_has_ended(site):
    batch = site.enqueue(1)
    item = f"/batches/{batch}/items/{site.items(batch)[0]['id']}"
    for change, phase, is_held in (("pause", "paused", True), ("cancel", "ended", False)):
        site.post(f"batches/{batch}/{change}")
        assert read(site.api, f"/batches/{batch}").find_class("pill")[0].text == phase
        assert ("The batch is stopped" in read(site.api, item).text_content()) == is_held


def with_red_total():
    """Its total is red, so that it can be found on the page's image without reading it."""
    page = Image.new("RGB", (900, 700), "white")
    page.paste(picture(ROWS * 2, width=900), (0, 0))
    ImageDraw.Draw(page).text((720, 560), "1234.50", "red", font_size=30)
    return page


def tapered(page):
    """As a photo taken from the side."""
    corners = (0, -70, 0, page.height + 70, page.width, page.height, page.width, 0)
    return page.transform(
        page.size, Image.Transform.QUAD, corners, Image.Resampling.BICUBIC, fillcolor="white"
    )


def turned(page, degrees):
    return page.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")


def typeset(canvas):
    canvas.drawString(60, 700, " ".join(ROWS))
    canvas.setFillColorRGB(1, 0, 0)
    canvas.drawString(450, 200, "1234.50")


@pytest.mark.parametrize(
    "make",
    [
        lambda: edited(
            drawn_pdf(lambda canvas: canvas.drawString(60, 700, "Cover"), typeset),
            lambda pdf: pdf[1].set_rotation(90),
        ),
        lambda: saved(turned(tapered(with_red_total()), 98), "JPEG", quality=95),
        lambda: drawn_pdf(lambda canvas: paste(canvas, turned(with_red_total(), 176))),
    ],
    ids=["turned PDF", "slanted photo", "upside-down scan"],
)
def test_a_box_lies_on_its_value_in_the_page_image(make):
    document = read_document(content := make())
    location = ValueLocator(document, {"total": "1234.50"}).field("total")
    jpeg = deskewed_page_image(content, location.page, document.pages[location.page - 1].levelling)

    pixels = np.asarray(Image.open(io.BytesIO(jpeg))).astype(int)
    down, across = np.nonzero(pixels[..., 0] - pixels[..., 1] > 100)
    height, width, _ = pixels.shape
    ink = across.min() / width, down.min() / height, across.max() / width, down.max() / height
    assert ink == pytest.approx(location.box, abs=0.012)


def test_a_page_that_an_earlier_release_read_is_still_drawn_upright():
    content = edited(text_pdf(ROWS * 3), lambda pdf: pdf[0].set_rotation(90))
    width, height = Image.open(io.BytesIO(deskewed_page_image(content, 1, None))).size
    assert width < height


def test_a_value_is_found_whatever_its_marks_but_not_inside_another_number():
    document = read_document(b"Net  112,50\nFee  12,50 EUR due")
    fee = document.pages[0].lines[1].cells[1]
    assert ValueLocator(document, {}).text("12.50").box == fee.box
    assert ValueLocator(document, {}).text("2.50") is None
    assert (
        ValueLocator(document, {"fee": "12.50", "found_at": {"fee": "nonsense"}}).field("fee").box == fee.box
    )


def test_text_is_shown_whole_with_the_doubted_value_marked_or_says_that_it_is_shortened(site, ended):
    text = "For the billing people\n\n    Team:  billing\n"
    outcome = {"result": {"team": "billing"}, "question": {"text": "Which?", "field": "team"}}
    record = ItemRecord("a", {"source": "a.txt", "set": "needs_review", "outcome": json.dumps(outcome)})
    spec = stored_spec(site.session, ended)

    detail = lay_out_item(record, spec, read_document(text.encode()))
    before, marked, _ = detail.pages[0].segments
    assert (before.text + marked.text, marked.kind, detail.shortened) == (text.rstrip(), "doubted", False)
    assert lay_out_item(record, spec, read_document(b"word " * MAX_SHOWN_CHARACTERS)).shortened


def test_charts_keep_a_rare_failure_visible_and_count_tokens_where_there_is_no_price():
    busy = Point(0, completed=5000, failed=1, needs_review=0, cost=1.5, tokens=700, spent=11.5)
    history = History(60, [busy, replace(busy, start=60, failed=0, spent=13)])

    throughput, failures, spend = charts_of(history, priced=True)

    assert (throughput.figure, throughput.scale, failures.figure) == (
        "10,001 items",
        "0 to 6,000 per 60 s",
        "1 item",
    )
    assert "v-1.50" in throughput.paths["failed"]
    assert (spend.figure, spend.scale) == ("$3.00", "0 to $20.00")
    assert charts_of(history, priced=False)[2].figure == "1,400 tokens"


def test_a_value_that_a_check_threw_out_is_marked_from_its_question(site, ended):
    question = {"text": "The code DE2870010 fails its check digits. Which team?", "field": "team"}
    outcome = json.dumps({"result": {"team": None}, "question": question})
    record = ItemRecord("a", {"source": "a.txt", "set": "needs_review", "outcome": outcome})
    detail = lay_out_item(record, stored_spec(site.session, ended), read_document(b"digits  DE28 7001 0"))
    assert [(segment.text, segment.kind) for segment in detail.pages[0].segments if segment.marks] == [
        ("DE28 7001 0", "doubted")
    ]


def test_what_a_step_adds_to_the_input_is_new_even_when_it_repeats_an_earlier_message():
    def step(number):
        texts = ["the item", *["the same try", "the same error"] * (number - 1)]
        texts[-1] += f"\n\nstep {number}"
        messages = [{"role": ("user", "assistant")[n % 2], "text": text} for n, text in enumerate(texts)]
        given = {"system": "Sort it.", "tools": [], "reply_schema": None, "messages": messages}
        return {"attempt": 1, "step": number, "input": given}

    third = diff_inputs([step(2), step(3)])[1]
    assert [part.added for part in third.parts] == [
        "",
        "",
        "",
        "",
        "the same try",
        "the same error\n\nstep 3",
    ]
