"""These use the real embedding model, but for the test of what happens without it."""

import pytest
from pydantic import ValidationError

from queueloop.builtin.invoices.options import InvoiceOptions
from tests.builtin.invoices.harness import InvoiceHarness, invoice
from tests.support.hub import stand_in_hub

DEFAULT = InvoiceHarness().job.options["categories"]


@pytest.mark.parametrize(
    ("bought", "category"),
    [("Strom Januar", "utilities"), ("Lunch for four", "meals"), ("Xq 77", "other")],
)
def test_the_default_list_takes_any_purchase_without_a_question(bought, category):
    case = InvoiceHarness(categories=DEFAULT).read(invoice(vendor="Zed Ltd", bought=bought))

    assert (case.result["category"], case.questions) == (category, [])


def test_a_users_category_is_found_by_the_meaning_of_its_description():
    categories = [{"4100": "animal feed and veterinary care"}, {"4200": "tractors and farm machinery"}]
    case = InvoiceHarness(categories=categories).read(
        invoice(vendor="Zed Ltd", bought="Vaccination of cattle")
    )

    assert (case.result["category"], case.questions) == ("4100", [])


def test_a_description_brings_its_words_to_a_category_with_another_name():
    categories = [{"it": "servers and software"}, {"premises": "rent of the studio and service charge"}]
    case = InvoiceHarness(categories=categories).read(invoice(vendor="Zed Ltd", bought="Team plan, 4 seats"))

    assert (case.result["category"], case.questions) == ("it", [])


def test_an_unclear_category_is_asked_last_and_once_for_each_vendor():
    harness = InvoiceHarness(categories=["red", "green"])
    case = harness.read(invoice(total="191.00"))

    assert case.asked == ["total", "category"]
    case = case.answer("119.00")
    assert sorted(case.questions[0].options) == ["green", "red"]
    assert "the categories are red, green" in case.answer("blue").questions[0].text
    assert case.answer("Green").questions == []
    later = harness.read(invoice(number="A-2")).submit(category="red")
    assert (later.result["category"], later.questions) == ("green", [])


def test_without_the_embedding_model_words_decide_and_the_hub_is_not_asked_again(monkeypatch, tmp_path):
    with stand_in_hub(monkeypatch) as hub:
        monkeypatch.setenv("QUEUELOOP_CACHE", str(tmp_path))
        harness = InvoiceHarness(categories=DEFAULT)
        first = harness.read(invoice(bought="Printer toner and paper"))
        asked = len(hub.requests)
        second = harness.read(invoice(number="A-2", bought="Diesel"))

    assert (first.result["category"], second.result["category"]) == ("office", "vehicle")
    assert 0 < asked == len(hub.requests)


@pytest.mark.parametrize("wrong", [{"categories": []}, {"date_order": "myd"}, {"currency": "dollars"}])
def test_a_mistake_in_an_option_is_named(wrong):
    with pytest.raises(ValidationError, match=next(iter(wrong))):
        InvoiceOptions.model_validate({"categories": ["a"]} | wrong)
