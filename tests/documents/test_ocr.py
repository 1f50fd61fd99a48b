import io
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps
from PIL.ExifTags import Base
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont

from queueloop.documents import limits, ocr
from queueloop.documents.images import page_images
from queueloop.documents.photos import Photo
from queueloop.documents.read import NeedsOcr, read_document
from queueloop.errors import ItemError
from tests.support.pages import drawn_pdf, edited, paste, picture, saved, text_pdf, write_rows

ROWS = ["Harbour Paper Limited", ("Brown envelopes", "4.50"), ("Total to pay", "19.00")]
TEXT = "Harbour Paper Limited\nBrown envelopes  4.50\nTotal to pay  19.00"


@pytest.mark.parametrize("angle", [0, 90, 180, 270, 6, 168])
def test_a_label_and_its_amount_share_a_line_however_the_photo_is_turned(angle):
    turned = picture(ROWS).rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    document = read_document(saved(turned, "JPEG"))
    assert (document.format, document.text) == ("image", TEXT)
    label, amount = document.pages[0].lines[2].cells
    assert label.box[2] < 0.5 < amount.box[0]
    assert document.pages[0].ocr and 0.8 < amount.confidence < 1


def test_a_very_long_receipt_has_each_row_once():
    rows = [(f"Item {number}", "1.25") if number % 10 == 0 else "" for number in range(100)]
    expected = ["  ".join(row) for row in rows if row]
    assert read_document(saved(picture(rows, width=480))).text.splitlines() == expected


def _black_on_transparent(image):
    layer = Image.new("RGBA", image.size)
    layer.putalpha(ImageOps.invert(image.convert("L")))
    return saved(layer)


def _turned_with_exif(image):
    exif = Image.Exif()
    exif.update({Base.Orientation: 6, Base.ResolutionUnit: 2, Base.XResolution: 300.0})
    return saved(image.rotate(90, expand=True), "JPEG", exif=exif)


IMAGE_ENCODERS = {
    "alpha": _black_on_transparent,
    "exif": _turned_with_exif,
    "16 bits": lambda image: saved(Image.fromarray(np.asarray(image.convert("L"), np.uint16) * 250 + 999)),
    "cmyk": lambda image: saved(image.convert("CMYK"), "JPEG"),
    "webp": lambda image: saved(image, "WEBP"),
    "avif": lambda image: saved(image, "AVIF"),
    "heic": lambda image: (Path(__file__).parent / "rows.heic").read_bytes(),  # pi-heif cannot write one
    "gif": lambda image: saved(image, "GIF"),
    "bmp": lambda image: saved(image, "BMP"),
    "fax": lambda image: saved(image.resize((640, 97)).convert("L"), "TIFF", dpi=(200, 100)),
}


@pytest.mark.parametrize("saving", IMAGE_ENCODERS)
def test_every_way_of_saving_a_photo_gives_the_same_picture(saving):
    original = picture(ROWS).crop((0, 0, 640, 194))
    content = IMAGE_ENCODERS[saving](original)
    with pytest.raises(NeedsOcr):
        read_document(content, ocr=False)
    assert np.abs(np.asarray(Photo(content).page(1), int) - np.asarray(original)).mean() < 5


def test_a_tiff_is_read_page_by_page_up_to_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_OCR_PAGES", 2)
    first, *others = (picture([f"Sheet number {number}"]) for number in (1, 2, 3))
    document = read_document(saved(first, "TIFF", save_all=True, append_images=others))
    assert [page.text for page in document.pages] == ["Sheet number 1", "Sheet number 2"]
    assert document.cut_off == "page 3 was not read: at most 2 pages are read by OCR"


@pytest.mark.parametrize(
    ("make", "kind", "cause"),
    [
        (lambda: saved(picture(ROWS), "JPEG")[:4000], "unreadable", "incomplete"),
        (lambda: saved(picture([""])), "unreadable", "blank"),
        (lambda: saved(Image.new("1", (12_000, 12_000))), "too_large", "million pixels"),
    ],
)
def test_a_bad_image_is_refused_with_its_cause(make, kind, cause):
    with pytest.raises(ItemError, match=cause) as error:
        read_document(make())
    assert error.value.kind == kind


def test_a_scan_is_read_from_its_picture_and_not_from_its_invisible_text(capfd):
    def draw(canvas):
        paste(canvas, picture(ROWS))
        canvas.drawString(60, 30, "Scanned on floor 2")
        canvas.drawString(60, 720, "Total to pay 99.00", mode=3)

    document = read_document(drawn_pdf(draw))
    assert document.text == f"{TEXT}\nScanned on floor 2"
    assert document.pages[0].ocr
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("amount", "is_used"), [("19.00", True), ("99.75", False)])
def test_invisible_text_in_a_script_unknown_to_ocr_is_used_if_its_numbers_are_on_the_page(amount, is_used):
    registerFont(UnicodeCIDFont("HYSMyeongJo-Medium"))

    def draw(canvas):
        paste(canvas, picture([("Total", "19.00")]))
        canvas.setFont("HYSMyeongJo-Medium", 20)
        canvas.drawString(60, 790, f"합계 {amount}", mode=3)

    assert read_document(drawn_pdf(draw)).text == ("합계 19.00" if is_used else "Total  19.00")


