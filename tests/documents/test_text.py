import io
import zipfile

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from queueloop.documents import css, formats, plain
from queueloop.documents.read import read_document
from queueloop.errors import ItemError
from tests.support.pages import text_pdf

QUICK = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def cells(content):
    [page] = read_document(content.encode()).pages
    return [[cell.text for cell in line.cells] for line in page.lines]


def refusal(content):
    with pytest.raises(ItemError) as error:
        read_document(content)
    return f"{error.value.kind}: {error.value}"


def test_plain_text_is_kept_as_typed_and_split_into_cells():
    text = "Harbour Paper\n\n    Envelopes      4.50\nTotal\t9.00"
    assert read_document(text.replace("\n", "\r\n").encode()).text == text
    assert cells(text) == [["Harbour Paper"], ["Envelopes", "4.50"], ["Total", "9.00"]]


@pytest.mark.parametrize(
    ("text", "encodings"),
    [
        ("Müller & Söhne, Straße 5: 12,50 €", "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252"),
        ("Total £12.50", "cp1252"),
        ("Société Générale, reçu à Genève", "cp1252 mac-roman"),
        ("Größe, Gebühr für März", "cp1252 mac-roman"),
        ("Sprzedaż usług, płatność gotówką", "cp1250 iso8859-2"),
        ("Částka k úhradě, příjemce služby", "cp1250"),
        ("Ödeme şekli: nakit, yağ ve ısıtma ücreti", "cp1254"),
        ("Счёт на оплату за услуги связи, итого к оплате 1200 рублей", "cp1251 koi8-r"),
        ("請求書 合計金額は一万二千円です。お支払いをお願いします。", "cp932 euc-jp iso2022-jp"),
    ],
)
def test_text_reads_the_same_in_each_common_encoding(text, encodings):
    names = encodings.split()
    assert {name: read_document(text.encode(name)).text for name in names} == dict.fromkeys(names, text)


def test_stray_control_codes_are_dropped():
    assert read_document(b"\x1b[32mTotal\x1b[0m\x00 9.00\x1a").text == "Total 9.00"


def test_a_long_paragraph_in_a_cell_is_wrapped():
    rows = cells(f"<table><tr><td><b>Note</b> {'word ' * 100}<td>4.50</table>")
    assert rows[0][-1] == "4.50"
    assert " ".join(row[0] for row in rows) == "Note" + " word" * 100
    assert len(rows) > 2


def test_the_named_encoding_yields_to_unicode_and_to_a_declaration():
    assert read_document("Größe".encode("cp850"), encoding="cp850").text == "Größe"
    assert read_document("Größe".encode(), encoding="cp850").text == "Größe"
    page = '<html><meta charset="iso-8859-5"><p>Счёт'.encode("iso8859-5")
    assert read_document(page, encoding="cp850").text == "Счёт"


@pytest.mark.parametrize(
    "text", ["<ann> is it paid?", "<ann@example.com> wrote", "Files begin with %PDF-1.7."]
)
def test_text_that_resembles_another_format_is_text(text):
    document = read_document(text.encode())
    assert (document.format, document.text) == ("text", text)


def test_long_text_is_cut_between_words_and_reported(monkeypatch):
    monkeypatch.setattr(plain, "MAX_CHARACTERS", 8)
    document = read_document(b"Total 1250.00")
    assert (document.text, document.cut_off) == ("Total", "the text after 8 characters was not read")


def test_a_spanning_cell_leaves_the_amount_in_its_column():
    html = "<table><tr><td>Pens<br>blue<br>fine<td>2<td>4.50<tr><td colspan=2>Total<td><b>9</b>.00</table>"
    first, *_, last = read_document(html.encode()).pages[0].lines
    assert (first.text, last.text) == ("Pens  2  4.50", "Total  9.00")
    assert first.cells[-1].box[0] == last.cells[-1].box[0]


