"""A file as one entry or, if it is a ZIP archive or an mbox, as an entry for each member."""

import hashlib
import io
import lzma
import stat
import struct
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from queueloop.core.encoding import NAME_CODE_PAGES, encoding_of
from queueloop.documents.encoding import reads_differently
from queueloop.documents.mail_head import mail_format
from queueloop.errors import ItemError
from queueloop.ingest.entries import Entry
from queueloop.ingest.sources import limits
from queueloop.ingest.sources.mails import mail_entry, outlook_entry
from queueloop.ingest.sources.mbox import is_mbox, mbox_mails
from queueloop.ingest.sources.names import is_junk_file, is_junk_folder, natural_order, unique_name

ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")
ZIP_ERRORS = (BadZipFile, EOFError, OSError, ValueError, struct.error, zlib.error, lzma.LZMAError)

# Office, OpenDocument, EPUB and iWork documents are ZIP files too.
_DOCUMENT_PARTS = ("[Content_Types].xml", "Index/Document.iwa")
_DOCUMENT_TYPES = (b"application/vnd.oasis.opendocument", b"application/vnd.sun.xml", b"application/epub")
_ENCRYPTED_FLAG, _UTF8_FLAG = 0x1, 0x800
_UNICODE_PATH_FIELD = 0x7075


def file_entries(file: BinaryIO, source: str, origin: Path, encoding: str | None = None) -> Iterator[Entry]:
    unpacker = _Unpacker(file.seek(0, io.SEEK_END), encoding)
    position = 0
    try:
        for name, content in unpacker.unpack(file, source, depth=0):
            position += name != source
            if isinstance(content, ItemError):
                yield Entry(name, origin, position, error=content)
            elif isinstance(content, _MboxMail):
                yield mail_entry(bytes(content), name, origin, position)
            elif stored_as := mail_format(content):
                yield (mail_entry if stored_as == "mime" else outlook_entry)(content, name, origin, position)
            elif encoding and reads_differently(content, encoding):
                # A change of text makes a new item, as an edit does. Workers get the encoding from `facts`.
                identity = hashlib.sha256(encoding.encode() + b"\0" + content).hexdigest()
                yield Entry(name, origin, position, content, identity=identity, facts={"encoding": encoding})
            else:
                yield Entry(name, origin, position, content=content)
    except ItemError as error:
        yield Entry(source, origin, error=error)


class _MboxMail(bytes):
    """Marks bytes as a mail, even if they have too few headers to be detected as one."""


class _ZipBombError(ItemError):
    """An unpacking limit was exceeded. This fails the outermost archive, not just the current member."""

    def __init__(self, what: str) -> None:
        super().__init__("too_large", f"The archive {what}. Unpack it yourself if you trust it.")


class _Unpacker:
    """Unpacks one file. The size and member limits apply to all its nested archives together."""

    def __init__(self, size: int, encoding: str | None) -> None:
        self._encoding = encoding
        self._max_bytes = limits.max_unpacked(size)
        self._bytes = self._members = 0

    def unpack(self, file: BinaryIO, source: str, depth: int) -> Iterator[tuple[str, bytes | ItemError]]:
        if is_mbox(file):
            for name, mail in mbox_mails(file, source):
                yield name, mail if isinstance(mail, ItemError) else _MboxMail(mail)
            return
        archive = _as_archive(file)
        if archive is None:
            check_size(file.seek(0, io.SEEK_END))
            file.seek(0)
            yield source, file.read(limits.FILE_BYTES)
            return
        if depth == limits.ARCHIVE_DEPTH:
            raise ItemError("too_large", f"Archives are nested more than {depth} deep. Unpack this one.")
        with archive:
            self._check_limits(archive.infolist())
            members = _named_members(archive, self._encoding)
            if not members:
                raise ItemError("unreadable", "The archive holds no files.")
            for name, member in members:
                try:
                    content = io.BytesIO(_extract(archive, member))
                    yield from self.unpack(content, f"{source}/{name}", depth + 1)
                except _ZipBombError:
                    raise
                except ItemError as error:
                    yield f"{source}/{name}", error

    def _check_limits(self, members: list[ZipInfo]) -> None:
        """The declared sizes can be trusted, because no member is read beyond its declared size."""
        self._members += len(members)
        self._bytes += sum(member.file_size for member in members if member.file_size <= limits.FILE_BYTES)
        if self._members > limits.ARCHIVE_MEMBERS:
            raise _ZipBombError(f"holds more than {limits.ARCHIVE_MEMBERS:,} files")
        if self._bytes > self._max_bytes:
            raise _ZipBombError(f"unpacks to more than {self._max_bytes // limits.MB:,} MB")


