"""Following each column of a query's result back to the tables, so that only data passes as evidence."""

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
from queueloop.tools.search import origins
from queueloop.tools.search.origins import Constant, Data, Origin

_SIGNS: dict[type, str] = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/"}
_RANKS = ("row_number", "rank", "dense_rank")
_TOO_INVOLVED = "The query cannot be followed back to the tables. Write a simpler SELECT on them."


class _Parser(SQLiteParser):
    """Leaves each function call as it is written."""

    FUNCTIONS: ClassVar[dict[str, Any]] = {}
    FUNCTION_PARSERS: ClassVar[dict[str, Any]] = {"CAST": SQLiteParser.FUNCTION_PARSERS["CAST"]}


@dataclass(frozen=True)
class _Rows:
    columns: Sequence[tuple[str, Origin]]
    is_countable: bool = True  # the data decides how many there are, not a LIMIT or a list of constants


@dataclass(frozen=True)
class _Scope:
    tables: Mapping[str, _Rows]  # with those of WITH
    sources: Sequence[tuple[str, _Rows]] = ()
    outer: "_Scope | None" = None
    rows: str = ""  # what its aggregates run over


def check_lineage(sql: str, tables: Mapping[str, Sequence[str]]) -> None:
    """For a query that SQLite has accepted. Raises UsageError, with a message for the model."""
    stored = {
        table.lower(): _Rows([(name.lower(), origins.drawn("value", table, name)) for name in columns])
        for table, columns in tables.items()
    }
    try:
        result = _query(_parsed(sql), _Scope(stored))
    except RecursionError:
        raise UsageError(_TOO_INVOLVED) from None
    for number, (name, origin) in enumerate(result.columns, 1):
        if not origins.is_evidence(origin):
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
        statements = _Parser(dialect=dialect).parse(dialect.tokenize(sql), sql)
    except SqlglotError:
        raise UsageError(_TOO_INVOLVED) from None
    if not (tree := next(filter(None, statements), None)):
        raise UsageError(_TOO_INVOLVED)
    return tree


def _query(node: exp.Expr, scope: _Scope) -> _Rows:
    ctes = node.ctes if isinstance(node, exp.Query) else []
    # SQLite lets one refer to a later one, which must not be mistaken for a table of the same name.
    own = {cte.alias.lower() for cte in ctes}
    tables = {name: rows for name, rows in scope.tables.items() if name not in own}
    scope = replace(scope, tables=tables)
    for cte in ctes:
        rows = _query(cte.this, scope)
        names = [name.lower() for name in cte.alias_column_names] or [name for name, _ in rows.columns]
        renamed = [(name, origin) for name, (_, origin) in zip(names, rows.columns, strict=False)]
        tables[cte.alias.lower()] = replace(rows, columns=renamed)
    if isinstance(node, exp.Subquery):
        rows = _query(node.this, scope)
    elif isinstance(node, exp.SetOperation):
        left, right = _query(node.left, scope), _query(node.right, scope)
        if len(left.columns) != len(right.columns):
            raise UsageError(_TOO_INVOLVED)
        pairs = zip(left.columns, right.columns, strict=True)
        merged = [(name, origins.one_of([first, second])) for (name, first), (_, second) in pairs]
        rows = _Rows(merged, left.is_countable and right.is_countable)
    elif isinstance(node, exp.Select):
        rows = _select(node, scope)
    else:
        raise UsageError(_TOO_INVOLVED)
    return replace(rows, is_countable=False) if node.args.get("limit") else rows


def _select(node: exp.Select, outer: _Scope) -> _Rows:
    first = node.args.get("from_")
    read = [first.this, *(join.this for join in node.args.get("joins") or ())] if first else []
    sources = [source for each in read for source in _sources(each, outer)]
    clauses = [node.args.get(name) for name in ("from_", "joins", "where", "group")]
    scope = _Scope(outer.tables, sources, outer, repr(clauses))
    columns: list[tuple[str, Origin]] = []
    for each in node.expressions:
        if isinstance(each, exp.Star) or (isinstance(each, exp.Column) and each.is_star):
            table = each.text("table").lower()
            columns += [column for alias, rows in sources if table in ("", alias) for column in rows.columns]
        else:
            columns.append((each.output_name.lower(), _origin(each, scope)))
    return _Rows(columns, _is_countable(scope))


