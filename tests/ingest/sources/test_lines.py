import io
import textwrap
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.ingest.entries import EmptySource
from queueloop.ingest.sources import lines, write_detection
from queueloop.ingest.sources.scan import scan


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setattr(write_detection, "QUIET_SECONDS", 0)

    def read(content, name="q.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(scan([tmp_path / name], split_tables=True, split_lines=True))

    return read


@pytest.mark.parametrize("name", ["q.txt", "Q.MD", "q.text", "questions"])
def test_entries_are_counted_not_lines(read, name):
    found = read("# Lease\n\nWho?\n\n\nWhen?", name)
    assert [(entry.source, entry.position, entry.row) for entry in found] == [
        (f"{name}:1", 1, {"text": "Who?"}),
        (f"{name}:2", 2, {"text": "When?"}),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1. A?\n2) B?\n- C\n* D\n•\tE\n- [ ] F\n3.\n", "A?|B?|C|D|E|F"),
        ("1.5 kg of what?\n-5 degrees?\n#1 seller?", "1.5 kg of what?|-5 degrees?|#1 seller?"),
        ("---\ntags:\n  - x\n---\nLease\n=====\nA?\n***\n## More\nB?", "A?|B?"),
        ("Sum up the lease\n---\nList the mills\n---\nWho?\n----", "Sum up the lease|List the mills|Who?"),
        ("---\nRent: how much?\n---\nB?", "Rent: how much?|B?"),
        ("What do we owe\nAnn Lee?\n\nWho?", "What do we owe Ann Lee?|Who?"),
        ("It ends in May.\nWhat then?\n\nWho?", "It ends in May. What then?|Who?"),
        ("What is the\nrent?\nWho?", "What is the rent?|Who?"),
        ("1. What is due?\n   In pounds.\n2. Who is\nAnn?", "What is due? In pounds.|Who is Ann?"),
        ("- Lease\n  - A?\n  - B?", "Lease|A?|B?"),
        ("A?\nB?\n\nList the mills\nC?", "A?|B?|List the mills|C?"),
        ("Flour price\nrent\n\nholidays\nsick pay", "Flour price|rent|holidays|sick pay"),
        ("List mills.\nList farms.\n\nList vans.", "List mills.|List farms.|List vans."),
        ("what is the rent\nwho is ann?", "what is the rent|who is ann?"),
        ("A?\n\ufeffB?\n\u00a0\u200b\n\x1a", "A?|B?"),
        ("\x1b[32m2. Who\u00a0is\tit?\x1b[0m", "Who is it?"),
    ],
)
def test_lists_as_people_type_them(read, text, expected):
    assert [entry.row["text"] for entry in read(text)] == expected.split("|")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.pdf", b"%PDF-1.4"),
        ("q.docx", b"PK\x03\x04"),
        ("q", b"%PDF-1.4\nWho?"),
        ("q.txt", rb"{\rtf1\ansi Who?}"),
        ("q.txt", bytes(range(256))),
    ],
)
def test_other_files_say_what_to_give(read, name, content):
    (entry,) = read(content, name)
    assert (entry.source, entry.error.kind) == (name, "unsupported")
    assert ".txt or .md" in entry.error.message


def test_a_table_is_still_a_table(read):
    assert [entry.row for entry in read("id,question\n1,Who?\n", "q.csv")] == [
        {"id": "1", "question": "Who?"}
    ]


def test_nothing_to_ask(read, tmp_path):
    assert read("# Questions\n\n") == [EmptySource(tmp_path / "q.txt")]
    assert read("")[0].error.kind == "unreadable"


def test_limits(read):
    long, short = read("x" * lines.LINE_CHARACTERS + "?\nWho?")
    assert (long.position, long.error.kind, short.row) == (1, "too_large", {"text": "Who?"})
    assert [entry.error.kind for entry in read("x" * (lines.TEXT_BYTES + 1))] == ["too_large"]


WORDS = st.sampled_from(["the", "rent", "Ann", "café", "£4.50", "in", "2026", "flour,", "Müller’s"])
QUESTIONS = st.lists(WORDS, min_size=1, max_size=20).map(lambda words: f"What {' '.join(words)}?")


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(
    st.lists(QUESTIONS, min_size=2, max_size=5),
    st.sampled_from(["", "- ", "* ", "12. "]),
    st.sampled_from([30, 72, 1000]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]),
)
def test_questions_come_back_however_they_were_saved(questions, marker, width, newline, encoding):
    gap = "\n" if marker or width == 1000 else "\n\n"
    text = gap.join(textwrap.fill(marker + question, width) for question in questions)
    file = io.BytesIO(text.replace("\n", newline).encode(encoding))
    found = lines.line_entries(file, "q.txt", Path("q.txt"), "cp1252")
    assert [entry.row["text"] for entry in found] == questions
