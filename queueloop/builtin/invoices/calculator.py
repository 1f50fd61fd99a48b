"""The model's calculator: exact arithmetic on decimals."""

import ast
import operator
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal, DecimalException

_MAX_LENGTH = 1000  # characters
_OPERATORS: dict[type, Callable[..., Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_USAGE = "Write numbers like 1234.50, with + - * / ( ) and round(x, places)."


def calculate(expression: str) -> str:
    """Work out a sum exactly, such as "round((12.50 + 3 * 4.10) * 1.19, 2)"."""
    source = " ".join(expression.split())
    if len(source) > _MAX_LENGTH:
        raise ValueError(f"The expression is over {_MAX_LENGTH} characters. Work it out in parts.")
    try:
        return format(_evaluate(ast.parse(source, mode="eval").body, source), "f")
    except ZeroDivisionError:
        raise ValueError("The expression divides by zero.") from None
    except (SyntaxError, DecimalException, RecursionError, MemoryError):
        raise ValueError(f"The expression cannot be worked out. {_USAGE}") from None


def _evaluate(node: ast.expr, source: str) -> Decimal:
    match node:
        case ast.Constant(value=int() | float()):
            # Read the source text: the parser has already rounded the number to a float.
            digits = ast.get_source_segment(source, node) or ""
            if digits.replace(".", "").isdigit():
                return Decimal(digits)
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_evaluate(left, source), _evaluate(right, source))
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_evaluate(operand, source))
        case ast.Call(ast.Name("round"), [number, ast.Constant(value=int(places))], []) if places <= 12:
            return _evaluate(number, source).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
    raise ValueError(f"The expression holds more than arithmetic. {_USAGE}")