def _as_archive(file: BinaryIO) -> ZipFile | None:
    file.seek(0)
    head = file.read(128)
    if not head.startswith(ZIP_MAGIC) or any(b"mimetype" + kind in head for kind in _DOCUMENT_TYPES):
        return None
    try:
        archive = ZipFile(file)
    except (*ZIP_ERRORS, NotImplementedError) as error:
        raise ItemError("unreadable", "The ZIP file is damaged or cut off. Get a new copy.") from error
    names = set(archive.namelist())
    is_document = names.intersection(_DOCUMENT_PARTS) or names.issuperset(("mimetype", "content.xml"))
    return None if is_document else archive


def check_size(size: int) -> None:
    if size == 0:
        raise ItemError("unreadable", "The file is empty. Get a new copy.")
    if size > limits.FILE_BYTES:
        limit = limits.FILE_BYTES // limits.MB
        raise ItemError("too_large", f"The file is larger than {limit} MB. Split or shrink it.")


def _extract(archive: ZipFile, member: ZipInfo) -> bytes:
    if member.flag_bits & _ENCRYPTED_FLAG:
        raise ItemError("needs_password", "The archive has a password. Unpack it and give the folder.")
    if stat.S_ISLNK(member.external_attr >> 16):
        raise ItemError("unsupported", "This is a link, not a file.")
    check_size(member.file_size)
    try:
        with archive.open(member) as packed:
            if member.compress_type in (ZIP_STORED, ZIP_DEFLATED):
                return packed.read(member.file_size)
            # For bzip2 and LZMA, zipfile puts no limit on the output of one read, so read in tiny pieces.
            packed.MIN_READ_SIZE = 1  # type: ignore[attr-defined]
            return b"".join(iter(lambda: packed.read1(256), b""))  # type: ignore[attr-defined]
    except (NotImplementedError, RuntimeError) as error:
        message = "The archive uses a rare way of compressing. Unpack it and give the folder."
        raise ItemError("unsupported", message) from error
    except ZIP_ERRORS as error:
        raise ItemError("unreadable", "The file is damaged within its archive. Get a new copy.") from error


def _named_members(archive: ZipFile, encoding: str | None) -> list[tuple[str, ZipInfo]]:
    """The members without folders and junk files, in natural order, and with unique names."""
    members = []
    seen: Counter[str] = Counter()
    for member, path in zip(archive.infolist(), _decoded_names(archive.infolist(), encoding), strict=True):
        *folders, file = path.replace("\\", "/").split("/")
        if not file or is_junk_file(file) or any(map(is_junk_folder, folders)):
            continue
        name = "/".join(part for part in (*folders, file) if part not in ("", ".", "..")) or "_"
        members.append((unique_name(name, seen), member))
    return sorted(members, key=lambda named: [natural_order(part) for part in named[0].split("/")])


def _decoded_names(members: list[ZipInfo], encoding: str | None) -> list[str]:
    """Names that declare no encoding share one, so it is detected from all of them together."""
    names = [_stored_name(member) for member in members]
    undeclared = b"\n".join(name for name in names if isinstance(name, bytes))
    codec = encoding_of(io.BytesIO(undeclared), encoding, NAME_CODE_PAGES) if undeclared else "utf-8"
    return [name if isinstance(name, str) else name.decode(codec, "replace") for name in names]


def _stored_name(member: ZipInfo) -> str | bytes:
    if member.flag_bits & _UTF8_FLAG or member.filename.isascii():
        return member.filename
    if declared := _unicode_path(member.extra):
        return declared.decode(errors="replace")
    return member.orig_filename.encode("cp437")  # undoes zipfile's own decoding


def _unicode_path(extra: bytes) -> bytes | None:
    while len(extra) >= 4:
        field, size = struct.unpack_from("<HH", extra)
        if field == _UNICODE_PATH_FIELD:
            return extra[9 : 4 + size]  # after a version and a checksum
        extra = extra[4 + size :]
    return None