@pytest.mark.parametrize(
    "hidden",
    [
        "<script>pay()</script>",
        "<!-- Pay 999 -->",
        "<p hidden>Pay 999</p>",
        "<p style='DISPLAY: none !important'>Pay <b>999</b></p>",
        "<style>@import 'a'; .x, .y {display:none}</style><p class='a y'>Pay 999</p>",
        "<p style='visibility:hidden'>Pay 999</p>",
        "<p style='font-size:0'><b>Pay 999</b></p>",
        "<p style='color:#FFF'>Pay 999</p>",
        "<p style='max-height:0;overflow:hidden'>Pay 999</p>",
        "<p style='position:absolute;left:-9999px'>Pay 999</p>",
        "<style>div .a {display:none}</style><div><p><b class=a>Pay 999</b></div>",
        "<style>div > p.a.b {display:none}</style><div><p class='b a'>Pay 999</div>",
        "<style>[data-x^=a] {display:none}</style><p data-x=ab>Pay 999</p>",
        "<style>[hidden] ~ p {display:none}</style><i hidden></i><b></b><p>Pay 999</p>",
        "<style>table > tbody > tr {display:none}</style><table><tr><td>Pay 999</table>",
        "<style>#a {display:none} p.b {display:block}</style><p id=a class=b>Pay 999</p>",
        "<style>.a {display:block} .b {display:none}</style><p class='b a'>Pay 999</p>",
        "<style>p {display:none !important}</style><p style='display:block'>Pay 999</p>",
        "<style>@media screen and (min-width:40em) {p {display:none}}</style><p>Pay 999</p>",
        "<style>@media not print {@supports (color:red) {p {display:none}}}</style><p>Pay 999</p>",
        "<style>@layer a {#a {display:block}} p {display:none}</style><p id=a>Pay 999</p>",
        "<style>@layer a {p {display:none!important}} p {display:block!important}</style><p>Pay 999</p>",
        "<style>div {color:red; p {display:none}}</style><div><p>Pay 999</div>",
        "<style>a {content:'/*}'} p, a:unknown {display:none}</style><p>Pay 999</p>",
        "<style>a {</style><style><!-- p {display:none} --></style><p>Pay 999</p>",
        "<style>h1 {background:navy} p {color:hsl(0 0% 100%)}</style><p>Pay 999</p>",
        r"<p style='d\69splay:/* a */n\6f ne; display:wrong'>Pay 999</p>",
        "<p style='color:rgba(0,0,0,0)'>Pay 999</p>",
        "<span style='position:absolute;width:1px;overflow:hidden'>Pay 999</span>",
        "<div style='display:flex'><span style='height:0;overflow:hidden'>Pay 999</span></div>",
        "<p style='color:white'><a href=a style='color:inherit'>Pay 999</a><a>Pay 999</a></p>",
        "<p style='color:white;box-shadow:0 0 2px navy;text-shadow:none'>Pay 999</p>",
        "<p style='opacity:0;animation:none'>Pay 999</p>",
        "<p style='color-scheme:light dark;color:white'>Pay 999</p>",
        "<p style='font:0/0 a'><b style='font-size:inherit'>Pay 999</b></p>",
    ],
)
def test_html_that_a_browser_hides_is_left_out(hidden):
    assert cells(f"<!DOCTYPE html><body>{hidden}Total 9.00") == [["Total 9.00"]]


