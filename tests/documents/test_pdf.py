import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont

from queueloop.documents import limits
from queueloop.documents.read import NeedsOcr, read_document
from queueloop.errors import ItemError
from tests.support.pages import drawn_pdf, edited, scanned_pdf, text_pdf, with_attachment, write_rows

ROWS = ["Harbour Paper Ltd", ("Envelopes", "2", "4.50"), ("Total", "-9.00")]
TEXT = "Harbour Paper Ltd\nEnvelopes  2  4.50\nTotal  -9.00"


def read(content):
    return read_document(content, ocr=False)


def text_of(draw):
    return read(drawn_pdf(draw)).text


def test_rows_follow_the_page_and_not_the_order_of_drawing():
    def draw(canvas):
        for x, y, text in (500, 700, "9.00"), (500, 720, "1.50"), (60, 700, "Total"), (60, 720, "Tax"):
            canvas.drawString(x, y, text)

    assert text_of(draw) == "Tax  1.50\nTotal  9.00"


def test_a_box_is_a_share_of_the_cropped_page():
    content = edited(text_pdf(ROWS), lambda pdf: pdf[0].set_cropbox(60, 700, 560, 800))
    page = read(content).pages[0]
    assert page.aspect == pytest.approx(5, abs=0.02)
    left, top, right, bottom = page.lines[2].cells[1].box
    assert (left, top, right, bottom) == pytest.approx((0.9, 0.47, 0.95, 0.58), abs=0.01)


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_turned_page_reads_like_an_upright_one(rotation):
    upright = read(text_pdf(ROWS))
    turned = read(edited(text_pdf(ROWS), lambda pdf: pdf[0].set_rotation(rotation)))
    assert turned.text == TEXT
    assert turned.pages[0].lines[2].cells[1].box == pytest.approx(
        upright.pages[0].lines[2].cells[1].box, abs=0.003
    )


@pytest.mark.parametrize("angle", [90, 40])
def test_a_margin_note_or_a_watermark_joins_no_row(angle):
    def draw(canvas):
        write_rows(canvas, ROWS)
        canvas.translate(250, 730)
        canvas.rotate(angle)
        canvas.drawString(0, 0, "Copy 77")

    assert sorted(text_of(draw).splitlines()) == sorted([*TEXT.splitlines(), "Copy 77"])


@pytest.mark.parametrize("spacing", [0, 2, 6])
def test_letter_spaced_text_keeps_its_words(spacing):
    assert (
        text_of(lambda canvas: canvas.drawString(60, 700, "TAX INVOICE 2041", charSpace=spacing))
        == "TAX INVOICE 2041"
    )


def test_a_title_typed_with_spaces_is_one_word():
    assert read(text_pdf(["I N V O I C E", "1 2 3 4"])).text == "INVOICE\n1 2 3 4"


def test_text_made_bold_by_printing_it_twice_is_read_once():
    def draw(canvas):
        canvas.drawString(60, 700, "Bill 1100.00")
        x = 60.4
        for sign in "Bill 1100.00":
            canvas.drawString(x, 700.2, sign)
            x += canvas.stringWidth(sign)

    assert text_of(draw) == "Bill 1100.00"


def test_ligatures_and_special_spaces_are_spelled_plainly():
    registerFont(TTFont("Vera", "Vera.ttf"))

    def draw(canvas):
        canvas.setFont("Vera", 11)
        canvas.drawString(60, 700, "Of\ufb01ce A\xad17 1\xa0250,00")

    assert text_of(draw) == "Office A-17 1 250,00"


@pytest.mark.parametrize(
    ("whole", "raised", "expected"),
    [("$12", "99", "$12.99"), ("12,", "99", "12,99"), ("1.200", "50", "1.200,50"), ("12.50", "1", "12.50¹")],
)
def test_raised_cents_join_their_price_and_a_footnote_does_not(whole, raised, expected):
    def draw(canvas):
        canvas.drawString(60, 700, whole)
        x = 60 + canvas.stringWidth(whole)
        canvas.setFontSize(7)
        canvas.drawString(x, 704, raised)

    assert text_of(draw) == expected


def test_numbers_in_narrow_columns_stay_apart():
    def draw(canvas):
        canvas.drawRightString(100, 700, "1")
        canvas.drawString(106.5, 700, "250,00")

    assert text_of(draw) == "1  250,00"


def test_leading_dots_part_a_label_from_its_value():
    assert read(text_pdf(["Total..............25.00"])).text == "Total  25.00"


def test_thin_signs_in_small_print_are_kept():
    def draw(canvas):
        canvas.setFont("Times-Roman", 5)
        for row in range(30):
            canvas.drawString(60 + row / 7, 780 - row * 9.13, "-5.00")

    assert text_of(draw).split() == ["-5.00"] * 30


def test_struck_out_text_and_white_on_black_are_kept():
    def draw(canvas):
        canvas.drawString(60, 700, "Was 10.00")
        canvas.line(60, 704, 120, 704)
        canvas.rect(50, 670, 200, 20, fill=1)
        canvas.setFillGray(1)
        canvas.drawString(60, 676, "Now 8.00")

    assert text_of(draw) == "Was 10.00\nNow 8.00"


