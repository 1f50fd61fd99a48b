import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.tools.search.quotations import contains_quote, unsupported_terms

SOURCE = (
    "We’re unable to deliver before\n1 March. The **total** is £1,120.50 – we can't go lower. "
    "价格上涨了百分之五。"
)


@pytest.mark.parametrize(
    ("quote", "is_held"),
    [
        ('"we\'re unable to deliver before 1 march."', True),
        ("The total is £1,120.50 - we can't", True),
        ("上涨了百分", True),
        ("able to deliver", False),
        ("total is £1,120", False),
        ("120.50 – we", False),
        ("£1,120.50 – we can", False),
        ("We’re ... to deliver", False),
        ("is", False),
        ("", False),
    ],
)
def test_a_quotation_is_held_word_for_word(quote, is_held):
    assert contains_quote(SOURCE, quote) is is_held


@pytest.mark.parametrize(
    ("statement", "quotes", "missing"),
    [
        ("It costs 1120.5 pounds.", "The total is £1,120.50", []),
        ("1.120,50 EUR", "1 120,50 €", []),
        ("9 months", "nine months' notice", []),
        ("Twenty-five days", "25 days", []),
        ("By 2027-11-14", "until 14 November 2027", []),
        ("In November 2027", "until 14.11.2027", []),
        ("Prices rose at Meadow Dairy.", "Meadow Dairy's list", []),
        ("It costs 112.50.", "It costs 12.50.", ["112.50"]),
        ("It costs 1,250.", "It costs 12.50.", ["1,250"]),
        ("Six months", "nine months", ["six"]),
        ("Larkspur Bakery", "It goes to the shelter.", ["Larkspur", "Bakery"]),
        ("It was signed by Marta.", "Signed: Martin", ["Marta"]),
        ("Thornbury", "Thornfield Mill", ["Thornbury"]),
    ],
)
def test_figures_and_names_need_support(statement, quotes, missing):
    assert unsupported_terms(statement, quotes) == missing


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text(st.sampled_from("ab AB.,'-019\n£é²٣"), max_size=40), st.text(max_size=20))
def test_a_text_supports_itself(text, other):
    assert unsupported_terms(text, text) == []
    assert isinstance(unsupported_terms(other, text), list)
    assert contains_quote(f"Before. Start {text} end. After.", f"Start {text} end")
