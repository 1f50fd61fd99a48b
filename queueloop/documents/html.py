"""HTML as the text that a browser would show, with its tables in columns."""

import re
import textwrap
import unicodedata
from typing import Any

import lxml.etree  # type: ignore[import-untyped, unused-ignore]
import lxml.html  # type: ignore[import-untyped, unused-ignore]
from inscriptis.css_profiles import CSS_PROFILES  # type: ignore[import-untyped, unused-ignore]
from inscriptis.html_engine import Inscriptis  # type: ignore[import-untyped, unused-ignore]
from inscriptis.model.config import ParserConfig  # type: ignore[import-untyped, unused-ignore]

from queueloop.core.document import Document, Page
from queueloop.documents.css import Style, StyleSheet, TextStyle, is_removed
from queueloop.documents.glyphs import SUPERSCRIPT, join_superscript_cents
from queueloop.documents.limits import MAX_DEPTH, MAX_ELEMENTS, too_deep, too_many_elements
from queueloop.documents.plain import lay_out, shorten

_NEVER_SHOWN = ("script", "style", "template", "title", "datalist", "iframe")
_BLOCKS = ("dl", "dt", "dd", "hr", "fieldset", "legend", "summary", "details", "center", "form")
_ROW_CLASSES = {"row", "flex", "d-flex"}  # of the common frameworks, whose style sheets are not fetched
_MAX_SPAN = 30
_MAX_CELL_WIDTH = 200  # characters
_UNPRINTED = dict.fromkeys(map(ord, "\xad\u034f\u200b\u200c\u200e\u200f\u2060\ufeff"))


def read_html(text: str) -> Document:
    root = _parse(text)
    spanned = sum(
        _span(cell, "colspan") * _span(cell, "rowspan") - 1
        for cell in root.xpath("//*[@colspan or @rowspan]")
    )
    if root.xpath("count(//*)") + spanned > MAX_ELEMENTS:
        raise too_many_elements("HTML")
    _add_table_bodies(root)
    try:
        sheet = StyleSheet(root)
    except RecursionError:
        raise too_deep("HTML") from None
    _simplify(root, sheet, TextStyle("#ffffff" if sheet.backgrounds_known else None), 0)
    for table in root.iter("table"):
        _fill_spans(table)
    _wrap_cells(root)
    shown = Inscriptis(root, ParserConfig(css=CSS_PROFILES["strict"])).get_text()
    shown, cut_off = shorten(join_superscript_cents(unicodedata.normalize("NFC", shown)))
    return Document("html", (Page(1, *lay_out(shown)),), (), cut_off)


def _parse(text: str) -> Any:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # A mailing service adds its footer after the end tags, where the parser would drop it.
    text = re.sub(r"</(?:body|html)\s*>", "", text, flags=re.I)
    root = lxml.etree.fromstring(text.encode(), parser)
    return lxml.html.Element("html") if root is None else root


def _add_table_bodies(root: Any) -> None:
    """Adds the implied `tbody` elements, as a browser does, because selectors rely on them."""
    for row in root.xpath("//table/tr"):
        if (body := row.getprevious()) is None or body.tag != "tbody":
            row.addprevious(body := lxml.html.Element("tbody"))
        body.append(row)


def _simplify(element: Any, sheet: StyleSheet, inherited: TextStyle, depth: int) -> None:
    """Empties hidden elements, and rewrites layout that the renderer lacks as tags that it supports."""
    if depth > MAX_DEPTH:
        raise too_deep("HTML")
    style = sheet.styles[element]
    # Pages hide their body until a script has run.
    if element.tag in ("html", "body"):
        style = {name: value for name, value in style.items() if "color" in name or "background" in name}
    if element.tag in _NEVER_SHOWN or is_removed(style):
        element.clear(keep_tail=True)
        element.tag = "span"
        return
    inherited = inherited.for_child(style)
    if element.tag == "input" and element.get("type", "text").lower() in ("text", "number", "date", "email"):
        element.text = _visible_text(f" {element.get('value', '')} ", inherited)
    element.text = _visible_text(element.text, inherited)
    if element.tag == "sup":
        element.text = element.text.translate(SUPERSCRIPT)
    for child in element:
        _simplify(child, sheet, inherited, depth + 1)
        child.tail = _visible_text(child.tail, inherited)
    if _is_row(element, style):
        _make_row(element)
    element.set("style", _renderer_style(element, style))


def _visible_text(text: str | None, inherited: TextStyle) -> str:
    printable = re.sub(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]", " ", text or "").translate(_UNPRINTED)
    return printable if inherited.is_visible or not printable else " "


def _renderer_style(element: Any, style: Style) -> str:
    kept = {name: style[name] for name in ("white-space",) if name in style}
    if element.tag in ("td", "th"):
        kept["vertical-align"] = "top"  # or an amount would leave the first line of its description
    elif element.tag in _BLOCKS or style.get("display") in ("block", "flex", "grid", "table-row"):
        kept["display"] = "block"
    return ";".join(f"{name}:{value}" for name, value in kept.items())


def _is_row(element: Any, style: Style) -> bool:
    classes = set(element.get("class", "").split())
    across = style.get("display") in ("flex", "table-row") or bool(classes & _ROW_CLASSES)
    down = "column" in style.get("flex-direction", "") or bool(classes & {"flex-col", "flex-column"})
    return across and not down and element.tag not in ("table", "tbody", "tr") and 1 < len(element) <= 12


def _make_row(element: Any) -> None:
    row = lxml.html.Element("tr")
    for child in list(element):
        lxml.etree.SubElement(row, "td", valign="top").append(child)
    lxml.etree.SubElement(element, "table").append(row)


def _fill_spans(table: Any) -> None:
    """Adds the empty cells that a spanning cell covers, so that the cells after it keep their columns."""
    covered: dict[int, int] = {}  # column: the last row that a cell from above reaches
    for index, row in enumerate(table.xpath("tr | thead/tr | tbody/tr | tfoot/tr")):
        column = 0
        for cell in row.xpath("td | th"):
            while covered.get(column, -1) >= index:
                cell.addprevious(lxml.html.Element("td"))
                column += 1
            across, down = _span(cell, "colspan"), _span(cell, "rowspan")
            for _ in range(across - 1):
                cell.addnext(lxml.html.Element("td"))
            covered |= dict.fromkeys(range(column, column + across), index + down - 1)
            column += across


def _wrap_cells(root: Any) -> None:
    """Every row of a table is padded to its widest cell, which one long paragraph would make huge."""
    for text in root.xpath(f"//text()[string-length(normalize-space()) > {_MAX_CELL_WIDTH}][ancestor::td]"):
        holder, wrapped = text.getparent(), lxml.html.Element("span")
        wrapped.text, *others = textwrap.wrap(
            text, _MAX_CELL_WIDTH, drop_whitespace=False, break_on_hyphens=False
        )
        for line in others:
            lxml.etree.SubElement(wrapped, "br").tail = line
        if text.is_tail:
            holder.tail = None
            holder.addnext(wrapped)
        else:
            holder.text = None
            holder.insert(0, wrapped)


def _span(cell: Any, name: str) -> int:
    number = re.match(r"\s*([1-9][0-9]{0,3})", cell.get(name, ""))
    return min(int(number[1]), _MAX_SPAN) if number else 1
