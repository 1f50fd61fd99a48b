import pytest

from queueloop.errors import UsageError
from queueloop.tools.search import limits


@pytest.fixture(scope="module")
def index(index_of):
    bills = [
        {"Vendor": "Acme", "Net (EUR)": "9.50", "zip": "01234", "order": 1, "lines": [{"amount": "0.1"}]},
        {
            "Vendor": "Bolt",
            "Net (EUR)": "100",
            "zip": "99999",
            "source": "post",
            "lines": [{"amount": "0.2"}],
        },
    ]
    return index_of(bills=bills, many=[{"n": n} for n in range(300)])


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT SUM(amount) AS s FROM bills_lines;", "s: 0.3"),
        ("SELECT avg(net_eur) AS a, max(net_eur) AS m FROM bills", "a: 54.75, m: 100"),
        ("SELECT vendor, zip FROM bills WHERE net_eur < 20", "vendor: Acme, zip: 01234"),
        ("SELECT source, source_2 FROM bills WHERE vendor = 'bolt'", "source: bills.csv:2, source_2: post"),
        ('SELECT "order" / 2 AS half FROM bills', "half: 0.5\nhalf: NULL"),
        ("SELECT sum(amount + 1000000 - 1000000) AS s FROM bills_lines", "s: 0.3"),
        ("SELECT count(*) AS n FROM BILLS", "n: 2"),
        ("WITH v AS (SELECT DISTINCT vendor FROM bills) SELECT count(*) AS n FROM v", "n: 2"),
        ("SELECT amount FROM bills JOIN bills_lines USING (source) WHERE zip = '01234'", "amount: 0.1"),
        ("SELECT vendor FROM bills WHERE net_eur > 1000", "No rows match."),
    ],
)
def test_a_query_gives_its_rows(index, sql, expected):
    assert index.query(sql, seconds=5) == expected


@pytest.mark.parametrize(
    ("values", "total"),
    [
        ([0.1] * 1000, "100"),
        (["1,234.50", "1,000", "n/a", ""], "2234.5"),
        (["1.234,50", "1.000", "0,25"], "2234.75"),
        (["€12", "3,50 €", "-€1"], "14.5"),
        (["$1,200", "($200)"], "1000"),
        (["1'234.50", "1 000.25", "−4.75", "30.00-"], "2200"),
        (["EUR 1,00,000.00", "5 EUR"], "100005"),
    ],
)
def test_amounts_as_people_write_them_are_summed(index_of, values, total):
    index = index_of(t=[{"amount": value} for value in values])
    assert index.query("SELECT sum(amount) AS s FROM t", seconds=5) == f"s: {total}"


@pytest.mark.parametrize(
    ("values", "why"),
    [
        (["1,234", "800"], "decimals or thousands"),
        (["1.234", "800"], "decimals or thousands"),
        (["1,234.50", "1.234,50"], "mixes"),
        (["€12", "$5"], r"mixes \$ and €"),
        (["1,234.50", "ask Tom"], "ask Tom"),
        (["1,234.50 CR", "1.2k"], "not a plain amount"),
    ],
)
def test_unclear_amounts_are_listed_but_never_computed(index_of, values, why):
    index = index_of(t=[{"amount": value} for value in values])
    assert values[0] in index.query("SELECT * FROM t", seconds=5)
    assert index.query("SELECT count(*) AS n FROM t WHERE amount <> ''", seconds=5) == "n: 2"
    for sql in ("sum(amount)", "avg(CAST(amount AS REAL))", "amount * 2", "max(amount)", "amount > 5"):
        with pytest.raises(UsageError, match=why):
            index.query(f"SELECT {sql} FROM t", seconds=5)


def test_another_column_shows_which_mark_is_the_decimal_one(index_of):
    index = index_of(t=[{"units": "1.200", "price": "0,50"}])
    assert index.query("SELECT sum(units * price) AS s FROM t", seconds=5) == "s: 600"


def test_a_row_of_totals_is_not_summed_but_a_company_named_total_is(index_of):
    cells = [("Acme", "10"), ("Bolt", "5"), ("Total", "7.50"), ("Total", "22.50")]
    index = index_of(t=[{"vendor": vendor, "amount": amount} for vendor, amount in cells])
    assert index.query("SELECT sum(amount) AS s FROM t", seconds=5) == "s: 22.5"
    assert [source for source, _ in index.gaps()] == ["t.csv:4"]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("DELETE FROM bills", "Only one SELECT"),
        ("ATTACH ':memory:' AS other", "Only one SELECT"),
        ("PRAGMA table_info(bills)", "Only one SELECT"),
        ("SELECT * FROM sqlite_master", "Only one SELECT"),
        ("SELECT count(*) FROM _passages", "Only one SELECT"),
        ("SELECT vendor FROM bills; SELECT 1", "one statement"),
        ("SELECT load_extension(vendor) FROM bills", "not allowed"),
        ("", "reads nothing"),
        ("SELECT 'The rent is 5' AS fact", "reads nothing"),
        ("SELECT 42 AS total FROM bills", "not evidence"),
        ("WITH bills AS (SELECT 42 AS total) SELECT total FROM bills", "reads nothing"),
        ("SELECT sum(zip) FROM bills", "'01234' is text"),
        ('SELECT "vendr" FROM bills', "(?s)no such column: vendr.*vendor text"),
        ("SELECT sum(n) OVER () FROM many", "GROUP BY"),
        ("SELECT group_concat(a.n || b.n || 'padding padding') FROM many a, many b", "too big"),
        ("SELECT n FROM many" + " " * limits.MAX_SQL_CHARACTERS, "Shorten"),
    ],
    ids=lambda value: value[:40],
)
def test_a_refusal_says_what_is_wrong(index, sql, message):
    with pytest.raises(UsageError, match=message):
        index.query(sql, seconds=5)


def test_a_slow_query_is_stopped(index):
    with pytest.raises(UsageError, match="took more than"):
        index.query("SELECT sum(a.n) FROM many a, many b, many c, many d", seconds=0.05)


def test_a_long_answer_says_that_it_is_cut(index):
    *rows, last = index.query("SELECT n FROM many", seconds=5).splitlines()
    assert len(rows) == limits.MAX_SHOWN_ROWS and "More rows follow" in last


def test_tables_are_described_within_a_limit(index, index_of):
    assert index.tables().splitlines()[0] == (
        "bills (2 rows): source text, vendor text like 'Acme', net_eur number, zip text like '01234', "
        "\"order\" number, source_2 text like 'post'"
    )
    assert index_of({"a.txt": "Only prose."}).tables() == ""
    wide = index_of(
        **{f"t{n}": [{f"column {c}": c for c in range(201 if n == 0 else 9)}] for n in range(201)}
    )
    assert len(wide.tables()) <= limits.MAX_DESCRIPTION_CHARACTERS and "190 more tables" in wide.tables()
    assert [source for source, _ in wide.gaps()] == ["t0.csv", "t200.csv"]
