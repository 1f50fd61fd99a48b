import io
import zipfile

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from tests.builtin.triage.harness import TriageHarness, make_mail
from tests.support.pages import drawn_pdf, saved, text_pdf, write_rows

PDF = "application/pdf"


def pdf(*lines):
    return text_pdf(lines)


def with_logo(*lines):
    def draw(canvas):
        canvas.drawImage(ImageReader(Image.effect_noise((200, 60), 60)), 60, 760, 200, 60)
        write_rows(canvas, lines, top=700)

    return drawn_pdf(draw)


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(f"{name}.pdf", content)
    return buffer.getvalue()


INVOICE = pdf("Harbour Press", "Purchase order: 77", "Invoice 12", "Total 119.00 EUR")
CONTRACT = pdf("Service Agreement", "Fees", "Invoice monthly", "Total 500.00 EUR")
PHOTO = saved(Image.effect_noise((300, 300), 60))
LOGO = saved(Image.new("RGB", (80, 30)))


@pytest.mark.parametrize(
    ("body", "attachment", "expected"),
    [
        ("See attached.", ("scan.pdf", "application/octet-stream", INVOICE), ["scan.pdf"]),
        (
            "See attached.",
            ("a.xml", "application/xml", b'<Invoice xmlns="urn:x"><ID>1</ID></Invoice>'),
            ["a.xml"],
        ),
        ("See attached.", ("all.zip", "application/zip", zipped(a=INVOICE, b=CONTRACT)), ["all.zip/a.pdf"]),
        ("See attached.", ("a.pdf", PDF, with_logo("Invoice 12", "Total 119.00 EUR")), ["a.pdf"]),
        ("Our invoice follows.", ("a.pdf", PDF, with_logo("Service Agreement", "Fee 500.00 EUR")), []),
        ("The taxi receipt.", ("IMG_1.png", "image/png", PHOTO), ["IMG_1.png"]),
        ("Our invoice.", ("broken.pdf", PDF, b"%PDF-1.7 broken"), ["broken.pdf"]),
        ("Our invoice follows.", ("a.pdf", PDF, CONTRACT), []),
        ("Our invoice follows.", ("a.pdf", PDF, pdf("Quotation", "Total 119.00 EUR")), []),
        ("Our invoice follows.", ("image001.png", "image/png", LOGO), []),
        ("Our invoice follows.", ("all.zip", "application/zip", b"PK\x03\x04 broken"), []),
        ("The beach, with Bill.", ("IMG_1.png", "image/png", PHOTO), []),
    ],
    ids=range(12),
)
def test_only_invoices_and_receipts_are_enqueued(body, attachment, expected):
    assert TriageHarness().read(make_mail(body, attached=[attachment])).enqueued_bills() == expected


def test_nothing_is_enqueued_from_spam_or_suspected_spam():
    pitch = "We can put your website at the top of the search engines and bring you many more visitors."
    case = TriageHarness().read(make_mail(pitch, attached=[("invoice.pdf", PDF, INVOICE)]))

    assert case.enqueued_bills() == []
    assert case.correct(spam="yes").enqueued_bills() == []
    assert case.correct(spam="no").enqueued_bills() == ["invoice.pdf"]
