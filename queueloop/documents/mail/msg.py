"""Parsing an Outlook .msg file into a MapiMessage.

The properties are taken from the library's storages: its own accessors raise on a wrong code page,
and do not reach embedded messages.
"""

import io
import re
import struct

from olefile import OleFileIO  # type: ignore[import-untyped]
from oxmsg.storage import Storage

from queueloop.documents.limits import damaged
from queueloop.documents.mail.mapi import MapiMessage, Properties, Tag
from queueloop.documents.mail.parsed import PartBudget

_STREAM = re.compile(r"__substg1\.0_([0-9A-F]{4})(001E|001F|0102)", re.I)
_FIXED_STREAM = "__properties_version1.0"
_EMBEDDED = "__substg1.0_3701000D"
_FIXED = struct.Struct("<HH4xQ")
_TABLE_SECTORS = "<44xI16xI4xI"  # in the file's header: those of the FAT, the mini FAT and the DIFAT
_SMALLEST_SECTOR = 512
_INTEGER, _TIME = 0x0003, 0x0040
# The bytes before the first property of fixed size.
_TOP_HEADER, _EMBEDDED_HEADER, _ROW_HEADER = 32, 24, 8


def parse_msg(content: bytes, budget: PartBudget, depth: int) -> MapiMessage:
    try:
        root = _load(content)
    except Exception as error:  # a damaged file makes the library raise almost anything
        raise damaged("Outlook message") from error
    return _message(root, _TOP_HEADER, budget, depth)


def _load(content: bytes) -> Storage:
    # The library trusts a file's counts and sizes, and would follow a looping sector chain up to them.
    if max(struct.unpack_from(_TABLE_SECTORS, content)) > len(content) / _SMALLEST_SECTOR:
        raise ValueError("the tables are larger than the file")
    with OleFileIO(io.BytesIO(content)) as ole:
        if max(ole.root.size, sum(map(ole.get_size, ole.listdir()))) > len(content):
            raise ValueError("the streams overlap")
        root = Storage.from_ole(ole)
    # The library ignores every defect. Real files have harmless ones, but these lose data.
    if any(re.search("incomplete|out of range|less than declared", why) for _, why in ole.parsing_issues):
        raise ValueError("the file is cut off")
    return root


def _message(storage: Storage, header: int, budget: PartBudget, depth: int) -> MapiMessage:
    budget.count_part(0, depth)
    properties = _properties(storage, header)
    if not properties:
        raise damaged("Outlook message")
    recipients = [_properties(each, _ROW_HEADER) for each in storage.iter_recipient_storages()]
    attachments = [_attachment(each, budget, depth) for each in storage.iter_attachment_storages()]
    return MapiMessage(properties, recipients, attachments)


def _attachment(storage: Storage, budget: PartBudget, depth: int) -> Properties:
    properties = _properties(storage, _ROW_HEADER)
    for inner in storage.storages:
        # Without properties it is an OLE object, such as a picture in an RTF body.
        if inner.name == _EMBEDDED and any(stream.name == _FIXED_STREAM for stream in inner.streams):
            properties[Tag.DATA] = _message(inner, _EMBEDDED_HEADER, budget, depth + 1).as_mime()
            properties[Tag.MEDIA_TYPE] = "message/rfc822"
    return properties


def _properties(storage: Storage, header: int) -> Properties:
    properties: Properties = {}
    for stream in storage.streams:
        data = stream.bytes_
        if found := _STREAM.fullmatch(stream.name):
            is_unicode = found[2].upper() == "001F"
            properties[int(found[1], 16)] = data.decode("utf-16-le", "replace") if is_unicode else data
        elif stream.name == _FIXED_STREAM:
            for at in range(header, len(data) - _FIXED.size + 1, _FIXED.size):
                kind, tag, value = _FIXED.unpack_from(data, at)
                if kind in (_INTEGER, _TIME):
                    properties[tag] = value if kind == _TIME else value & 0xFFFFFFFF
    return properties
