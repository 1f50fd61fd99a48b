import csv
import io
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.ingest.sources import limits
from queueloop.ingest.sources.tables import table_entries

CLEAN = 'id,name,text\n1,Zoë,"Broken, again"\n2,René,"Said ""hi""\nand left"\n'
ROWS = [
    {"id": "1", "name": "Zoë", "text": "Broken, again"},
    {"id": "2", "name": "René", "text": 'Said "hi"\nand left'},
]
SEMICOLONS = 'id;name;text\n1;Zoë;Broken, again\n2;René;"Said ""hi""\nand left"\n'
SAVED_AS = {
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "bars": SEMICOLONS.replace(";", "|"),
    "sep line": "sep=~\n" + SEMICOLONS.replace(";", "~"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "title": "Tickets\n" + CLEAN,
    "padded title": "Tickets,,\n,,\n" + CLEAN,
    "title with a comma": "Tickets, March\n" + SEMICOLONS,
    "details": "Account:,12\nExported:,today\n\n" + CLEAN,
    "group names": "Who,,What\n" + CLEAN,
    "blank rows": "\n" + CLEAN.replace("\n2", "\n  \n,,\n2") + "\n\n",
    "padding": CLEAN.replace("id,name", " id , name").replace("1,Zoë,", "1, Zoë , "),
    "trailing separators": CLEAN.replace("text\n", "text,\n").replace('again"', 'again",'),
    "joined files": CLEAN.replace("\n2", "\n\ufeffid,name,text\n2"),
    "fence": f"```csv\n{CLEAN}```\n",
    "nul": CLEAN.replace("Zoë", "Zoë\0") + "\0\0\0",
    "decomposed": CLEAN.replace("ë", "e\u0308"),
    **{
        name: CLEAN.encode(name)
        for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
    },
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_gives_the_same_rows_however_it_was_saved(table, way):
    assert table("t.csv", SAVED_AS[way]) == ROWS


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Принтер не работает, пожалуйста помогите нам сегодня с этой проблемой", "cp1251"),
        ("プリンターが動きません。今日中に確認をお願いします。", "cp932"),
        ("打印机不能工作了，请今天帮我们看一下这个问题。", "utf-16-le"),
        ("„Gruß“ – « café\xa0» für 5 €, señor Åke", "cp1252"),
    ],
)
def test_other_languages_keep_their_text(table, text, encoding):
    assert table("t.csv", f"id;text\n1;{text}\n".encode(encoding)) == [{"id": "1", "text": text}]


def test_an_accent_far_down_decides_the_encoding(table):
    rows = table("t.csv", ("a,b\n" + "x,y\n" * 20_000 + "x,é\n").encode("cp1252"))
    assert rows[-1] == {"a": "x", "b": "é"}


@pytest.mark.parametrize(
    "texts",
    [
        ["Hello, world", "Thanks, bye"],
        ["plain", "one, two, three", "a;b"],
        ["1,5", "2,5"],
        ["first", "costs 1,5", "last"],
        ['"Best" printer, ever', "fine"],
    ],
)
def test_one_column_keeps_the_separators_in_its_text(table, texts):
    assert table("t.csv", "\n".join(["text", *texts])) == [{"text": text} for text in texts]


@pytest.mark.parametrize("top", ["March tickets\n\ntext", "# From: us\n# On: Monday\ntext", "text\n"])
def test_one_column_may_have_a_title_too(table, top):
    assert table("t.csv", f"{top}\nfine\nlate, again\n") == [{"text": "fine"}, {"text": "late, again"}]


def test_a_title_stands_above_quoted_prose(table):
    assert table("t.csv", 'Tickets\nname,text\nBo,"a, b, c, d"\n') == [{"name": "Bo", "text": "a, b, c, d"}]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a;b,c\nx;y,z\n", "commas or by semicolons"),
        ("Name\nSmith, John\nDoe, Jane\n", "could be a title"),
        ("1,Bob\n2,Al\n", "looks like data"),
        ("\n \n", "empty"),
        (bytes(range(256)) * 4, "not text"),
        ("<html><table>", "HTML"),
    ],
)
def test_a_table_that_cannot_be_read_for_sure_names_the_cause(table, content, cause):
    [error] = table("t.csv", content)
    assert error.startswith("0 ") and cause in error


def test_no_column_is_lost_to_its_name(table):
    [row] = table("t.csv", ",a,a,,a_2\n0,v,w,x,y\n")
    assert list(row.items()) == [("column_1", "0"), ("a", "v"), ("a_3", "w"), ("column_4", "x"), ("a_2", "y")]


def test_a_short_row_is_filled_and_a_long_row_fails_alone(table):
    short, long, last = table("t.csv", "a,b\n1\n2,x,y\n3,z\n")
    assert (short, last) == ({"a": "1", "b": ""}, {"a": "3", "b": "z"})
    assert long.startswith("2 unreadable: The row has 3 cells")


@pytest.mark.parametrize("later", ["z", '"z"'])
def test_an_unclosed_quote_swallows_no_other_row(table, later):
    first, *rest = table("t.csv", f'a,b\n1,"open\n2,y\n3,{later}\n')
    assert first.startswith("1 unreadable: A quote on line 2")
    assert rest == [{"a": "2", "b": "y"}, {"a": "3", "b": "z"}]


def test_quotes_that_were_not_doubled_stay_in_the_text(table):
    assert table("t.csv", 'a,b\n1,"Said "hi", left"\n2,"a "b" c" \n3,5" disk\n')[1:] == [
        {"a": "2", "b": 'a "b" c'},
        {"a": "3", "b": '5" disk'},
    ]


def test_a_long_cell_is_read_and_one_past_the_limit_fails_alone(table, monkeypatch):
    monkeypatch.setattr(limits, "ROW_CHARACTERS", 300_000)
    long, refused, last = table("t.csv", f"a,b\n1,{'x' * 200_000}\n2,{'x' * 400_000}\n3,z\n")
    assert (len(long["b"]), refused[:11], last) == (200_000, "2 too_large", {"a": "3", "b": "z"})


def test_rows_are_numbered_within_their_table_in_a_folder(tmp_path, entries):
    (tmp_path / "t.CSV").write_text("a,b\n\n1,2\n\n3,4\n")
    found = entries(tmp_path, split_tables=True)
    assert [(entry.source, entry.position) for entry in found] == [("t.CSV:1", 1), ("t.CSV:2", 2)]


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.lists(st.text('xé1 ,;\t|"\n', max_size=8), min_size=2, max_size=2), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
)
def test_whatever_a_csv_writer_wrote_is_read_back(pairs, separator, encoding):
    lines = [["id", "a", "b"], *([str(number), *pair] for number, pair in enumerate(pairs))]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(lines)
    found = table_entries(io.BytesIO(text.getvalue().encode(encoding)), "t.csv", Path("t.csv"), encoding)
    assert [list(entry.row.values()) for entry in found] == [[c.strip() for c in line] for line in lines[1:]]


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    st.lists(st.sampled_from([*(bytes([byte]) for byte in b'a1,;"\n\r\0\xe9{}[]:\\ '), b'"a":', b"NaN"])),
    st.sampled_from(["t.csv", "t.json", "t.jsonl"]),
)
def test_any_bytes_give_storable_rows_or_errors(pieces, name):
    for entry in table_entries(io.BytesIO(b"".join(pieces)), name, Path(name)):
        assert (entry.row is None) != (entry.error is None)
        assert json.loads(json.dumps(entry.row, allow_nan=False, ensure_ascii=False).encode()) == entry.row
