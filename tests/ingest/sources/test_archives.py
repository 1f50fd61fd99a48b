import io
import zipfile

import pytest

from queueloop.ingest.sources import limits


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture
def unpack(tmp_path, entries):
    def unpack(content):
        (tmp_path / "a.bin").write_bytes(content)
        return [(e.source, e.position, e.error.kind if e.error else e.content) for e in entries(tmp_path)]

    return unpack


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_each_member_is_an_entry_even_in_an_inner_archive(unpack, method):
    members = {"in/10.pdf": "ten" * 999, "in/2.zip": zipped({"x.pdf": "x"}), "__MACOSX/._x": "-", "nil": ""}
    assert unpack(zipped(members, method)) == [
        ("a.bin/in/2.zip/x.pdf", 1, b"x"),
        ("a.bin/in/10.pdf", 2, b"ten" * 999),
        ("a.bin/nil", 3, "unreadable"),
    ]


def test_names_stay_inside_the_archive_and_distinct(unpack):
    found = unpack(zipped({"../x.pdf": "1", "/x.pdf": "2"}))
    assert found == [("a.bin/x.pdf", 1, b"1"), ("a.bin/x.pdf (2)", 2, b"2")]


@pytest.mark.parametrize("parts", [["[Content_Types].xml", "word/document.xml"], ["mimetype", "content.xml"]])
def test_an_office_document_is_not_an_archive(unpack, parts):
    document = zipped(dict.fromkeys(parts, "x"))
    assert unpack(document) == [("a.bin", 0, document)]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Büro März.pdf", "cp850"), ("Büro.pdf", "utf-8"), ("Счёт.pdf", "cp866"), ("請求書.pdf", "cp932")],
)
def test_names_in_legacy_encodings_are_read(unpack, name, encoding):
    raw = name.encode(encoding)
    assert unpack(zipped({"Q" * len(raw): "x"}).replace(b"Q" * len(raw), raw))[0][0] == f"a.bin/{name}"


def test_an_encrypted_or_damaged_member_fails_alone(unpack):
    content = bytearray(zipped({"1": "secret", "2": "damaged", "3": "fine"}, zipfile.ZIP_STORED))
    content[content.index(b"PK\x01\x02") + 8] |= 1
    found = unpack(bytes(content).replace(b"damaged", b"DAMAGED"))
    assert [outcome for _, _, outcome in found] == ["needs_password", "unreadable", b"fine"]


def test_an_archive_that_is_cut_off_or_empty_is_one_error(unpack):
    assert unpack(zipped({"x": "x"})[:-30]) == unpack(zipped({})) == [("a.bin", 0, "unreadable")]


def test_zip_bombs_are_refused(unpack, monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_RATIO_FROM_BYTES", limits.MB)
    monkeypatch.setattr(limits, "ARCHIVE_MEMBERS", 9)
    refused = [("a.bin", 0, "too_large")]
    assert unpack(zipped({"inner.zip": zipped({"zeros": bytes(2 * limits.MB)})})) == refused
    assert unpack(zipped(dict.fromkeys("0123456789", "x"))) == refused
    nested = b"x"
    for _ in range(limits.ARCHIVE_DEPTH + 1):
        nested = zipped({"z": nested})
    assert unpack(nested) == [("a.bin/z/z/z/z", 1, "too_large")]