@pytest.mark.parametrize(
    "shown",
    [
        "<div style='font-size:0'><p style='font-size:14px'>Total 9.00</p></div>",
        "<table bgcolor=navy><tr><td style='color:white'>Total 9.00</table>",
        "<style>div p {background:navy}</style><div><p style='color:white'>Total 9.00</div>",
        "<style>@media (max-width:400px) {.a {display:none}}</style><p class=a>Total 9.00",
        "<style>@media print, (prefers-color-scheme:dark) {p {display:none}}</style><p>Total 9.00",
        "<style media='(width < 600px)'>p {display:none}</style><p>Total 9.00",
        "<style>p {display:none} div > p {display:block}</style><div><p>Total 9.00",
        "<style>p {display:block !important}</style><p style='display:none'>Total 9.00",
        "<style>.a {p {display:none}}</style><i class=a></i><p>Total 9.00",
        "<style>div > b, p:hover, p::after {display:none}</style><div><p><b>Total 9.00",
        "<style>body div {font-size:0} div p {font:bold 14px/0 a}</style><div><p>Total 9.00",
        "<style>body div {font-size:0}</style><div><font size=2>Total 9.00",
        "<style>p {background-color:white} div p {background:navy; color:white}</style><div><p>Total 9.00",
        "<p style='color:white;box-shadow:inset 0 0 0 9999px navy'>Total 9.00",
        "<p style='color:white;text-shadow:0 0 2px black'><b>Total 9.00",
        "<p style='color:white;-webkit-text-stroke:1px black'>Total 9.00",
        "<p style='background:linear-gradient(red,blue);background-clip:text;color:transparent'>Total 9.00",
        "<p style='opacity:0;animation:in .3s forwards'>Total 9.00",
        "<style>:root {color-scheme:dark} p {color:white}</style><p>Total 9.00",
        "<meta name=color-scheme content='only dark'><p style='color:white'>Total 9.00",
        "<table width=100%><tr><td style='max-width:0;overflow:hidden'>Total 9.00</table>",
        "<span style='height:0;overflow:hidden'>Total 9.00",
        "<table><col style='background:navy'><tr><td style='color:white'>Total 9.00</table>",
        "<p style='color:white'><svg><rect fill=navy /><text fill=currentColor>Total 9.00</text></svg>",
        "<p style='border-top:40px solid navy'></p><p style='margin:-30px 0 0;color:white'>Total 9.00",
        "<img src=a.png><p style='margin-top:-50px;color:white'>Total 9.00",
        "<i style='position:absolute;background:navy'></i><p style='color:white'>Total 9.00",
        "<p style='color:white'><a href=a>Total</a> <button>9.00</button>",
        "<style>p {display:none} @container card (min-width:400px) {p {display:block}}</style><p>Total 9.00",
        "<style>p {display:none} @media (min-resolution:.001dpcm) {p {display:block}}</style><p>Total 9.00",
        "<style>p::before {background:navy} p {color:white}</style><p>Total 9.00",
        "<style>i {position:absolute; background:navy} p {color:white}</style><i></i><p>Total 9.00",
        "<style>@import 'a.css'; div p {color:white}</style><div><p>Total 9.00",
        "<body><template><style>p {display:none}</style></template><p>Total 9.00",
        "<p style='background-image:none; background-color:navy; color:white'>Total 9.00",
        "<html><body></body></html><p>Total&nbsp;9<sup>00</sup>",
        "<?xml version='1.0'?><html xmlns='http://www.w3.org/1999/xhtml'><p>To&shy;tal 9.00</p></html>",
        "<p>Total <input value='9.00'><input type=hidden value=7>",
    ],
)
def test_html_that_a_browser_shows_is_kept(shown):
    assert cells(shown) == [["Total 9.00"]]


def test_a_large_page_with_many_rules_is_read():
    rules = "".join(f".c{n} p, .c{n} {{color:red}}" for n in range(10_000)) + ".c7 > p {display:none}"
    page = f"<style>{rules}</style><div class=c7>{'<p>Pay 999</p>' * 10_000}</div>Total 9.00"
    assert cells(page) == [["Total 9.00"]]


@pytest.mark.parametrize(
    ("rule", "body"),
    [
        ("a" + " div" * 20, "<div>" * 100),
        ("a" + " ~ p" * 5, "<p>" * 5000),
        ("div" + ":has(div" * 8 + ":has(a" + ")" * 9, "<div>" * 100),
        ("p:nth-last-of-type(2)," * 300 + "a", "<p>" * 20_000),
        ("p" + " " * css.MAX_CHARACTERS, ""),
        ("@media all {" * 5000, ""),
    ],
    ids=["ancestors", "siblings", "descendants", "counting", "long", "nested"],
)
def test_styles_that_take_too_long_are_refused(rule, body, monkeypatch):
    monkeypatch.setattr(css, "MAX_SECONDS", 0.5)
    with pytest.raises(ItemError) as raised:
        read_document(f"<style>{rule} {{display:none}}</style>{body}Total 9.00".encode())
    assert raised.value.kind == "too_large"


