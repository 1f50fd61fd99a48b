"""Parsing a winmail.dat (TNEF, as specified in MS-OXTNEF) into a MapiMessage."""

from queueloop.documents.limits import damaged
from queueloop.documents.mail.mapi import MapiMessage, Properties, Tag
from queueloop.documents.mail.parsed import PartBudget, too_large
from queueloop.documents.mail_head import TNEF_MAGIC

MAX_VALUES = 500_000

_MESSAGE_PROPERTIES, _RECIPIENTS, _CODE_PAGE = 0x9003, 0x9004, 0x9007
_NEW_ATTACHMENT, _ATTACHMENT_PROPERTIES = 0x9002, 0x9005
_MESSAGE_ATTRIBUTES = {0x8004: Tag.SUBJECT, 0x8008: Tag.CLASS, 0x800C: Tag.BODY}
_ATTACHMENT_ATTRIBUTES = {0x800F: Tag.DATA, 0x8010: Tag.SHORT_FILE_NAME}
_SMALLEST_ATTRIBUTE = 11

_OBJECT, _STRING, _UNICODE, _BINARY = 0x000D, 0x001E, 0x001F, 0x0102
_FIXED_SIZES = {
    **dict.fromkeys((0x0001, 0x0002, 0x0003, 0x0004, 0x000A, 0x000B), 4),
    **dict.fromkeys((0x0005, 0x0006, 0x0007, 0x0014, 0x0040), 8),
    0x0048: 16,
}
_MULTIPLE, _FIRST_NAMED_TAG, _GUID_BYTES = 0x1000, 0x8000, 16


def parse_tnef(content: bytes, budget: PartBudget, depth: int) -> MapiMessage:
    budget.count_part(len(content), depth)
    message = _TnefParser(content).message()
    for attachment in message.attachments:
        data = attachment.get(Tag.DATA)
        if isinstance(data, bytes) and data.startswith(TNEF_MAGIC):
            attachment[Tag.DATA] = parse_tnef(data, budget, depth + 1).as_mime()
            attachment[Tag.MEDIA_TYPE] = "message/rfc822"
    return message


class _TnefParser:
    """No count or length in the file is trusted: each read stays within its attribute."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self._at = len(TNEF_MAGIC) + 2  # and a key
        self._end = len(content)
        self._values = 0

    def message(self) -> MapiMessage:
        message = MapiMessage()
        while len(self._content) - self._at >= _SMALLEST_ATTRIBUTE:  # less is a stray line end
            self._end = len(self._content)
            _level, name, _type, size = (self._number(width) for width in (1, 2, 2, 4))
            if size > self._end - self._at:
                raise damaged("winmail.dat")
            self._end = self._at + size
            self._read_attribute(name, message)
            self._at = self._end + 2  # past a checksum, which some writers get wrong
        if message == MapiMessage():
            raise damaged("winmail.dat")
        return message

    def _read_attribute(self, name: int, message: MapiMessage) -> None:
        self._count_value()
        if name == _NEW_ATTACHMENT:
            message.attachments.append({})
        elif name == _MESSAGE_PROPERTIES:
            message.properties |= self._properties()
        elif name == _RECIPIENTS:
            message.recipients += [self._properties() for _ in range(self._number(4))]
        elif name == _CODE_PAGE:
            message.properties[Tag.CODE_PAGE] = self._number(4)
        elif name in _MESSAGE_ATTRIBUTES:
            message.properties.setdefault(_MESSAGE_ATTRIBUTES[name], self._take(self._end - self._at))
        elif name == _ATTACHMENT_PROPERTIES and message.attachments:
            message.attachments[-1] |= self._properties()
        elif name in _ATTACHMENT_ATTRIBUTES and message.attachments:
            message.attachments[-1].setdefault(_ATTACHMENT_ATTRIBUTES[name], self._take(self._end - self._at))

    def _properties(self) -> Properties:
        self._count_value()
        properties: Properties = {}
        for _ in range(self._number(4)):
            self._count_value()
            kind, tag = self._number(2), self._number(2)
            if tag >= _FIRST_NAMED_TAG:
                self._skip_name()
            count = 1 if kind in _FIXED_SIZES else self._number(4)
            for _ in range(count):
                properties[tag] = self._value(kind & ~_MULTIPLE)
        return properties

    def _skip_name(self) -> None:
        self._take(_GUID_BYTES)
        is_text, number_or_size = self._number(4), self._number(4)
        if is_text:
            self._padded(number_or_size)

    def _value(self, kind: int) -> str | bytes | int:
        self._count_value()
        if kind in _FIXED_SIZES:
            return self._number(_FIXED_SIZES[kind])
        if kind not in (_OBJECT, _STRING, _UNICODE, _BINARY):
            raise damaged("winmail.dat")
        data = self._padded(self._number(4))
        if kind == _UNICODE:
            return data.decode("utf-16-le", "replace")
        return data[_GUID_BYTES:] if kind == _OBJECT else data

    def _count_value(self) -> None:
        self._values += 1
        if self._values > MAX_VALUES:
            raise too_large(f"has a winmail.dat with more than {MAX_VALUES:,} fields")

    def _number(self, width: int) -> int:
        return int.from_bytes(self._take(width), "little")

    def _padded(self, size: int) -> bytes:
        data = self._take(size)
        self._at = min(self._at + -size % 4, self._end)
        return data

    def _take(self, size: int) -> bytes:
        if self._at + size > self._end:
            raise damaged("winmail.dat")
        self._at += size
        return self._content[self._at - size : self._at]
