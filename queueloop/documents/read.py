"""The entry point: detects a file's format from its content, and reads it into a Document."""

import re

from queueloop.core.document import Document
from queueloop.documents.encoding import decode
from queueloop.documents.formats import identify
from queueloop.documents.limits import MAX_MARKUP_BYTES, NeedsOcr
from queueloop.documents.plain import text_pages
from queueloop.documents.statement_formats import statement_format
from queueloop.documents.workbook import read_dated_list
from queueloop.documents.xml import read_xml
from queueloop.errors import ItemError

__all__ = ["NeedsOcr", "read_document"]

_FIRST_TAG = re.compile(r"(?:\s|<\?[^>]*+>|<!--.*?-->)*+<(!doctype\s+)?([^\W\d][\w:.-]*)([^>]*)", re.I | re.S)
_HTML_TAGS = re.compile(
    r"html|head|body|meta|title|style|script|link|div|table|p|h[1-6]|span|center|font|[abi]|br|img|pre|ul|section|main",
    re.I,
)


def read_document(
    content: bytes, ocr: bool = True, is_mail: bool = False, encoding: str | None = None
) -> Document:
    """Blocks, and is not thread-safe. Raises ItemError, or NeedsOcr if OCR is needed and not allowed.

    `is_mail` says that it came from a mailbox, so that it is a mail however few its headers are.
    `encoding` is for text that is not Unicode and declares none.
    """
    if content.startswith(b"PK") and (listing := read_dated_list(content)):
        return listing
    found = identify(content)
    match "mail" if is_mail and found == "text" else found:
        case "pdf":
            from queueloop.documents.pdf import read_pdf

            document = read_pdf(content, ocr)
        case "image":
            from queueloop.documents.photos import read_photo

            document = read_photo(content, ocr)
        case "mail":
            from queueloop.documents.mail import read_mail

            document = read_mail(content)
        case "text":
            document = _read_text(decode(content, encoding))
    if not document.xml and not any(page.lines for page in document.pages):
        advice = "Scan or photograph it again." if document.format == "image" else "Get a new copy of it."
        unread = f" ({document.cut_off})" if document.cut_off else ""
        raise ItemError("unreadable", f"The file is blank, or has no text that can be read{unread}. {advice}")
    return document


def _read_text(text: str) -> Document:
    # A bank's XML is often larger than a document's may be, and its OFX is seldom well-formed.
    if not statement_format(text) and (first := _FIRST_TAG.match(text)):
        doctype, tag, attributes = first.groups()
        if len(text) > MAX_MARKUP_BYTES:
            raise ItemError(
                "too_large", f"The HTML or XML is larger than {MAX_MARKUP_BYTES // 10**6} MB. Split it."
            )
        declared = text.lstrip().startswith("<?xml")
        if tag.lower() == "html" or (_HTML_TAGS.fullmatch(tag) and not declared and not doctype):
            from queueloop.documents.html import read_html

            return read_html(text)
        try:
            return read_xml(text)
        except ItemError as error:
            # Without a sign that it was meant as XML, it is text that begins with a bracket.
            if declared or doctype or "xmlns" in attributes or error.kind != "unreadable":
                raise
    pages, cut_off = text_pages(text)
    return Document("text", pages, (), cut_off)
