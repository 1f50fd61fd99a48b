"""Whether an SQL expression comes from the data or from constants, and how each operation changes that.

A value from the data carries random samples, to which the query's arithmetic is applied. If they come out all
equal, as for `amount / amount`, the data has cancelled out.
"""

import math
import operator
import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

SAMPLES = 12
Kind = Literal["value", "count", "ratio"]  # a condition's 0 or 1 is a count too


@dataclass(frozen=True)
class Constant:
    value: float | str | None


@dataclass(frozen=True)
class Data:
    kind: Kind
    samples: tuple[float, ...]
    factor: float = 1  # the constants that it was multiplied by
    offset: float = 0  # and that were added to it


# None is any other value, which the query's own text may have made up.
Provenance = Constant | Data | None

_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_KEEPS_VALUE = ("abs", "round", "ceil", "ceiling", "floor", "trunc", "nullif")
_KEEPS_TEXT = ("lower", "upper", "trim", "ltrim", "rtrim", "substr", "substring", "sqrt")
_MEASURES = ("length", "instr", "sign")
_DATES = ("date", "time", "datetime", "julianday", "unixepoch")
_PLACEHOLDER = re.compile(r"%[-+ ,#!]*\d{0,2}(?:\.\d{1,2})?[a-zA-Z%]")
_START_OF_PERIOD = re.compile(r"start of \w+|weekday \d|unixepoch|[-+]\d days?", re.IGNORECASE)
_MAX_DIVISOR = 1000


def random_data(kind: Kind, *seed: object) -> Data:
    """Data with pseudo-random samples. Equal seeds give equal samples, so equal expressions can cancel."""
    generator = random.Random(repr(seed))
    return Data(kind, tuple(generator.uniform(2, 99) for _ in range(SAMPLES)))


def is_evidence(value: Provenance) -> bool:
    """Whether the data decides the value. A constant may only scale it, as a rate or a change of unit."""
    if not isinstance(value, Data) or not math.isclose(value.offset, 0, abs_tol=1e-9):
        return False
    if all(math.isclose(each, value.samples[0], rel_tol=1e-7, abs_tol=1e-9) for each in value.samples):
        return False
    factor = abs(value.factor)
    if _is_whole(1 / factor) and 1 / factor <= _MAX_DIVISOR:
        return True
    if value.kind == "ratio":
        return any(math.isclose(factor, per) for per in (100, 1000))
    is_round = any(math.isclose(each, float(f"{each:.3g}")) for each in (factor, 1 / factor))
    return value.kind == "value" and is_round and 1e-9 <= factor <= 1000


def is_blank(part: Provenance) -> bool:
    """A constant that says nothing, such as the one that stands in for a missing value."""
    if not isinstance(part, Constant):
        return False
    return not any(map(str.isalnum, part.value)) if isinstance(part.value, str) else not part.value


def arithmetic(sign: str, left: Provenance, right: Provenance) -> Provenance:
    apply = _ARITHMETIC[sign]
    try:
        match left, right:
            case Constant(float(first)), Constant(float(second)):
                return Constant(apply(first, second))
            case Data(), Constant(float(number)):
                return _with_constant(sign, left, number)
            case Constant(float(number)), Data():
                turned = {"-": _with_constant("*", right, -1), "/": _inverse(right)}.get(sign, right)
                return _with_constant({"-": "+", "/": "*"}.get(sign, sign), turned, number)
            case Data(), Data():
                return _with_data(sign, left, right)
    except ArithmeticError:
        pass
    return None


def one_of(choices: Sequence[Provenance], *deciding: Provenance) -> Provenance:
    """For CASE, COALESCE, UNION and the like. A choice between 0 and 1 counts as a condition."""
    data = [each for each in choices if isinstance(each, Data) and is_evidence(each)]
    units = [each for each in choices if each in (Constant(1.0), Constant(-1.0))]
    if len(data) + len(units) + sum(map(is_blank, choices)) < len(choices):
        return None
    if not data and not (units and any(isinstance(each, Data) for each in deciding)):
        return None
    if len(set(data)) == 1 and not units and not deciding:
        return data[0]
    is_value = not units and all(each.kind == "value" for each in data)
    is_ratio = any(each.kind == "ratio" for each in data)
    kind: Kind = "value" if is_value else "ratio" if is_ratio else "count"
    largest = max((abs(each.factor) for each in data), default=1)
    return replace(random_data(kind, choices, deciding), factor=largest)


