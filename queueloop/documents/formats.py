"""Detecting a file's format from its content, and refusing unsupported formats."""

import re
from typing import Literal

from queueloop.documents.limits import MAX_BYTES
from queueloop.documents.mail_head import mail_format
from queueloop.errors import ItemError

_IMAGES = {
    "image/jpeg": rb"\xff\xd8\xff",
    "image/png": rb"\x89PNG",
    "image/gif": rb"GIF8[79]a",
    "image/tiff": rb"II[*+]\x00|MM\x00[*+]",
    "image/webp": rb"RIFF....WEBP",
    "image/bmp": rb"BM....\x00{4}",
    "image/avif": rb"....ftypavi[fs]",
    "image/heic": rb"....ftyp(?:he[iv][cxms]|m[is]f1)",
}
# A header may follow junk, such as a server's warning or a signature's envelope. Text that only
# mentions one has no objects after it.
_PDF = re.compile(rb"\A\s*%PDF-|%PDF-\d\.\d.{0,2000}?\d\s+obj", re.DOTALL)
_PDF_SEARCH_BYTES = 16_384
_UNSPLIT_ENVELOPE = re.compile(rb"\x30[\x81-\x84]")  # one of indefinite length splits its content up

# Its first page or its footer follows, in binary, so a table whose first column is named PAR1 is none.
_PARQUET = re.compile(rb"PAR[1E].{0,3}[\x00-\x08\x0e-\x1f]", re.DOTALL)

_AS_PDF = "Save it as a PDF."
_UNPACK = "Unpack it, and use the files in it."
_LEAVE_OUT = "Leave it out."
WORKBOOK = ("an Excel workbook", "Save it as a PDF or as CSV.")
_UNSUPPORTED = (
    (rb"PK\x03\x04.*?word/document", "a Word document", _AS_PDF),
    (rb"PK\x03\x04.*?xl/workbook", *WORKBOOK),
    (rb"PK\x03\x04.*?ppt/presentation", "a PowerPoint presentation", _AS_PDF),
    (rb"PK\x03\x04.{26}mimetypeapplication/vnd\.oasis", "an OpenDocument file", _AS_PDF),
    (rb"PK(?:\x03\x04|\x05\x06)", "a ZIP archive", _UNPACK),
    (rb"\xd0\xcf\x11\xe0", "an older or locked Office file", _AS_PDF),
    (rb"\{\\rtf", "an RTF document", _AS_PDF),
    (rb"%!PS", "a PostScript file", _AS_PDF),
    (rb"AT&TFORM", "a DjVu document", _AS_PDF),
    (
        rb"Rar!\x1a|7z\xbc\xaf|\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|.{257}ustar[\x00 ]",
        "an archive",
        _UNPACK,
    ),
    (rb"\x30[\x80-\x84].{0,4}\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07", "a signed envelope (.p7m)", _UNPACK),
    (rb"\x00{3}\x0c(?:jP|JXL)|\xff\x0a|8BPS\x00", "an uncommon kind of image", "Save it as a JPEG or PNG."),
    (
        rb"\x00{3}.ftyp|RIFF....(?:WAVE|AVI )|ID3[\x02-\x04]|OggS\x00|\x1a\x45\xdf\xa3",
        "sound or video",
        _LEAVE_OUT,
    ),
    (rb"\x7fELF|MZ.\x00|\xcf\xfa\xed\xfe", "a program", _LEAVE_OUT),
    (rb"SQLite format 3\x00", "a database", "Export its rows as CSV."),
)


def identify(content: bytes) -> Literal["pdf", "image", "mail", "text"]:
    """Refuses what is known not to be readable. The rest is "text" until decoding shows otherwise."""
    if len(content) > MAX_BYTES:
        raise ItemError(
            "too_large", f"The file is larger than {MAX_BYTES // 10**6} MB. Split it, or save a smaller copy."
        )
    if not content:
        raise ItemError("unreadable", "The file is empty. Get a new copy of it.")
    if is_parquet(content):
        raise ItemError(
            "unsupported",
            "The file is a Parquet table, not a document. A job that works on rows reads it, "
            "unless it is inside an archive or a mail.",
        )
    if image_type(content):
        return "image"
    if mail_format(content):
        return "mail"
    # A PDF inside an archive does not count, but one inside a signed envelope (.p7m) can be read as it is.
    other = next(((what, fix) for magic, what, fix in _UNSUPPORTED if re.match(magic, content, re.S)), None)
    if _PDF.search(content, 0, _PDF_SEARCH_BYTES) and (other is None or _UNSPLIT_ENVELOPE.match(content)):
        return "pdf"
    if other:
        raise unsupported(*other)
    return "text"


def is_parquet(content: bytes) -> bool:
    return bool(_PARQUET.match(content))


def image_type(content: bytes) -> str | None:
    return next((media_type for media_type, magic in _IMAGES.items() if re.match(magic, content, re.S)), None)


def unsupported(what: str, advice: str) -> ItemError:
    return ItemError("unsupported", f"The file seems to be {what}, which queueloop cannot read. {advice}")
