"""Which of a mail's attachments are invoices or receipts."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence

from queueloop.builtin.invoices.lexicon import is_prose, lexicon
from queueloop.builtin.invoices.schema import BOOKED_TYPES
from queueloop.builtin.triage.cues import has_cue
from queueloop.builtin.triage.mail_text import excerpt
from queueloop.core.mail import Mail
from queueloop.documents.read import NeedsOcr, read_document
from queueloop.errors import ItemError

_NOT_BOOKED = frozenset({"reminder", "statement", "quote", "proforma", "order", "delivery_note"})
_E_INVOICE = re.compile(r"<(?:\w+:)?(?:Invoice|CreditNote|CrossIndustry\w+|FatturaElettronica)[\s>]")
_AMOUNT = re.compile(r"\d[.,]\d\d(?![.,]?\d)|[$€£¥₹円] ?\d|\d ?[$€£¥₹円元]|\d,\d{3}\b")
_PICTURES = re.compile(r"\.(?:jpe?g|png|tiff?|heic|webp)$", re.IGNORECASE)
_FILES = re.compile(r"\.(?:pdf|xml)$", re.IGNORECASE)
# A smaller picture is a logo. An inline picture must be larger still, as it may be a banner.
_MIN_PHOTO_BYTES, _MIN_INLINE_PHOTO_BYTES = 15_000, 150_000
_MAX_MEMBERS, _MAX_UNPACKED_BYTES = 100, 50_000_000
_HEADER_LINES, _PAGE_LINES = 6, 100
_MAX_PAGES, _MAX_TEXT_LENGTH = 3, 20_000
_SHORT_TEXT_LENGTH = 600  # with no more text than this, the rest of a page may be a picture


def find_bills(mail: Mail, contents: Sequence[bytes]) -> Iterator[tuple[str, bytes]]:
    """The name and content of each. `contents` are those of `mail.attachments`."""
    announced = has_cue("bill", excerpt(mail))
    for number, (attached, content) in enumerate(zip(mail.attachments, contents, strict=True), 1):
        kind, _, form = attached.media_type.partition("/")
        name = attached.name or f"attachment-{number}.{form}"
        if kind == "image":
            smallest = _MIN_INLINE_PHOTO_BYTES if attached.embedded else _MIN_PHOTO_BYTES
            if _is_called_bill(name, announced and len(content) >= smallest):
                yield name, content
        elif name.lower().endswith(".zip"):
            yield from _in_archive(name, content, announced)
        elif (form in ("pdf", "xml", "html") or _FILES.search(name)) and _is_bill(name, content, announced):
            yield name, content


def _in_archive(name: str, content: bytes, announced: bool) -> Iterator[tuple[str, bytes]]:
    announced = _is_called_bill(name, announced)
    for inner, member in _members(content):
        if _is_bill(inner, member, announced) if _FILES.search(inner) else _is_called_bill(inner, announced):
            yield f"{name}/{inner}", member


def _members(content: bytes) -> list[tuple[str, bytes]]:
    """Nothing for an archive that is broken, locked or too large: it stays a mere attachment."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            wanted = [
                member
                for member in archive.infolist()
                if (_FILES.search(member.filename) or _PICTURES.search(member.filename))
                and not member.filename.startswith("__MACOSX/")
                and member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            ]
            if len(wanted) > _MAX_MEMBERS or sum(member.file_size for member in wanted) > _MAX_UNPACKED_BYTES:
                return []
            # Read with a size, since the archive may understate it.
            return [(one.filename, archive.open(one).read(one.file_size)) for one in wanted]
    except Exception:  # zipfile lets the errors of its decompressors through
        return []


def _is_called_bill(name: str, announced: bool) -> bool:
    return not has_cue("no_bill", name) and (announced or has_cue("bill", name))


def _is_bill(name: str, content: bytes, announced: bool) -> bool:
    try:
        document = read_document(content, ocr=False)
    except NeedsOcr:
        text = _text_layer(content)
    except ItemError:
        # Enqueue a locked or broken invoice too, so that the user sees it fail.
        return _is_called_bill(name, announced)
    else:
        if any(_E_INVOICE.search(xml[:5000]) for xml in document.xml):
            return True
        if document.format == "xml":
            return False
        text = document.text[:_MAX_TEXT_LENGTH]
    titles, has_amounts = _title(text), _AMOUNT.search(text) is not None
    if titles and (has_amounts or titles.isdisjoint(BOOKED_TYPES)):
        return not titles.isdisjoint(BOOKED_TYPES)
    if len(text) > _SHORT_TEXT_LENGTH and not has_amounts:
        return False
    labels = lexicon("amounts").tags(text)
    return _is_called_bill(name, announced or ("tax" in labels and not labels.isdisjoint({"total", "grand"})))


def _text_layer(content: bytes) -> str:
    """Even a logo makes a PDF need OCR, but its text layer is enough to classify it."""
    from queueloop.documents.pdf import text_layer

    try:
        return text_layer(content, _MAX_PAGES)[:_MAX_TEXT_LENGTH]
    except ItemError:  # a picture under a PDF's name
        return ""


def _title(text: str) -> frozenset[str]:
    """The types of document that its first title stands for."""
    for row, line in enumerate(text.splitlines()[:_PAGE_LINES]):
        for cell in (cell for cell in line.split("  ") if not is_prose(cell)):
            tags = lexicon("titles").tags(cell)
            # "Purchase order: 4711" on an invoice is a label, and not its title.
            is_label = ":" in cell
            if not tags.isdisjoint(BOOKED_TYPES) or (tags & _NOT_BOOKED and not is_label):
                return tags
            if row < _HEADER_LINES and has_cue("no_bill", cell) and not is_label:
                return frozenset({"other"})
    return frozenset()
