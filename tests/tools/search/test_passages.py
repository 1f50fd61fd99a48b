import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.tools.search.passages import MAX_CHARACTERS, sentences, split_passages

PIECES = [
    "Mr. ",
    "It ends. ",
    "\n",
    "\n\n",
    "\r\n",
    "  ",
    "3.50",
    "word " * 30,
    "x" * 700,
    "契約。",
    "co-\n",
    "\x1c",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=20), max_size=40).map("".join)


def without_spaces(*texts):
    return "".join("".join(texts).split())


@settings(derandomize=True, max_examples=200, deadline=None)
@given(TEXTS)
def test_splitting_loses_only_white_space(text):
    passages = split_passages(text)
    assert without_spaces(*passages) == without_spaces(*sentences(text)) == without_spaces(text)
    assert all(0 < len(passage) <= MAX_CHARACTERS for passage in passages)
    assert all(sentence in text for sentence in sentences(text))


@pytest.mark.parametrize(
    "expected",
    [
        ["Mr. Lee paid 3.50 for No. 5.", "J. R. Smith did not."],
        ['She said "Stop."', "Why?", "See e.g. Art. 4 of the U.S. Code."],
        ["1. The rent is due on 3. März.", "It was 20.", "He said no.", "Then he left."],
        ["Acme Ltd. Leeds  12.50  paid"],
        ["契約は終了する。", "家賃は十万円です。"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    assert sentences(" ".join(expected)) == expected


def test_wrapped_prose_is_rejoined_and_cut_at_the_ends_of_sentences():
    prose = " ".join(
        f"Clause {n} obliges Harbour Lettings to repair the roof within a month." for n in range(40)
    )
    passages = split_passages(textwrap.fill(prose, 72))
    assert " ".join(passages) == prose
    assert all(passage.endswith("month.") and 400 < len(passage) < 600 for passage in passages[:-1])


@pytest.mark.parametrize(
    "text",
    [
        "From: Ada Byron of the Analytical Society <ada@example.com>\nSubject: The engine",
        "Paper for the printer, five reams  12.50\nink for the printer, black only  30.00",
        "- bring the signed contract to the office\n- collect the keys from the caretaker",
        "Ada Byron\n12 Mill Lane\nLeeds",
    ],
)
def test_lines_that_are_not_prose_stay_apart(text):
    assert split_passages(text) == [text]
