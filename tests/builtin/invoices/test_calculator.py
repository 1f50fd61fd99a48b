import pytest

from queueloop.builtin.invoices.calculator import calculate


@pytest.mark.parametrize(
    ("expression", "value"),
    [("0.1 + 0.2", "0.3"), ("-(2 - 3.50) * 2", "3.00"), ("round(2.675, 2)", "2.68"), ("119 / 1.19", "100")],
)
def test_sums_are_exact(expression, value):
    assert calculate(expression) == value


@pytest.mark.parametrize(
    "expression",
    ["len('a')", "9 ** 9 ** 9", "1,50 + 2", "1 / 0", "1e999999", "", "True", "(" * 400, "1+" * 900 + "1"],
)
def test_anything_but_arithmetic_is_refused_with_a_reason(expression):
    with pytest.raises(ValueError, match="The expression"):
        calculate(expression)