def condition(text: str, *, has_data: bool) -> Provenance:
    return random_data("count", text) if has_data else None


def concatenation(parts: Sequence[Provenance]) -> Provenance:
    """Text from the data, with nothing but punctuation around it."""
    data = [part for part in parts if is_evidence(part)]
    marks = [part for part in parts if is_blank(part) and part != Constant(0.0)]
    return random_data("count", *parts) if data and len(data) + len(marks) == len(parts) else None


def aggregate(name: str, value: Provenance, rows: object) -> Provenance:
    if not isinstance(value, Data) or not is_evidence(value) or not value.samples[0]:
        return None
    # In proportion to its argument, so that sum(2 * x) / sum(x) cancels.
    scale = value.samples[0]
    whole = random_data(value.kind, name, rows, [f"{each / scale:.6g}" for each in value.samples])
    kind: Kind = "ratio" if name == "avg" and value.kind == "count" else value.kind
    return Data(kind, tuple(scale * each for each in whole.samples), value.factor)


def scalar_function(name: str, args: Sequence[Provenance]) -> Provenance:
    """A scalar function. One that is not listed, such as char(), gives no evidence."""
    first, rest = args[0] if args else None, args[1:]
    if name in ("coalesce", "ifnull", "min", "max"):
        return one_of(args)
    if name in ("lag", "lead"):
        return one_of([first, *args[2:]], Constant(name))
    if name in ("printf", "format", "strftime") and isinstance(first, Constant):
        values = [scalar_function("date", rest)] if name == "strftime" else rest
        if is_blank(Constant(_PLACEHOLDER.sub("", str(first.value)))) and all(map(is_evidence, values)):
            return random_data("count", name, args) if values else None
        return None
    if name in ("concat", "concat_ws"):
        return concatenation(args)
    if not isinstance(first, Data) or not is_evidence(first):
        return None
    if name in _KEEPS_VALUE:
        return first
    if name in _MEASURES:
        return random_data("count", name, args)
    is_kept = (
        name in (*_KEEPS_TEXT, "first_value", "last_value", "nth_value")
        or (name == "replace" and (is_blank(args[-1]) or is_evidence(args[-1])))
        or (
            name in _DATES
            and all(isinstance(e, Constant) and _START_OF_PERIOD.fullmatch(str(e.value)) for e in rest)
        )
    )
    return replace(random_data(first.kind, name, args), factor=first.factor) if is_kept else None


def _with_constant(sign: str, data: Data | None, number: float) -> Data | None:
    if data is None or (sign in "*/" and not number):
        return None
    apply = _ARITHMETIC[sign]
    factor = apply(data.factor, number) if sign in "*/" else data.factor
    samples = tuple(apply(each, number) for each in data.samples)
    return (
        Data(data.kind, samples, factor, apply(data.offset, number)) if 0 < abs(factor) < math.inf else None
    )


def _inverse(data: Data) -> Data | None:
    if not is_evidence(data):
        return None
    return Data("count", tuple(1 / each for each in data.samples), 1 / data.factor)


def _with_data(sign: str, left: Data, right: Data) -> Data | None:
    samples = tuple(map(_ARITHMETIC[sign], left.samples, right.samples))
    kinds = {left.kind, right.kind}
    kind: Kind = "value" if "value" in kinds else "ratio" if "ratio" in kinds else "count"
    if sign in "+-":
        if not all(is_evidence(replace(each, offset=0)) for each in (left, right)):
            return None
        largest = max(abs(left.factor), abs(right.factor))
        return Data(kind, samples, largest, _ARITHMETIC[sign](left.offset, right.offset))
    # As in price * (1 - discount) and net * (100 + rate) / 100.
    offsets = sorted(abs(each.offset / each.factor) for each in (left, right))
    if offsets[0] or not (offsets[1] in (0, 1, 100) or 1 in (abs(left.offset), abs(right.offset))):
        return None
    if sign == "/" and (left.kind == "value") == (right.kind == "value"):
        kind = "ratio"
    return Data(kind, samples, _ARITHMETIC[sign](left.factor, right.factor))


def _is_whole(number: float) -> bool:
    return math.isfinite(number) and math.isclose(number, round(number))
