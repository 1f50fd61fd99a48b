"""XML, parsed without entities or the network."""

import io
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from queueloop.core.document import Document
from queueloop.documents.limits import MAX_DEPTH, MAX_ELEMENTS, too_deep, too_many_elements
from queueloop.documents.plain import text_pages
from queueloop.errors import ItemError

_LONGEST_WORD = 1000  # Longer ones are embedded files and signatures.


def read_xml(text: str) -> Document:
    pages, cut_off = text_pages("\n".join(_outline(parse_xml(text), 0)))
    return Document("xml", pages, (text,), cut_off)


def parse_xml(text: str, max_elements: int = MAX_ELEMENTS) -> Element:
    depth = count = 0
    try:
        for event, element in iterparse(io.StringIO(text.lstrip("\ufeff \t\r\n")), ("start", "end")):
            depth += 1 if event == "start" else -1
            count += event == "start"
            if count > max_elements:
                raise too_many_elements("XML", max_elements)
            if depth == 0:
                root: Element = element
            elif depth > MAX_DEPTH:
                raise too_deep("XML")
    except DefusedXmlException:
        raise ItemError(
            "unsupported", "The XML defines entities, which are not safe to expand. Get a copy without them."
        ) from None
    except ParseError as error:
        raise ItemError(
            "unreadable", f"The XML is damaged or incomplete ({error}). Get a new copy of it."
        ) from None
    return root


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _outline(element: Element, depth: int) -> Iterator[str]:
    """A line for each element, since its name is the only label that a value has."""
    attributes = (f"{name}: {_value(value)}" for name, value in element.attrib.items() if "}" not in name)
    yield " " * depth + "  ".join(filter(None, (local_name(element), _value(element.text), *attributes)))
    for child in element:
        yield from _outline(child, depth + 1)
        if tail := _value(child.tail):
            yield " " * (depth + 1) + tail


def _value(text: str | None) -> str:
    words = (text or "").split()
    length = sum(map(len, words))
    if length > _LONGEST_WORD and length > 50 * len(words) and all(word.isascii() for word in words):
        return "(encoded data)"
    return " ".join(words)