def _sources(node: exp.Expr, scope: _Scope) -> Iterator[tuple[str, _Rows]]:
    if isinstance(node, exp.Subquery) and isinstance(node.this, exp.Table):  # a join in brackets
        yield from _sources(node.this, scope)
    else:
        is_named = isinstance(node, exp.Table) and not node.db
        rows = scope.tables.get(node.name.lower()) if is_named else _query(node, scope)
        if rows is None:
            raise UsageError(_TOO_INVOLVED)
        alias = node.alias_or_name.lower()
        yield alias, replace(rows, columns=[(name, _as_seen_by(alias, each)) for name, each in rows.columns])
    for join in node.args.get("joins") or ():
        yield from _sources(join.this, scope)


def _as_seen_by(alias: str, origin: Origin) -> Origin:
    """A table that is joined to itself stands for other rows under each name."""
    if not isinstance(origin, Data):
        return origin
    return replace(origin, samples=tuple(random.Random(alias).sample(origin.samples, origins.SAMPLES)))


def _is_countable(scope: _Scope) -> bool:
    return bool(scope.sources) and all(rows.is_countable for _, rows in scope.sources)


def _origin(node: exp.Expr, scope: _Scope) -> Origin:
    def of(part: exp.Expr | None) -> Origin:
        return _origin(part, scope) if part else Constant(None)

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
            return _origin(node.this, replace(scope, rows=scope.rows + narrowed))
        case exp.Distinct() if len(node.expressions) == 1:
            return origins.one_of([of(node.expressions[0])], Constant("distinct"))
        case exp.Neg():
            return origins.combined("*", of(node.this), Constant(-1.0))
        case exp.Add() | exp.Sub() | exp.Mul() | exp.Div():
            return origins.combined(_SIGNS[type(node)], of(node.this), of(node.expression))
        case exp.DPipe():
            return origins.joined([of(node.this), of(node.expression)])
        case exp.Subquery() | exp.Select():
            return _query(node, scope).columns[0][1]
        case exp.Case() | exp.If():
            branches = node.args.get("ifs") or [node]
            otherwise = node.args.get("default") or node.args.get("false")
            tests = [branch.this for branch in branches] + ([node.this] if isinstance(node, exp.Case) else [])
            return origins.one_of(
                [*(of(each.args["true"]) for each in branches), of(otherwise)], *map(of, tests)
            )
        case exp.Predicate() | exp.Not() | exp.Connector() | exp.Escape():
            return origins.tested(repr(node), has_data=node.find(exp.Column, exp.Star) is not None)
        case exp.Anonymous():
            return _call(node, scope)
    return None


def _column(node: exp.Column, scope: _Scope | None) -> Origin:
    name, table = node.name.lower(), node.table.lower()
    while scope:
        named = (rows for alias, rows in scope.sources if table in ("", alias))
        if found := [origin for rows in named for own, origin in rows.columns if own == name]:
            return found[0] if len(found) == 1 else origins.one_of(found)
        scope = scope.outer
    return None


def _call(node: exp.Anonymous, scope: _Scope) -> Origin:
    name, args = node.name.lower(), [_origin(each, scope) for each in node.expressions]
    if name == "count" or name in _RANKS or (name in ("sum", "total") and args == [Constant(1.0)]):
        counted = [each for each in args if isinstance(each, Data)]
        return origins.drawn("count", name in _RANKS, scope.rows, counted) if _is_countable(scope) else None
    if name in ("sum", "total", "avg", "min", "max") and len(args) == 1:
        counts = name in ("sum", "total") and isinstance(args[0], Data) and args[0].kind != "value"
        return None if counts and not _is_countable(scope) else origins.aggregated(name, args[0], scope.rows)
    if name in ("group_concat", "string_agg"):
        return origins.joined(args)
    return origins.one_of(args[1:], args[0]) if name == "iif" else origins.called(name, args)