def test_a_tiff_that_was_cut_short_says_which_pages_are_missing(capfd):
    sheet = picture(["Sheet number 1"])
    content = saved(sheet, "TIFF", save_all=True, append_images=[sheet], compression="tiff_lzw")
    document = read_document(content[: len(content) * 3 // 4])
    assert (document.text, document.cut_off) == ("Sheet number 1", "page 2 was not read: page 2 is damaged")
    assert capfd.readouterr() == ("", "")


def test_a_fax_with_flaws_prints_nothing(capfd):
    content = bytearray(saved(picture(ROWS).convert("1"), "TIFF", compression="group4"))
    content[100:200] = b"\x01" * 100
    assert Photo(bytes(content)).page(1).width == 640
    assert capfd.readouterr() == ("", "")


def test_rows_hold_together_in_a_photo_taken_at_an_angle():
    rows = [(f"Brown envelopes, size {number}", f"{number}.50") for number in range(1, 7)]
    flat = picture(rows, width=900)
    corners = (0, 0, 0, flat.height, 900, flat.height + 30, 900, -40)
    slanted = flat.transform(
        flat.size, Image.Transform.QUAD, corners, Image.Resampling.BICUBIC, fillcolor="white"
    )
    assert read_document(saved(slanted)).text.splitlines() == ["  ".join(row) for row in rows]


def test_a_name_that_stands_only_in_a_logo_is_read():
    def draw(canvas):
        paste(canvas, picture(["Harbour Paper"], width=240), left=400, top=820, width=140)
        write_rows(canvas, ROWS[1:], top=700)

    page = read_document(drawn_pdf(draw)).pages[0]
    assert page.text == "Harbour Paper\nBrown envelopes  4.50\nTotal to pay  19.00"
    assert not page.ocr


@pytest.mark.parametrize("signs", ["-", "aeor0"])
def test_signs_that_a_font_has_no_code_for_are_read_from_the_page(signs):
    registerFont(TTFont("Vera", "Vera.ttf"))

    def draw(canvas):
        canvas.setFont("Vera", 11)
        write_rows(canvas, ["Harbour Paper Limited", "Order AB-2041"])

    content = drawn_pdf(draw, pageCompression=0)
    for sign in signs:
        content = content.replace(b"> <%04X>" % ord(sign), b"> <E0%02X>" % ord(sign))
    with pytest.raises(NeedsOcr):
        read_document(content, ocr=False)
    assert read_document(content).text == "Harbour Paper Limited\nOrder AB-2041"


def test_a_text_layer_whose_letters_are_not_those_on_the_page_is_read_by_ocr():
    registerFont(TTFont("Vera", "Vera.ttf"))
    rows = ["Harbour Paper Limited", "Brown envelopes and paper", "Thank you for your order"]

    def draw(canvas):
        canvas.setFont("Vera", 11)
        write_rows(canvas, rows)

    def shifted(found):
        return b"> <%04X>" % (0x61 + (int(found[1], 16) - 0x61 + 3) % 26)

    content = re.sub(rb"> <(006[1-9A-F]|007[0-9A])>", shifted, drawn_pdf(draw, pageCompression=0))

    assert read_document(content).text == "\n".join(rows)


def test_a_line_that_was_read_with_doubt_is_read_again(monkeypatch):
    read = ocr._read_boxes

    def dotted(picture, boxes, *, smooth=False):
        runs = read(picture, boxes, smooth=smooth)
        slips = {"19.00": "19.06"} if not smooth else {}
        return [
            replace(run, text=slips[run.text], confidence=0.7) if run.text in slips else run for run in runs
        ]

    monkeypatch.setattr(ocr, "_read_boxes", dotted)

    assert read_document(saved(picture(ROWS), "PNG")).text == TEXT


def _shades(jpeg):
    return np.asarray(Image.open(io.BytesIO(jpeg)).convert("L"), int)


def test_page_images_of_a_pdf_are_upright_small_and_few():
    content = text_pdf(*[ROWS * 3] * 3)
    upright = page_images(content, 2)
    turned = page_images(edited(content, lambda pdf: pdf[0].set_rotation(90)), 1)
    assert [_shades(jpeg).shape[0] for jpeg in upright] == [1568, 1568]
    assert np.abs(_shades(turned[0]) - _shades(upright[0])).mean() < 1


def test_the_page_image_of_a_sideways_photo_is_upright():
    [jpeg] = page_images(saved(picture(ROWS).rotate(90, expand=True)), 3)
    assert np.abs(_shades(jpeg) - np.asarray(picture(ROWS).convert("L"))).mean() < 2


def test_text_has_no_page_images():
    assert page_images(b"<html>Total 9.00</html>", 3) == []
