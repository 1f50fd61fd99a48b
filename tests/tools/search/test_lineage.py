"""Only what comes from the data passes as evidence."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.errors import UsageError

ROWS = [
    {"vendor": "Acme", "amount": "9.50", "tax": "1.90", "day": "2026-03-01"},
    {"vendor": "Bolt", "amount": "100", "tax": "20", "day": "2026-04-09"},
]
INVENTED_VALUES = """
'The rent is 5'
42
vendor, 42
count(*), 'paid'
CASE WHEN amount > 0 THEN 42 END
CASE WHEN amount < 0 THEN amount ELSE 42 END
CASE vendor WHEN 'Acme' THEN 'bankrupt' ELSE vendor END
iif(amount, 42, 42)
coalesce(NULL, 42, amount)
ifnull(nullif(amount, amount), 42)
amount * 0 + 42
amount - amount + 42
amount / amount * 42
(amount + 42) - amount
sum(amount * 42) / sum(amount)
sum(amount) * 0 + 42
sum(amount) + 42
count(*) + 40
count(*) * 21
count(*) * 100
count(*) / count(1) * 100
42 / count(*)
(amount > 0) * 42
length(vendor) * 42
sum(21)
avg(42)
max(42)
max(amount, 4242)
min(amount, 5)
amount * 4.42105263
amount % 1 + 42
amount | 42
char(52, 50)
char(amount)
x'3432'
0x2a
printf('42', amount)
printf('%d', 42, amount)
printf('%.0s%s', vendor, 'paid')
vendor || ' owes 42'
substr(vendor, 1, 0) || 42
replace(vendor, vendor, '42')
substr('4242', length(vendor))
group_concat(vendor, ' owes 42 ')
strftime('1999', day)
date(day, '+400 days')
date('now')
random()
json_object('a', 42, 'b', amount)
(SELECT 42)
(SELECT 42 FROM t WHERE amount > 0)
lag(amount, 9, 42) OVER ()
CAST('42' AS REAL)
"""
INVENTED_QUERIES = """
SELECT x FROM (SELECT 42 AS x, amount FROM t)
SELECT * FROM (SELECT 42, amount FROM t)
SELECT amount FROM (SELECT 42 AS amount FROM t WHERE tax > 0)
SELECT x - y FROM (SELECT amount AS x, amount AS y FROM t)
WITH c(amount) AS (SELECT 42 FROM t WHERE tax > 0) SELECT amount FROM c
WITH c AS (VALUES (42)) SELECT column1 FROM c, t WHERE amount > 0
WITH a AS (SELECT amount FROM u), u AS (SELECT 42 AS amount FROM t) SELECT amount FROM a
SELECT amount FROM t WHERE 0 UNION SELECT 42
SELECT amount FROM t UNION ALL VALUES (42)
SELECT count(*) FROM t, (VALUES (1), (2), (3))
SELECT count(*) FROM t, (SELECT 1 UNION SELECT 2)
SELECT count(*) FROM (SELECT 1 FROM t a, t b, t c LIMIT 7)
SELECT amount FROM (SELECT 42 AS amount) LEFT JOIN t USING (amount) WHERE tax IS NULL
SELECT (SELECT x FROM t) FROM (SELECT 42 AS x)
"""
HONEST_VALUES = """
*
t.*
DISTINCT upper(vendor)
count(*), count(1), count(DISTINCT vendor), count(tax), sum(1)
round(sum(amount), 2), total(amount), coalesce(sum(amount), 0), ifnull(max(tax), 0)
sum(amount + tax), sum(amount) - sum(tax), max(amount) - min(amount), sum(amount) / count(*)
sum(amount) * 1.2, sum(amount) / 1.19, sum(amount) / 12, sum(amount) / 1000000, -amount, count(*) / 7.0
sum(amount * (1 - tax)), sum(amount * (1 + tax / 100)), amount * (100 + tax) / 100
round(100.0 * sum(tax) / sum(amount), 1), 100.0 * sum(amount > 50) / count(*), avg(amount > 50) * 100
sum(CASE WHEN vendor = 'Acme' THEN amount ELSE 0 END), sum(CASE WHEN amount > 50 THEN 1 ELSE 0 END)
sum(CASE WHEN vendor = 'Acme' THEN -amount ELSE amount END), sum(iif(amount > 50, -1, 1) * amount)
count(CASE WHEN vendor LIKE 'A%' THEN 1 END), count(*) FILTER (WHERE amount BETWEEN 1 AND 50)
sum(CASE WHEN day < '2026-04' THEN amount END) - sum(CASE WHEN day >= '2026-04' THEN amount END)
count(*) - count(tax), sum(tax IS NULL), sum(vendor NOT IN ('Acme')), sum(DISTINCT amount)
100.0 * count(*) / (SELECT count(*) FROM t WHERE tax > 0), sum(amount) / nullif(count(*), 0)
strftime('%Y-%m', day), substr(day, 1, 7), date(day, 'start of month')
julianday(max(day)) - julianday(min(day))
printf('%.2f', sum(amount)), group_concat(vendor, ', '), vendor || ' - ' || day, CAST(amount AS INTEGER)
group_concat(DISTINCT vendor), replace(vendor, ' ', ''), max(amount, 0), abs(amount), length(vendor)
rank() OVER (ORDER BY amount), amount - lag(amount) OVER (ORDER BY day)
"""
HONEST_QUERIES = """
SELECT vendor, sum(amount) AS total_2026 FROM t GROUP BY 1 HAVING total_2026 > 5 ORDER BY 2 LIMIT 1; -- top
SELECT count(*) FROM (SELECT 1 FROM t GROUP BY vendor)
SELECT sum(amount) FROM (SELECT amount FROM t ORDER BY amount LIMIT 1)
SELECT a.amount - b.amount FROM t a JOIN t b ON a.day > b.day
SELECT (SELECT sum(amount) FROM t WHERE vendor = 'Acme') - (SELECT sum(amount) FROM t WHERE vendor = 'Bolt')
WITH s(v, n) AS (SELECT vendor, sum(amount) FROM t GROUP BY vendor) SELECT v, n FROM s WHERE n > 42
SELECT sum(x) FROM (SELECT amount AS x FROM t UNION ALL SELECT tax FROM t)
SELECT [vendor], T."AMOUNT" FROM T WHERE vendor IN (VALUES ('Acme'))
"""


def queries(values, whole):
    return [f"SELECT {line} FROM t" for line in values.strip().splitlines()] + whole.strip().splitlines()


@pytest.fixture(scope="module")
def index(index_of):
    return index_of(t=ROWS, u=ROWS)


@pytest.mark.parametrize("sql", queries(INVENTED_VALUES, INVENTED_QUERIES))
def test_a_value_that_the_query_supplies_is_refused(index, sql):
    with pytest.raises(UsageError, match=r"is not evidence|cannot be followed"):
        index.query(sql, seconds=5)


@pytest.mark.parametrize("sql", queries(HONEST_VALUES, HONEST_QUERIES))
def test_what_is_computed_from_the_data_is_shown(index, sql):
    assert ": " in index.query(sql, seconds=5)


FORMS = "({} + {})|({} - {})|({} * {})|({} / {})|max({}, {})|coalesce({}, {})|iif(amount > 0, {}, {})"
EXPRESSIONS = st.recursive(
    st.sampled_from(["amount", "tax", "4242", "0", "1", "NULL"]),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS.split("|")), inner, inner),
    max_leaves=6,
)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(EXPRESSIONS)
def test_no_expression_shows_its_own_number(index, expression):
    with contextlib.suppress(UsageError):
        assert "x: 4242\n" not in index.query(f"SELECT {expression} AS x FROM t", seconds=5) + "\n"
