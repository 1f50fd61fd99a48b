"""Pages of items: every filter, both orders, and a search that never misses."""

import json

import pytest

from queueloop.api import listing
from queueloop.api.listing import ItemFilter
from queueloop.errors import NotFound, UsageError
from tests.tracker.driver import TrackerDriver


def ids(page):
    return [line.id for line in page.items]


def pages(driver, wanted, limit, after=None, way="next"):
    found = [listing.list_items(driver.session, "b", wanted, after, limit)]
    while after := getattr(found[-1], way):
        found.append(listing.list_items(driver.session, "b", wanted, after, limit))
    return found


def names(*numbers):
    return [f"i{number:04}" for number in numbers]


@pytest.fixture
def mixed(clock):
    driver = TrackerDriver(clock, 16)
    held = [driver.claim() for _ in range(9)]
    for index, cause in [(4, "stuck"), (0, "refused"), (2, "stuck"), (1, "stuck")]:
        driver.finish(held[index], "failed", cause)
    driver.finish(held[3])
    driver.finish(held[5], "needs_review", question={"text": "Which one?"})
    driver.finish(held[6], "pending", delay=60)
    driver.finish(held[7], "pending", delay=30)
    return driver


@pytest.mark.parametrize("order", ["oldest", "newest"])
@pytest.mark.parametrize(
    ("status", "cause", "numbers"),
    [
        (None, None, range(1, 17)),
        ("failed", None, [5, 1, 3, 2]),
        (None, "stuck", [5, 3, 2]),
        ("completed", None, [4]),
        ("needs_review", None, [6]),
        ("running", None, [9]),
        ("pending", None, [*range(10, 17), 8, 7]),
        ("completed", "stuck", []),
        (None, "no such cause", []),
    ],
)
def test_paging_either_way_gives_each_item_once(mixed, status, cause, numbers, order):
    wanted, expected = (
        ItemFilter(status, cause, order=order),
        names(*numbers)[:: 1 if order == "oldest" else -1],
    )

    forward, backward = pages(mixed, wanted, 2), pages(mixed, wanted, 2, "last", "previous")

    assert [item for page in forward for item in ids(page)] == expected
    assert list(dict.fromkeys(item for page in backward[::-1] for item in ids(page))) == expected
    for page in forward + backward:
        assert (page.total, ids(page)) == (len(expected), expected[: page.passed][-len(page.items) :])
    assert forward[0].previous is forward[-1].last is None


@pytest.mark.parametrize(("order", "expected"), [("oldest", (4, 5, 6)), ("newest", (6, 5, 4))])
def test_a_page_goes_on_rightly_when_its_last_item_has_left_among_equal_times(clock, order, expected):
    driver, wanted = TrackerDriver(clock, 9), ItemFilter("failed", order=order)
    driver.batches.abandon("b", "cancelled", "")
    first = listing.list_items(driver.session, "b", wanted, limit=3)

    driver.batches.reopen("b", [driver.batches.item("b", ids(first)[-1])], {})

    assert ids(listing.list_items(driver.session, "b", wanted, first.next, 3)) == names(*expected)


def test_a_link_past_the_end_shows_the_last_page(mixed):
    wanted = ItemFilter("failed")
    first = listing.list_items(mixed.session, "b", wanted, limit=3)
    mixed.batches.reopen("b", [mixed.batches.item("b", "i0002")], {})

    assert ids(listing.list_items(mixed.session, "b", wanted, first.next, 3)) == names(5, 1, 3)


@pytest.mark.parametrize(
    ("search", "numbers"),
    [
        ("MÜLLER", [1, 2]),
        ("söhne müller", [2]),
        ("請求書", [3]),
        ("ΟΔΟΣ", [3]),
        ('"5%"', [4]),
        ("c:\\scans", [4]),
        ("12.5", [2]),
        ("which", [3]),
        ("stuck", [4]),
        ("i0003.PDF", [3]),
        ("vendor", []),
        ("u00fc", []),
        (".*", []),
        ("\ud800", []),
        ("  ", [1, 2, 3, 4]),
    ],
)
def test_a_search_reads_values_in_any_case_and_script(clock, search, numbers):
    driver = TrackerDriver(
        clock, [{"row": json.dumps({"text": "From Müller"}, ensure_ascii=False)}, {}, {}, {}]
    )
    driver.work()
    driver.work(result={"vendor": "Müller & Söhne", "lines": [{"amount": 12.5}]})
    driver.work("needs_review", question={"text": "Which 請求書, οδοσήμανση?"})
    driver.work("failed", "stuck", error={"kind": "stuck", "message": 'No "5%" in C:\\Scans.'})

    assert ids(listing.list_items(driver.session, "b", ItemFilter(search=search))) == names(*numbers)


def test_a_search_that_runs_out_of_time_says_so_and_goes_on_without_a_miss(clock, monkeypatch):
    monkeypatch.setattr(listing, "SEARCH_SECONDS", 0)
    hits = [1000, 1001, 3400]
    driver = TrackerDriver(clock, [{"source": "needle" if n in hits else "hay"} for n in range(1, 3501)])

    found = pages(driver, ItemFilter(search="needle"), 50)
    nothing = pages(driver, ItemFilter(search="pin"), 50)

    assert [item for page in found for item in ids(page)] == names(*hits)
    assert [(page.passed, page.cut_short) for page in nothing] == [
        (1000, True),
        (2000, True),
        (3000, True),
        (3500, False),
    ]
    by_id = pages(driver, ItemFilter(search="i3499"), 50)
    assert [ids(page) for page in by_id] == [["i3499"], *[[]] * (len(by_id) - 1)]


def test_the_next_item_to_review_wraps_round_and_is_never_the_same(clock):
    driver = TrackerDriver(clock, 3)
    assert listing.next_to_review(driver.session, "b") is None
    first = driver.work("needs_review")
    assert listing.next_to_review(driver.session, "b", first) is None
    done, second = driver.work(), driver.work("needs_review")

    following = [listing.next_to_review(driver.session, "b", after) for after in (None, first, second, done)]

    assert following == [first, second, first, first]


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        ({"after": "n0_nan_x"}, "after"),
        ({"after": "n2_5_i0001"}, "after"),
        ({"after": "last", "wanted": ItemFilter(search="x")}, "after"),
        ({"limit": 0}, "limit"),
        ({"wanted": ItemFilter("superseded")}, "status"),
        ({"wanted": ItemFilter(order="up")}, "order"),
        ({"wanted": ItemFilter(search="x" * 201)}, "search"),
    ],
)
def test_a_mistake_is_named(mixed, mistake, named):
    with pytest.raises(UsageError, match=f"^{named}: "):
        listing.list_items(mixed.session, "b", **mistake)


@pytest.mark.parametrize(
    ("batch", "item"), [("b", "i0001.pdf"), ("b", "i000"), ("b", "\ud800"), ("\ud800", "x")]
)
def test_only_an_id_finds_an_item(mixed, batch, item):
    with pytest.raises(NotFound):
        listing.item_by_id(mixed.session, batch, item)
