"""Column lineage: checking that each result column of a query comes from the data, not from constants."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from sqlglot import exp
from sqlglot.dialects.sqlite import SQLite
from sqlglot.errors import SqlglotError
from sqlglot.parsers.sqlite import SQLiteParser

from queueloop.core.formatting import shortened
from queueloop.errors import UsageError
from queueloop.tools.search import provenance
from queueloop.tools.search.provenance import Constant, Data, Provenance, aggregate, random_data

_OPERATORS: dict[type, str] = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/"}
_RANKS = ("row_number", "rank", "dense_rank")
_TOO_COMPLEX = "The query cannot be followed back to the tables. Write a simpler SELECT on them."


class _VerbatimParser(SQLiteParser):
    """Leaves each function call as it is written."""

    FUNCTIONS: ClassVar[dict[str, Any]] = {}
    FUNCTION_PARSERS: ClassVar[dict[str, Any]] = {"CAST": SQLiteParser.FUNCTION_PARSERS["CAST"]}


@dataclass(frozen=True)
class _Relation:
    columns: Sequence[tuple[str, Provenance]]
    is_countable: bool = True  # the row count comes from the data, not from a LIMIT or constants


@dataclass(frozen=True)
class _QueryScope:
    tables: Mapping[str, _Relation]  # including CTEs
    sources: Sequence[tuple[str, _Relation]] = ()
    outer: "_QueryScope | None" = None
    rows: str = ""  # identifies the rows that its aggregates run over


def check_lineage(sql: str, tables: Mapping[str, Sequence[str]]) -> None:
    """For a query that SQLite has accepted. Raises UsageError, with a message for the model."""
    stored = {
        table.lower(): _Relation([(name.lower(), random_data("value", table, name)) for name in columns])
        for table, columns in tables.items()
    }
    try:
        result = _query(_parsed(sql), _QueryScope(stored))
    except RecursionError:
        raise UsageError(_TOO_COMPLEX) from None
    for number, (name, value) in enumerate(result.columns, 1):
        if not provenance.is_evidence(value):
            named = f" ({shortened(name, 40)})" if name else ""
            raise UsageError(
                f"Column {number}{named} is not evidence: it does not come from the data alone. Select only "
                "columns, and sums, counts and arithmetic of them. Put your own text and numbers in "
                "conditions, as in WHERE or sum(amount > 100)."
            )


def subject_of(sql: str) -> str:
    """The tables, columns and conditions of a query that has passed, without its aliases and comments."""
    tree = _parsed(sql)
    aliases = {node.alias.lower() for node in tree.walk() if node.alias}
    aliases |= {name.name.lower() for alias in tree.find_all(exp.TableAlias) for name in alias.columns}
    names = [node.name for node in tree.find_all(exp.Table, exp.Column) if node.name.lower() not in aliases]
    literals = [node.name for node in tree.find_all(exp.Literal) if node.find_ancestor(exp.Predicate)]
    return " / ".join([*names, *literals])


def _parsed(sql: str) -> exp.Expr:
    dialect = SQLite()
    try:
        statements = _VerbatimParser(dialect=dialect).parse(dialect.tokenize(sql), sql)
    except SqlglotError:
        raise UsageError(_TOO_COMPLEX) from None
    if not (tree := next(filter(None, statements), None)):
        raise UsageError(_TOO_COMPLEX)
    return tree


def _query(node: exp.Expr, scope: _QueryScope) -> _Relation:
    ctes = node.ctes if isinstance(node, exp.Query) else []
    # SQLite lets a CTE refer to a later one, which must not be mistaken for a table of the same name.
    own = {cte.alias.lower() for cte in ctes}
    tables = {name: rows for name, rows in scope.tables.items() if name not in own}
    scope = replace(scope, tables=tables)
    for cte in ctes:
        rows = _query(cte.this, scope)
        names = [name.lower() for name in cte.alias_column_names] or [name for name, _ in rows.columns]
        renamed = [(name, value) for name, (_, value) in zip(names, rows.columns, strict=False)]
        tables[cte.alias.lower()] = replace(rows, columns=renamed)
    if isinstance(node, exp.Subquery):
        rows = _query(node.this, scope)
    elif isinstance(node, exp.SetOperation):
        left, right = _query(node.left, scope), _query(node.right, scope)
        if len(left.columns) != len(right.columns):
            raise UsageError(_TOO_COMPLEX)
        pairs = zip(left.columns, right.columns, strict=True)
        merged = [(name, provenance.one_of([first, second])) for (name, first), (_, second) in pairs]
        rows = _Relation(merged, left.is_countable and right.is_countable)
    elif isinstance(node, exp.Select):
        rows = _select(node, scope)
    else:
        raise UsageError(_TOO_COMPLEX)
    return replace(rows, is_countable=False) if node.args.get("limit") else rows


def _select(node: exp.Select, outer: _QueryScope) -> _Relation:
    first = node.args.get("from_")
    read = [first.this, *(join.this for join in node.args.get("joins") or ())] if first else []
    sources = [source for each in read for source in _sources(each, outer)]
    clauses = [node.args.get(name) for name in ("from_", "joins", "where", "group")]
    scope = _QueryScope(outer.tables, sources, outer, repr(clauses))
    columns: list[tuple[str, Provenance]] = []
    for each in node.expressions:
        if isinstance(each, exp.Star) or (isinstance(each, exp.Column) and each.is_star):
            table = each.text("table").lower()
            columns += [column for alias, rows in sources if table in ("", alias) for column in rows.columns]
        else:
            columns.append((each.output_name.lower(), _provenance_of(each, scope)))
    return _Relation(columns, _is_countable(scope))


def _sources(node: exp.Expr, scope: _QueryScope) -> Iterator[tuple[str, _Relation]]:
    if isinstance(node, exp.Subquery) and isinstance(node.this, exp.Table):  # a join in brackets
        yield from _sources(node.this, scope)
    else:
        is_named = isinstance(node, exp.Table) and not node.db
        rows = scope.tables.get(node.name.lower()) if is_named else _query(node, scope)
        if rows is None:
            raise UsageError(_TOO_COMPLEX)
        alias = node.alias_or_name.lower()
        yield alias, replace(rows, columns=[(name, _for_alias(alias, each)) for name, each in rows.columns])
    for join in node.args.get("joins") or ():
        yield from _sources(join.this, scope)


def _for_alias(alias: str, value: Provenance) -> Provenance:
    """Shuffles the samples by alias, so that in a self-join `a.x - b.x` does not cancel out."""
    if not isinstance(value, Data):
        return value
    return replace(value, samples=tuple(random.Random(alias).sample(value.samples, provenance.SAMPLES)))


def _is_countable(scope: _QueryScope) -> bool:
    return bool(scope.sources) and all(rows.is_countable for _, rows in scope.sources)


def _provenance_of(node: exp.Expr, scope: _QueryScope) -> Provenance:
    def of(part: exp.Expr | None) -> Provenance:
        return _provenance_of(part, scope) if part else Constant(None)

    match node:
        case exp.Literal():
            return Constant(node.name if node.is_string else float(node.name))
        case exp.Null():
            return Constant(None)
        case exp.Boolean():
            return Constant(float(node.this))
        case exp.Column():
            return _column(node, scope)
        case exp.Alias() | exp.Paren() | exp.Cast() | exp.Collate():
            return of(node.this)
        case exp.Filter() | exp.Window():
            narrowed = repr([part for name, part in node.args.items() if name != "this"])
            return _provenance_of(node.this, replace(scope, rows=scope.rows + narrowed))
        case exp.Distinct() if len(node.expressions) == 1:
            return provenance.one_of([of(node.expressions[0])], Constant("distinct"))
        case exp.Neg():
            return provenance.arithmetic("*", of(node.this), Constant(-1.0))
        case exp.Add() | exp.Sub() | exp.Mul() | exp.Div():
            return provenance.arithmetic(_OPERATORS[type(node)], of(node.this), of(node.expression))
        case exp.DPipe():
            return provenance.concatenation([of(node.this), of(node.expression)])
        case exp.Subquery() | exp.Select():
            return _query(node, scope).columns[0][1]
        case exp.Case() | exp.If():
            branches = node.args.get("ifs") or [node]
            otherwise = node.args.get("default") or node.args.get("false")
            tests = [branch.this for branch in branches] + ([node.this] if isinstance(node, exp.Case) else [])
            return provenance.one_of(
                [*(of(each.args["true"]) for each in branches), of(otherwise)], *map(of, tests)
            )
        case exp.Predicate() | exp.Not() | exp.Connector() | exp.Escape():
            return provenance.condition(repr(node), has_data=node.find(exp.Column, exp.Star) is not None)
        case exp.Anonymous():
            return _call(node, scope)
    return None


def _column(node: exp.Column, scope: _QueryScope | None) -> Provenance:
    name, table = node.name.lower(), node.table.lower()
    while scope:
        named = (rows for alias, rows in scope.sources if table in ("", alias))
        if found := [value for rows in named for own, value in rows.columns if own == name]:
            return found[0] if len(found) == 1 else provenance.one_of(found)
        scope = scope.outer
    return None


def _call(node: exp.Anonymous, scope: _QueryScope) -> Provenance:
    name, args = node.name.lower(), [_provenance_of(each, scope) for each in node.expressions]
    if name == "count" or name in _RANKS or (name in ("sum", "total") and args == [Constant(1.0)]):
        counted = [each for each in args if isinstance(each, Data)]
        return random_data("count", name in _RANKS, scope.rows, counted) if _is_countable(scope) else None
    if name in ("sum", "total", "avg", "min", "max") and len(args) == 1:
        counts = name in ("sum", "total") and isinstance(args[0], Data) and args[0].kind != "value"
        return None if counts and not _is_countable(scope) else aggregate(name, args[0], scope.rows)
    if name in ("group_concat", "string_agg"):
        return provenance.concatenation(args)
    return provenance.one_of(args[1:], args[0]) if name == "iif" else provenance.scalar_function(name, args)