def test_boxes_set_side_by_side_are_cells():
    assert cells("<div style='display:flex'><span>2</span><span>4.50</span></div>") == [["2", "4.50"]]


def test_xml_is_kept_whole_and_outlined_on_a_page():
    xml = '<?xml version="1.0" encoding="ISO-8859-15"?><a:Bill xmlns:a="urn:a" No="7"><Sum>9 €</Sum></a:Bill>'
    document = read_document(xml.encode("iso8859-15"))
    assert (document.format, document.xml, document.text) == ("xml", (xml,), "Bill  No: 7\n Sum  9 €")


def _zipped(name):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(name, text_pdf(["Total 9.00"]))
    return content.getvalue()


REFUSALS = {
    "unreadable: The file is empty": b"",
    "unreadable: The file is blank": b" \r\n",
    "unreadable: The XML is damaged": b"<?xml version='1.0'?><Bill><Sum>9",
    "unsupported: The XML defines entities": b"<!DOCTYPE a [<!ENTITY b 'c'>]><a>&b;</a>",
    "unsupported: The file seems to be a Word document": _zipped("word/document.xml"),
    "unsupported: The file seems to be a ZIP archive": _zipped("bill.pdf"),
    "unsupported: The file seems to be binary data": bytes(range(256)),
    "too_large: The XML is nested": b"<x>" * 5000 + b"</x>" * 5000,
    "too_large: The HTML has more than 300,000 elements": b"<table>" + b"<td colspan=30 rowspan=30>" * 400,
    "too_large: The HTML is nested": b"<div>" * 5000 + b"Total",
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_bad_file_is_refused_with_its_cause(cause):
    assert refusal(REFUSALS[cause]).startswith(cause)


def test_a_file_past_the_size_limit_is_refused(monkeypatch):
    monkeypatch.setattr(formats, "MAX_BYTES", 5)
    assert refusal(b"Total 9.00").startswith("too_large")


_PARTS = st.sampled_from(
    [
        "<html>",
        "<table>",
        "<tr>",
        "<td>",
        "</td>",
        "</table>",
        "<ol>",
        "<li>",
        "<pre>",
        "<sup>",
        "<br>",
        "<style>",
        "</style>",
        "{",
        "}",
        "<x>",
        "</x>",
        "<!--",
        "-->",
        "9.00",
        "é",
        "&#1;",
        "&#xD800;",
        "\x00",
        "<input/>",
        "<o:p>",
        "<td colspan=99 rowspan=0>",
        "<div class=row>",
        "<?xml version='1.0'?>",
        "<input value='&#1;'>",
        "\x0c",
    ]
)


@QUICK
@example(b"<p style=white-space:&#1>")
@example(b"<input value=&#1>")
@given(st.binary(max_size=60) | st.lists(_PARTS, max_size=25).map(lambda parts: "".join(parts).encode()))
def test_any_bytes_give_cells_on_the_page_or_a_refusal(content):
    try:
        document = read_document(content)
    except ItemError as error:
        assert error.kind in ("unreadable", "unsupported")
        return
    for cell in (cell for page in document.pages for line in page.lines for cell in line.cells):
        left, top, right, bottom = cell.box
        assert cell.text and 0 <= left < right <= 1 and 0 <= top < bottom <= 1


@QUICK
@given(st.text(st.characters(categories=("L", "N", "P", "Zs"), include_characters="\n\t")))
def test_any_utf_8_text_comes_back_unchanged(text):
    assert read_document(f"Note {text}.".encode()).text == f"Note {text}."
