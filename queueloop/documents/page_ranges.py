"""Cutting ranges of pages out of a PDF or a TIFF, each as a file of its own."""

import io
import re
from collections.abc import Sequence
from contextlib import closing

from queueloop.documents import limits
from queueloop.documents.formats import identify

PageRange = tuple[int, int | None]  # the first and the last page, from 1; None is the file's last

# What PDFium makes up afresh for each file that it saves.
_CREATION_DATE = re.compile(rb"(?<=/CreationDate\(D:)\d{14}")
_FILE_ID = re.compile(rb"(?<=/ID\[<)[0-9A-F]{32}><[0-9A-F]{32}(?=>\]>>\s*startxref)")


def cut_pages(content: bytes, ranges: Sequence[PageRange]) -> list[bytes]:
    """Blocks, and is not thread-safe. Equal calls give equal bytes, so a lost file can be made again."""
    return _of_pdf(content, ranges) if identify(content) == "pdf" else _of_image(content, ranges)


def _of_pdf(content: bytes, ranges: Sequence[PageRange]) -> list[bytes]:
    import pypdfium2 as pdfium  # type: ignore[import-untyped, unused-ignore]

    from queueloop.documents.pdf import open_pdf

    files = []
    with open_pdf(content) as pdf:
        for first, last in ranges:
            try:
                with closing(pdfium.PdfDocument.new()) as part:
                    part.import_pages(pdf, list(range(first - 1, last or len(pdf))))
                    part.save(saved := io.BytesIO())
            except pdfium.PdfiumError:
                raise limits.damaged("PDF") from None
            undated = _CREATION_DATE.sub(b"19700101000000", saved.getvalue(), count=1)
            files.append(_FILE_ID.sub(b"0" * 32 + b"><" + b"0" * 32, undated))
    return files


def _of_image(content: bytes, ranges: Sequence[PageRange]) -> list[bytes]:
    from PIL.TiffImagePlugin import AppendingTiffWriter

    from queueloop.documents.photos import Photo

    photo, files = Photo(content), []
    for first, last in ranges:
        with AppendingTiffWriter(saved := io.BytesIO(), new=True) as writer:
            for number in range(first, (last or photo.page_count) + 1):
                picture = photo.page(number)
                picture.info = {}  # it has been stretched and turned already
                picture.save(writer, "TIFF", compression="tiff_adobe_deflate")
                writer.newFrame()
            files.append(saved.getvalue())
    return files
