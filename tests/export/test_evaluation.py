import json

import pytest

from queueloop.errors import UsageError
from queueloop.export.evaluation import Miss, Score, evaluate
from queueloop.export.matching import matches


def write(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.mark.parametrize(
    ("field", "expected", "got", "is_right"),
    [
        ("total", "3200", "-3200.00", True),
        ("total", "12.50", "1250", False),
        ("total", "12.50", "sNaN", False),
        ("invoice_number", "INV/2023-1", "inv 20231", True),
        ("invoice_number", "007", "7", False),
        ("invoice_number", "12345", "1234", False),
        ("vendor", "Café Søren", "CAFE SOREN A/S", True),
        ("vendor", "abc", "abcdefghi", True),
        ("vendor", "abc", "abcdefghij", False),
        ("vendor", "abc", "", False),
        ("merchant", "Ромашка", "ООО «РОМАШКА»", True),
        ("merchant", "東京", "大阪", False),
        ("subject", "काम", "कम", False),
        ("spam", False, False, True),
        ("spam", False, None, False),
        ("spam", True, False, False),
        ("attachments", ["a.pdf", "B.pdf"], ["b.pdf", "a.pdf"], True),
        ("attachments", ["a.pdf"], ["a.pdf", "a.pdf"], False),
        ("attachments", [], None, False),
        ("score", 1.5, 15, False),
    ],
)
def test_values_are_compared_by_the_rules_for_their_field(field, expected, got, is_right):
    assert matches(field, expected, got) is is_right


def test_review_is_scored_on_its_best_result_and_failed_or_missing_items_are_wrong(tmp_path):
    right = {"total": "1", "vendor": "Acme"}
    results = write(
        tmp_path / "results.jsonl",
        {"source": "may/a.pdf", "status": "completed", "result": right},
        {"source": "b.mbox:1", "status": "completed", "result": right | {"total": "2"}},
        {"source": "e\u0301.pdf", "status": "needs_review", "result": right},
        {"source": "d.pdf", "status": "failed", "result": right},
    )
    files = ["a.pdf", "b.mbox", "é.pdf", "d.pdf", "gone.pdf"]
    found = evaluate(results, write(tmp_path / "truth", *({"file": f, "expect": right} for f in files)))
    assert found.fields == {"total": Score(2, 5), "vendor": Score(3, 5)}
    assert (found.overall.accuracy, found.share_completed, found.share_completed_wrong) == (0.5, 0.4, 0.5)
    assert found.misses[0] == Miss("b.mbox", "total", "1", "2", "completed")
    assert [miss.status for miss in found.misses[1:]] == ["failed"] * 2 + ["missing"] * 2


@pytest.mark.parametrize("line", ["{oops", "[]", '{"file": "a"}', '{"file": "x.pdf", "expect": {"a": 1}}'])
def test_a_bad_or_ambiguous_line_is_named(tmp_path, line):
    rows = ({"source": f"{folder}/x.pdf", "status": "completed"} for folder in "ab")
    (truth := tmp_path / "truth.jsonl").write_text(f"\n{line}\n")
    with pytest.raises(UsageError, match=r"truth\.jsonl, line 2"):
        evaluate(write(tmp_path / "results.jsonl", *rows), truth)


def test_needless_questions_and_a_known_supplier_s_later_documents_are_counted(tmp_path):
    rows = [
        ("Alder", "needs_review", {}),
        ("Alder", "completed", {"from_profile": ["total"]}),
        ("Alder", "completed", {"vendor": "Thank you"}),
        ("Birch", "needs_review", {"vendor": None}),
        ("Cedar", "completed", {"from_profile": ["vendor"]}),
    ]
    results = (
        {"source": str(n), "status": status, "result": {"vendor": vendor} | more, "seconds": n}
        for n, (vendor, status, more) in enumerate(rows)
    )
    truth = ({"file": str(n), "expect": {"vendor": row[0]}} for n, row in enumerate(rows))

    found = evaluate(write(tmp_path / "results", *results), write(tmp_path / "truth", *truth))

    assert [
        (part.items, part.completed_wrong, part.asked_though_right, part.right_without_question)
        for part in (found, found.later_documents, found.from_profile)
    ] == [(5, 1, 1, 2), (3, 1, 0, 2), (2, 0, 0, 2)]
    assert (found.share_right_without_question, found.seconds_per_item) == (0.4, 2)
