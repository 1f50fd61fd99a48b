"""Whether a file that was saved over another is the same document."""

import pytest

from queueloop.builtin.books.overwritten_files import is_same_document
from tests.builtin.books.harness import reading, row


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({}, True),
        ({"total": "120.00"}, True),
        ({"document_type": "void"}, True),
        ({"invoice_number": "misread, and corrected in the old one", "as_read": "old"}, True),
        ({"invoice_number": "2"}, False),
        ({"issue_date": "2026-04-04"}, False),
        ({"vendor": "Alder Ltd"}, False),
        ({"invoice_number": None, "issue_date": None}, False),
        ({"invoice_number": None, "total": "120.00"}, False),
        ({"document_type": "reminder"}, False),
        ({"document_type": "receipt"}, False),
        ({"document_type": "credit_note"}, False),
    ],
)
def test_a_file_under_an_old_name_is_the_same_document_only_if_nothing_tells_them_apart(values, expected):
    old, new = row("old", invoice_number="1"), row("new", **{"invoice_number": "1"} | values)

    assert is_same_document(reading(old), reading(new)) is expected