def _covered(canvas):
    canvas.drawString(60, 500, "Pay 999")
    canvas.setFillGray(1)
    canvas.rect(50, 490, 100, 30, stroke=0, fill=1)


WAYS_TO_HIDE = {
    "white": lambda canvas: (canvas.setFillGray(1), canvas.drawString(60, 500, "Pay 999")),
    "white under text": lambda canvas: (canvas.setFillGray(1), canvas.drawString(61, 780, "Pay 999")),
    "transparent": lambda canvas: (canvas.setFillAlpha(0), canvas.drawString(60, 500, "Pay 999")),
    "not painted": lambda canvas: canvas.drawString(60, 500, "Pay 999", mode=3),
    "off the page": lambda canvas: canvas.drawString(700, 500, "Pay 999"),
    "microscopic": lambda canvas: (canvas.setFontSize(1), canvas.drawString(60, 500, "Pay 999")),
    "covered": _covered,
}


@pytest.mark.parametrize("hiding", WAYS_TO_HIDE)
def test_text_that_a_reader_cannot_see_is_left_out(hiding):
    def draw(canvas):
        canvas.saveState()
        WAYS_TO_HIDE[hiding](canvas)
        canvas.restoreState()
        write_rows(canvas, ROWS)

    assert text_of(draw) == TEXT


def test_a_filled_form_field_stands_beside_its_label():
    def draw(canvas):
        canvas.drawString(60, 820, "Total")
        canvas.acroForm.textfield(name="total", value="84.10", x=200, y=814, height=18, fontSize=11)

    assert text_of(draw) == "Total  84.10"


def test_a_field_with_no_appearance_is_read_on_a_page_that_inherits_its_size_and_fonts():
    content = b"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[5 0 R]/DR<</Font<</F 6 0 R>>>>>>>> endobj
2 0 obj <</Type/Pages/Count 1/Kids[3 0 R]/MediaBox[0 0 595 842]/Resources<</Font<</F 6 0 R>>>>>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/Contents 4 0 R/Annots[5 0 R]>> endobj
4 0 obj <</Length 36>> stream
BT /F 11 Tf 60 820 Td (Total) Tj ET
endstream endobj
5 0 obj <</Type/Annot/Subtype/Widget/FT/Tx/T(sum)/V(84.10)/DA(/F 11 Tf 0 g)/Rect[200 814 300 832]>> endobj
6 0 obj <</Type/Font/Subtype/Type1/BaseFont/Helvetica>> endobj
trailer <</Root 1 0 R>>"""
    assert read(content).text == "Total  84.10"


def test_text_in_a_font_that_this_machine_may_lack_is_kept():
    registerFont(UnicodeCIDFont("HeiseiMin-W3"))

    def draw(canvas):
        canvas.setFont("HeiseiMin-W3", 11)
        write_rows(canvas, [("合計金額", "1,200円")])

    assert text_of(draw) == "合計金額  1,200円"


@pytest.mark.parametrize("junk", [b"\xef\xbb\xbf\r\n", b"<b>Warning</b>: headers already sent\n" * 60])
def test_junk_around_a_pdf_is_ignored(junk):
    assert read(junk + text_pdf(ROWS) + junk).text == TEXT


def test_only_a_password_for_opening_locks_a_pdf():
    assert read(text_pdf(ROWS, encrypt=StandardEncryption("", "owner", canCopy=0))).text == TEXT
    with pytest.raises(ItemError) as error:
        read(text_pdf(ROWS, encrypt="secret"))
    assert error.value.kind == "needs_password"


@pytest.mark.parametrize("share", [0.01, 0.5, 0.8])
def test_a_pdf_that_was_cut_short_is_unreadable(share):
    content = text_pdf(ROWS, ROWS)
    with pytest.raises(ItemError, match="incomplete") as error:
        read(content[: int(len(content) * share)])
    assert error.value.kind == "unreadable"


def test_a_blank_pdf_is_unreadable_without_ocr():
    with pytest.raises(ItemError, match="blank"):
        read(text_pdf([]))


def test_only_attachments_that_are_xml_are_kept():
    xml = '<?xml version="1.0" encoding="ISO-8859-1"?><a>Müller</a>'
    content = with_attachment(text_pdf(ROWS), "data.bin", xml.encode("latin-1"))
    assert read(with_attachment(content, "terms.xml", text_pdf(ROWS))).xml == (xml,)


@pytest.mark.parametrize(
    ("limit", "value", "cut_off"),
    [
        ("MAX_PAGES", 2, "page 3 was not read: at most 2 pages are read"),
        ("MAX_SECONDS", 0, "pages 2 to 3 were not read: reading stops after 0 seconds"),
    ],
)
def test_pages_past_a_limit_are_reported(monkeypatch, limit, value, cut_off):
    monkeypatch.setattr(limits, limit, value)
    assert read(text_pdf(ROWS, ROWS, ROWS)).cut_off == cut_off


def test_a_scan_says_that_it_needs_ocr():
    with pytest.raises(NeedsOcr):
        read(scanned_pdf(ROWS))
