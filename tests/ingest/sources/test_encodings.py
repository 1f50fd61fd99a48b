import io
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.core import encoding
from queueloop.core.encoding import decode
from queueloop.errors import UsageError
from queueloop.ingest.sources.archives import file_entries
from queueloop.ingest.sources.lines import line_entries
from queueloop.ingest.sources.tables import table_entries
from queueloop.settings import load_settings

PLAIN = "1,Ann Smith,The printer jams\n"


def read(content, named=None, name="t.csv", reader=table_entries):
    return list(reader(io.BytesIO(content), name, Path(name), named))


@pytest.mark.parametrize("rows_before", [0, 12_000])
@pytest.mark.parametrize(
    ("name", "text", "code_page"),
    [
        ("Jiří Dvořák", "Tiskárna nefunguje", "cp1250"),
        ("Michał Wójcik", "Proszę o zwrot", "cp1250"),
        ("Szűcs Gergő", "Nem működik", "cp1250"),
        ("Ayşe Yılmaz", "Yazıcı çalışmıyor", "cp1254"),
        ("Rūta Žukauskaitė", "Ačiū už pagalbą", "cp1257"),
        ("Sam Müller", "Screen is dark", "cp1252"),
        ("Bo Jones", "Charged £12.50 twice", "cp1252"),
        ("Bo Jones", "Refund of €40", "cp1252"),
        ("Hélène Lefèvre", "Écran cassé", "mac-roman"),
        ("Νίκος Παππάς", "Ευχαριστώ πολύ", "cp1253"),
        ("Иван Петров", "Принтер не работает", "koi8-r"),
        ("Иван Петров", "Принтер не работает", "utf-16-be"),
        ("김민준", "환불해 주세요", "cp949"),
    ],
)
def test_the_encoding_is_detected_however_late_it_shows(name, text, code_page, rows_before):
    table = f"id,name,text\n{PLAIN * rows_before}2,{name},{text}\n"
    assert decode(table.encode(code_page)).splitlines()[-1] == f"2,{name},{text}"


@pytest.mark.parametrize(
    ("table", "saved_as"),
    [
        ("item,price\nTea,£3.50\nCake,£4.00\n", "cp1252"),
        ("id,name\n1,Muñoz\n2,Lopez\n", "cp1252"),
        ("id,testo\n1,Non è arrivato\n2,Più tardi\n", "cp1252"),
        ("id,name\n1,Jiří\n", "cp1250"),
        ("id,name\n1,Łukasz\n", "cp1250"),
        ("id,name\n1,Ayşe Yılmaz\n2,Çağla Doğan\n", "cp1254"),
        ("id,name\n1,山田がご注文\n", "iso2022_jp"),
        ("id,name\n1,राम कुमार\n", "utf-16-le"),
    ],
)
def test_a_small_table_with_few_accents_is_read_right(table, saved_as):
    assert decode(table.encode(saved_as)) == table


@pytest.mark.parametrize("end", [b"\x1a", b"\0", b"\0" * 64])
def test_padding_does_not_hide_the_code_page(end):
    [entry] = read("id,name\n1,Jiří Dvořák\n".encode("cp1250") + end)
    assert entry.row == {"id": "1", "name": "Jiří Dvořák"}


@pytest.mark.parametrize("saved_as", ["cp852", "utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text", "reader"),
    [
        ("t.csv", "text\nJiří\n", table_entries),
        ("t.json", '{"text": "Jiří"}', table_entries),
        ("t.txt", "Jiří", line_entries),
    ],
)
def test_the_named_encoding_holds_for_all_but_unicode(name, text, reader, saved_as):
    assert [entry.row for entry in read(text.encode(saved_as), "cp852", name, reader)] == [{"text": "Jiří"}]


@pytest.mark.parametrize(
    ("name", "content"),
    [("t.csv", b"a\nZo\xc3\xab\nRen\xe9\n"), ("t.jsonl", b'{"a":"Zo\xc3\xab"}\n{"a":["Ren\xe9"]}')],
)
def test_a_row_that_is_not_in_the_encoding_fails_alone(name, content):
    good, bad = read(content, "utf-8", name)
    assert good.row == {"a": "Zoë"}
    assert "not utf-8 text" in bad.error.message


def test_a_code_page_past_the_sample_is_not_misread(monkeypatch):
    monkeypatch.setattr(encoding, "_SAMPLE_BYTES", 100)
    monkeypatch.setattr(encoding, "_CHUNK_BYTES", 100)
    *good, bad = read(("a\n" + "Zoë\n" * 100).encode() + b"Ren\xe9\n")
    assert [entry.row for entry in good] == [{"a": "Zoë"}] * 100
    assert "--encoding" in bad.error.message


def test_the_named_encoding_reaches_the_names_in_an_archive():
    raw = "Šķēle.pdf".encode("cp775")
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("Q" * len(raw), "x")
    [entry] = read(buffer.getvalue().replace(b"Q" * len(raw), raw), "cp775", "a.zip", file_entries)
    assert entry.source == "a.zip/Šķēle.pdf"


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(["plain text, " * 9, "x", "é", "ř", "ж", "語", "😀", "\n"])),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]),
    st.sampled_from([None, "cp1250"]),
)
def test_unicode_comes_back_whatever_is_named(parts, saved_as, named):
    text = f"id,name,text\n{''.join(parts)}\n"
    assert decode(text.encode(saved_as), named) == text


@pytest.mark.parametrize("name", ["klingon", "rot13", "base64", "idna", "unicode_escape", "undefined", " "])
def test_a_bad_name_is_refused(name):
    with pytest.raises(UsageError, match=r"--encoding.*is no encoding.*windows-1250"):
        load_settings({"encoding": name})
