"""What code makes of the local model's short answers."""

import pytest

from queueloop.documents.read import read_document
from queueloop.loop.kinds.extraction import locate, worth_reading
from queueloop.loop.kinds.research_state import DroppedClaim
from queueloop.tools.search.index import SearchIndex
from queueloop.tools.search.writer import IndexWriter

DOCUMENTS = {
    "lease.txt": "Lease\n\nThe rent is £900. The tenant may end the lease with nine months' notice.",
    "old.txt": "Prices\n\nA sack of rye costs £21.00.",
    "new.txt": "Prices\n\nA sack of rye costs £22.40.",
    "quay.txt": "Licence for the river bed\n\nIt was signed at the quay. The term runs to 24 June 2044.",
    "staff.txt": "Staff\n\nPut holidays on the notice board, which is by the back door of the kitchen.",
}
NOTICE = "How much notice ends the lease?"


@pytest.fixture
def index(tmp_path):
    with IndexWriter(tmp_path / "index") as writer:
        for name, text in DOCUMENTS.items():
            writer.add_document(name, read_document(text.encode()))
    return SearchIndex(tmp_path / "index")


def found_for(index, question, answer):
    return locate(index, question, answer, index.search(question, limit=3))


@pytest.mark.parametrize("answer", ["9 months", "Nine months", "The lease ends with nine months of notice."])
def test_the_sentence_that_holds_an_answer_becomes_its_quotation(index, answer):
    found = found_for(index, NOTICE, answer)
    assert (found.source, found.quote) == (
        "lease.txt",
        "The tenant may end the lease with nine months' notice.",
    )


def test_the_quotation_for_a_year_shows_that_year(index):
    found = found_for(index, "When does the river bed licence expire?", "2044")
    assert found.quote == "The term runs to 24 June 2044."


@pytest.mark.parametrize("answer", ["3 months", "Ask the landlord", "The lease", ""])
def test_an_answer_that_no_sentence_holds_is_dropped(index, answer):
    assert isinstance(found_for(index, NOTICE, answer), DroppedClaim)


def test_a_weak_match_is_not_read(index):
    passages = index.search(NOTICE, limit=3)
    assert (len(passages), [each.source for each in worth_reading(index, NOTICE, passages)]) == (
        2,
        ["lease.txt"],
    )
