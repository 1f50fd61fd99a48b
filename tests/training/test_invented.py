from datetime import date
from decimal import Decimal

from training.invented import invent
from training.invented.supplier import Supplier


def words(text):
    return set(text.casefold().split())


def test_the_seeds_decide_the_document():
    assert invent(7, 2) == invent(7, 2)
    assert invent(7, 2) != invent(7, 3)
    assert invent(7, 2)[1]["vendor"] != invent(8, 2)[1]["vendor"]


def test_an_undamaged_document_prints_its_true_values():
    kinds = set()
    for seed in range(300):
        (document, truth), seller = invent(seed), Supplier(seed)
        if document.pages[0].ocr:
            continue
        kinds.add(truth["document_type"])
        total, text = Decimal(truth["total"]), document.text
        assert (total < 0) == (truth["document_type"] == "credit_note")
        assert seller.figure(int(abs(total) * 100)) in text, seed
        assert seller.day(date.fromisoformat(truth["issue_date"])) in text, seed
        assert truth.get("invoice_number", "") in text, seed
        for field in ("vendor", "brand", "customer"):
            assert all(word in text.casefold() for word in words(truth.get(field, ""))), seed
    assert kinds == {"invoice", "credit_note", "receipt"}


def test_a_suppliers_documents_share_vendor_and_labels():
    compared = 0
    for seed in range(100):
        (first, one), (second, other) = invent(seed, 0), invent(seed, 1)
        assert one["vendor"] == other["vendor"]
        assert one["issue_date"] < other["issue_date"]
        if not first.pages[0].ocr and not second.pages[0].ocr:
            label = Supplier(seed).label("total", "total" if "customer" in one else "till_total").casefold()
            assert label in first.text.casefold() and label in second.text.casefold()
            compared += 1
    assert compared > 10
