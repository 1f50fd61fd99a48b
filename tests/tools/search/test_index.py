import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.errors import QueueloopError, UsageError
from queueloop.tools.search import limits
from queueloop.tools.search.index import SearchIndex
from queueloop.tools.search.writer import IndexWriter
from tests.support.mails import mail
from tests.support.pages import text_pdf


@pytest.fixture(scope="module")
def index(index_of):
    documents = {
        "lease.txt": "Harbour lease\n\n" + "The tenant pays the rent monthly. " * 30 + "Pets are forbidden.",
        "cafe.txt": "The Café Zürich in Łódź pays no rent.",
        "tokyo.txt": "東京の事務所の家賃は十万円です。",
        "thai.txt": "ค่าเช่าสำนักงานคือหนึ่งหมื่นบาท",
        "hindi.txt": "किराया दस हज़ार है",
        "report.pdf": text_pdf(["Annual report"], ["The turbine was replaced."]),
        "note.eml": mail("Filler words here. " * 60 + "The boiler leaks.", subject="Heating"),
    }
    return index_of(documents, staff=[{"name": "Grace", "role": "IT", "phone": ""}])


@pytest.mark.parametrize(
    ("query", "source"),
    [
        ("Is a pet forbidden?", "lease.txt"),
        ("cafe zurich", "cafe.txt"),
        ("LODZ", "cafe.txt"),
        ("家賃はいくらですか", "tokyo.txt"),
        ("円", "tokyo.txt"),
        ("สำนักงาน", "thai.txt"),
        ("किराया", "hindi.txt"),
        ("replacing turbines", "report.pdf"),
        ("Who is in IT?", "staff.csv:1"),
        ('turbine" NOT (text:* NEAR', "report.pdf"),
    ],
)
def test_a_question_finds_its_source(index, query, source):
    assert index.search(query, limit=1)[0].source == source


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.text(st.characters()) | st.sampled_from(['"', " AND ", "*", "\0", "\ud800", "ကed", "rent"]))
)
def test_any_text_is_a_safe_query(index, parts):
    query = "".join(parts)
    assert len(index.search(query, limit=2)) <= 2
    assert 0 <= index.coverage(query, "The rent is due.") <= 1
    assert index.coverage(query, query) in (0, 1)
    assert index.passages(query) == []


def test_passages_have_their_page_and_title(index):
    assert [(each.page, each.title) for each in index.passages("report.pdf")] == [
        (1, "Annual report"),
        (2, "Annual report"),
    ]
    assert {(each.page, each.title) for each in index.passages("note.eml")} == {(None, "Heating")}
    assert index.passages("staff.csv:1")[0].text == "name: Grace, role: IT"


@pytest.mark.parametrize("query", ["Byron", "heating", "2024"])
def test_every_part_of_a_mail_is_found_by_sender_subject_and_date(index, query):
    assert set(index.search(query, limit=9)) == set(index.passages("note.eml"))


def test_a_second_search_skips_what_was_seen(index):
    first, *others = index.search("rent", limit=3)
    assert index.search("rent", limit=2, skip={first.id}) == others


def test_coverage_weighs_rare_words_more_and_unknown_ones_most(index):
    question = "What is the rent for turbines or zeppelins?"
    with ThreadPoolExecutor(4) as threads:
        texts = ["What is it for?", "rented", "a turbine", "one zeppelin", "Zeppelin turbine rents"]
        shares = list(threads.map(lambda text: index.coverage(question, text), texts))
    assert 0 == shares[0] < shares[1] < shares[2] < shares[3] < shares[4] == 1


@pytest.mark.parametrize("limit", ["MAX_SOURCES", "MAX_CHARACTERS"])
def test_too_much_is_refused(index_of, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(UsageError, match="too much to search"):
        index_of(rows=[{"n": 1}] * 3)


def test_a_newer_format_is_refused(tmp_path):
    with IndexWriter(tmp_path / "index"):
        pass
    with closing(sqlite3.connect(tmp_path / "index")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(QueueloopError, match="newer"):
        SearchIndex(tmp_path / "index").gaps()
