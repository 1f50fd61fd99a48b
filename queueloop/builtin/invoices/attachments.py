"""How likely each of a mail's attachments is to be an invoice or a receipt, as far as shows without OCR."""

import io
import mimetypes
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from queueloop.builtin.invoices.lexicon import is_prose, lexicon
from queueloop.builtin.invoices.schema import BOOKED_TYPES
from queueloop.core.document import Document
from queueloop.documents.mail.parsed import MailFile
from queueloop.documents.mail.unpack import open_mail
from queueloop.documents.read import NeedsOcr, read_document
from queueloop.errors import ItemError

NOT_BOOKED = frozenset({"reminder", "statement", "quote", "proforma", "order", "delivery_note"})
_E_INVOICE = re.compile(r"<(?:\w+:)?(?:Invoice|CreditNote|CrossIndustry\w+|FatturaElettronica)[\s>]")
_AMOUNT = re.compile(r"\d[.,]\d\d(?![.,]?\d)|[$€£¥₹円] ?\d|\d ?[$€£¥₹円元]|\d,\d{3}\b")
_ROW_END = re.compile(r"\d[.,-]{0,2} {0,3}\S{0,3}\s*$")  # a number, and perhaps its currency
_PICTURES = re.compile(r"\.(?:jpe?g|png|tiff?|heic|webp)$", re.IGNORECASE)
_FILES = re.compile(r"\.(?:pdf|xml|html?|p7m)$", re.IGNORECASE)
_OTHER_DOCUMENTS = re.compile(r"\.(?:docx?|xlsx?|od[ts]|rtf|pages|txt|zip|rar|7z)$", re.IGNORECASE)
_MAIL_TYPES = ("message/rfc822", "application/vnd.ms-outlook")
# A smaller picture is a logo. An inline picture must be larger still, as it may be a banner.
_MIN_PHOTO_BYTES, _MIN_INLINE_PHOTO_BYTES, _MIN_SCAN_BYTES = 15_000, 150_000, 3_000
_MAX_MEMBERS, _MAX_UNPACKED_BYTES = 100, 50_000_000
_HEADER_LINES, _PAGE_LINES = 6, 100
_MAX_PAGES, _MAX_TEXT_LENGTH = 3, 20_000
_SHORT_TEXT_LENGTH = 600  # with no more text than this, the rest of a page may be a picture


class Chance(IntEnum):
    NONE = 0
    POSSIBLE = 1  # only reading it in full can tell
    ANNOUNCED = 2  # its name or the mail speaks of a bill
    CERTAIN = 3  # its own text says so


@dataclass(frozen=True)
class Attached:
    name: str
    content: bytes
    chance: Chance
    text: str = ""
    is_unreadable: bool = False
    is_mail: bool = False
    is_small_picture: bool = False


def rate_attachments(files: Sequence[MailFile], announced: bool) -> Iterator[Attached]:
    """`announced` means that the mail speaks of a bill. A ZIP gives its members."""
    for number, file in enumerate(files, 1):
        name, content = _name_of(file, number), file.content
        kind, _, form = file.media_type.partition("/")
        if file.media_type in _MAIL_TYPES:
            yield Attached(name, content, Chance.POSSIBLE, is_unreadable=_is_damaged(content), is_mail=True)
        elif kind == "image":
            yield _picture(name, content, announced, embedded=file.embedded)
        elif name.lower().endswith(".zip") and (members := _members(content)):
            is_announced = _chance_by_name(name, announced) == Chance.ANNOUNCED
            for inner, member in members:
                rate = _document if _FILES.search(inner) else _picture
                yield rate(f"{name}/{inner}", member, is_announced)
        elif form in ("pdf", "xml", "html") or _FILES.search(name):
            yield _document(name, content, announced)
        elif _OTHER_DOCUMENTS.search(name) and _chance_by_name(name, announced) == Chance.ANNOUNCED:
            yield Attached(name, content, Chance.POSSIBLE, is_unreadable=True)


def may_be_bill(document: Document) -> bool:
    """For a file that has been read in full. A quote counts, so that the reader decides on its type."""
    text = document.text
    if (chance := _chance_by_text(text)) is not None:
        return chance > Chance.NONE or _has_later_bill(document)
    return _has_total_row(text) or len(_AMOUNT.findall(text)) > 2 or any(_titles(text))


def is_named_bill(name: str) -> bool:
    return _chance_by_name(name, announced=False) == Chance.ANNOUNCED


def _name_of(file: MailFile, number: int) -> str:
    """With an extension, which a filed copy needs."""
    name = file.name or f"attachment-{number}"
    has_extension = re.search(r"\.[A-Za-z]\w{1,4}$|\.7z$", name)
    return name if has_extension else name + (mimetypes.guess_extension(file.media_type) or "")


