"""Reading a PDF: its text layer where that is reliable, and OCR for the rest."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any

import pypdfium2 as pdfium  # type: ignore[import-untyped, unused-ignore]
import pypdfium2.raw as raw  # type: ignore[import-untyped, unused-ignore]

from queueloop.core.document import Document, Page
from queueloop.documents import limits
from queueloop.documents.encoding import decode
from queueloop.documents.formats import unsupported
from queueloop.documents.pdf_page import RenderedPage
from queueloop.documents.pdf_reading import read_pdf_page
from queueloop.documents.xml import parse_xml
from queueloop.errors import ItemError


def read_pdf(content: bytes, ocr: bool) -> Document:
    with open_pdf(content) as pdf:
        xml = tuple(_attached_xml(pdf))

        def read_page(number: int) -> Page:
            with open_page(pdf, number) as page:
                return read_pdf_page(page, number, ocr, letterhead=number == 1 and not xml)

        pages, cut_off = limits.read_pages(len(pdf), read_page)
        return Document("pdf", pages, xml, cut_off)


def text_layer(content: bytes, pages: int) -> str:
    """The raw text layer of the first pages: enough to tell what a PDF is about, without OCR."""
    with open_pdf(content) as pdf:
        try:
            return "\n".join(pdf[at].get_textpage().get_text_range() for at in range(min(len(pdf), pages)))
        except pdfium.PdfiumError:
            raise limits.damaged("PDF") from None


def _attached_xml(pdf: Any) -> Iterator[str]:
    for index in range(min(pdf.count_attachments(), limits.MAX_ATTACHMENTS)):
        # The pages can still be read when an attachment is damaged or is not text.
        with suppress(pdfium.PdfiumError, ItemError):
            content = bytes(pdf.get_attachment(index).get_data())
            if len(content) <= limits.MAX_MARKUP_BYTES and b"<" in content[:100]:
                text = decode(content)
                parse_xml(text)
                yield text


@contextmanager
def open_pdf(content: bytes) -> Iterator[Any]:
    # PDFium opens what it can of a truncated file, and would silently leave out the rest.
    if max(content.rfind(b"startxref"), content.rfind(b"trailer")) <= content.rfind(b"endobj"):
        raise limits.damaged("PDF")
    try:
        pdf = pdfium.PdfDocument(content[max(content.find(b"%PDF-"), 0) :])
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise ItemError(
                "needs_password", "The PDF is locked. Open it with its password and save a copy without one."
            ) from None
        raise limits.damaged("PDF") from None
    with closing(pdf):
        if pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
            raise unsupported("a dynamic XFA form", "Open it in Adobe Reader and print it to a PDF.")
        if pdf.get_formtype() == raw.FORMTYPE_ACRO_FORM:
            pdf.init_forms()
        yield pdf


@contextmanager
def open_page(pdf: Any, number: int) -> Iterator[RenderedPage]:
    try:
        with ExitStack() as stack:
            page = stack.enter_context(closing(pdf[number - 1]))
            # What was typed into a form or stamped on the page becomes text only once it is flattened.
            if any(_is_text_annotation(page, index) for index in range(raw.FPDFPage_GetAnnotCount(page))):
                # Flattening loses the size and fonts that a page inherits. A copy has its own.
                copy = stack.enter_context(closing(pdfium.PdfDocument.new()))
                copy.import_pages(pdf, [number - 1])
                with closing(copy[0]) as page:
                    raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
                page = stack.enter_context(closing(copy[0]))
            yield RenderedPage(page)
    except pdfium.PdfiumError:
        raise limits.damaged("PDF") from None


def _is_text_annotation(page: Any, index: int) -> bool:
    annotation = raw.FPDFPage_GetAnnot(page, index)
    kind = raw.FPDFAnnot_GetSubtype(annotation)
    raw.FPDFPage_CloseAnnot(annotation)
    return kind in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP)