def _is_damaged(mail: bytes) -> bool:
    try:
        open_mail(mail)
    except ItemError:
        return True
    return False


def _members(content: bytes) -> list[tuple[str, bytes]]:
    """Nothing for an archive that is broken, locked or too large."""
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


def _chance_by_name(name: str, announced: bool) -> Chance:
    tags = lexicon("files").tags(name.rpartition("/")[2])
    if "no_bill" in tags:
        return Chance.POSSIBLE if "bill" in tags else Chance.NONE
    return Chance.ANNOUNCED if announced or "bill" in tags else Chance.POSSIBLE


def _picture(name: str, content: bytes, announced: bool, *, embedded: bool = False) -> Attached:
    is_photo = len(content) >= (_MIN_INLINE_PHOTO_BYTES if embedded else _MIN_PHOTO_BYTES)
    chance = _chance_by_name(name, announced and is_photo)
    is_logo = len(content) < (_MIN_PHOTO_BYTES if embedded else _MIN_SCAN_BYTES)
    if chance == Chance.POSSIBLE and not is_photo:
        return Attached(name, content, Chance.NONE if is_logo else chance, is_small_picture=True)
    return Attached(name, content, chance)


def _document(name: str, content: bytes, announced: bool) -> Attached:
    by_name = _chance_by_name(name, announced)
    try:
        document = read_document(content, ocr=False)
    except NeedsOcr:
        text, may_hide_bill = _text_layer(content), True
    except ItemError:  # a locked or broken invoice gets an item too, so that the user sees it fail
        return Attached(name, content, by_name, is_unreadable=True)
    else:
        if any(_E_INVOICE.search(xml[:5000]) for xml in document.xml):
            return Attached(name, content, Chance.CERTAIN, document.text)
        if document.format == "xml":
            return Attached(name, content, Chance.POSSIBLE if is_named_bill(name) else Chance.NONE)
        text, may_hide_bill = document.text, _has_later_bill(document)
    chance = by_name if (by_text := _chance_by_text(text)) is None else by_text
    least = Chance.POSSIBLE if may_hide_bill or is_named_bill(name) else Chance.NONE
    return Attached(name, content, max(chance, least), text)


def _has_later_bill(document: Document) -> bool:
    """Such as an invoice behind a letter or a contract."""
    texts = (page.text for page in document.pages[1:])
    return any(_has_total_row(text) and _chance_by_text(text) == Chance.CERTAIN for text in texts)


def _chance_by_text(text: str) -> Chance | None:
    """None if the text does not tell."""
    has_amounts, text = _AMOUNT.search(text) is not None or _has_total_row(text), text[:_MAX_TEXT_LENGTH]
    titles = list(_titles(text))
    labels = lexicon("amounts").tags(text)
    is_taxed = has_amounts and "tax" in labels and not labels.isdisjoint({"total", "grand", "due"})
    if not titles or not titles[0].isdisjoint(BOOKED_TYPES):
        if has_amounts and (titles or is_taxed):
            return Chance.CERTAIN
        return Chance.NONE if len(text) > _SHORT_TEXT_LENGTH and not has_amounts else None
    # An insurer's bill may be headed "Policy", and a utility's "Statement".
    has_number = {"invoice", "number"} <= lexicon("references").tags(text[:_SHORT_TEXT_LENGTH])
    is_other_paper = "other" in titles[0] and not (has_number or (is_taxed and _has_total_row(text)))
    return Chance.POSSIBLE if has_amounts and not is_other_paper else Chance.NONE


def _has_total_row(text: str) -> bool:
    rows = (row for row in text[:_MAX_TEXT_LENGTH].splitlines() if _ROW_END.search(row) and not is_prose(row))
    return any(lexicon("amounts").tags(row) & {"total", "grand", "due"} for row in rows)


def _text_layer(content: bytes) -> str:
    """Even a logo makes a PDF need OCR, but its text layer is enough to classify it."""
    from queueloop.documents.pdf import text_layer

    try:
        return text_layer(content, _MAX_PAGES)[:_MAX_TEXT_LENGTH]
    except ItemError:  # a picture under a PDF's name
        return ""


def _titles(text: str) -> Iterator[frozenset[str]]:
    """For each title from the top, the types of document that it stands for."""
    for row, line in enumerate(text.splitlines()[:_PAGE_LINES]):
        for cell in (cell for cell in line.split("  ") if not is_prose(cell)):
            tags = lexicon("titles").tags(cell)
            # "Purchase order: 4711" on an invoice is a label, and not its title.
            is_label = ":" in cell
            if not tags.isdisjoint(BOOKED_TYPES) or (tags & NOT_BOOKED and not is_label):
                yield tags
            elif row < _HEADER_LINES and "no_bill" in lexicon("files").tags(cell) and not is_label:
                yield frozenset({"other"})
