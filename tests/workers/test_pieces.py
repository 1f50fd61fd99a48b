"""Files that hold several documents, through real workers."""

import io

import pytest
from PIL import Image

from queueloop.api import exports, manage, questions
from queueloop.dashboard.views.review import stored_document
from queueloop.documents.page_ranges import cut_pages
from queueloop.documents.read import read_document
from queueloop.export.destinations import Destination
from queueloop.ingest.originals import document_content_of
from tests.support.mails import mail
from tests.support.pages import picture, saved, text_pdf

UNSPLIT = {"split": "rules:whole", "code": "def whole(item):\n    return None\n"}


def bill(number, total):
    head = ["Acorn Supplies Ltd", "INVOICE", f"Invoice number: A-{number}", "Invoice date: 15 January 2026"]
    return [*head, ("Widgets", f"€{total}"), ("Total", f"€{total}")]


def till(total):
    return ["Wren Bakery", "14/03/2026 08:15", ("Loaf", total), ("TOTAL", f"€{total}"), ("CASH", f"€{total}")]


def run(rig, redo=False, **job):
    job = {"extends": "invoices", "options": {"categories": ["general"]}} | job
    rig.start(
        None,
        source=rig.files.folder / "in",
        settings={"model": "none", "base_url": None, "price": None},
        redo=redo,
        **job,
    )
    return totals(rig)


def totals(rig):
    return [
        (row.source, row.result["total"] if row.status == "completed" else row.status) for row in rig.wait()
    ]


def record_of(rig, source):
    return manage.find_item(rig.session, rig.batch, source)


def test_pieces_follow_their_file_through_a_rename_an_edit_and_a_job_that_does_not_split(rig):
    pages = [bill(1, "10.00"), bill(2, "20.00"), ["Page 2 of 2", "Thank you"], bill(3, "30.00")]
    path = rig.files.write("in/a.pdf", text_pdf(*pages))
    assert run(rig) == [("a.pdf", "10.00"), ("a.pdf/pages 2-3", "20.00"), ("a.pdf/page 4", "30.00")]
    ended = [row.ended for row in rig.rows]

    path = path.rename(path.with_name("b.pdf"))
    split = [("b.pdf", "10.00"), ("b.pdf/pages 2-3", "20.00"), ("b.pdf/page 4", "30.00")]
    assert run(rig) == split
    assert [row.ended for row in rig.rows] == ended

    path.write_bytes(text_pdf(bill(1, "10.00"), bill(3, "35.00")))
    assert sorted(run(rig)) == [("b.pdf", "10.00"), ("b.pdf/page 2", "35.00"), ("b.pdf/pages 2-3", "20.00")]
    path.write_bytes(text_pdf(*pages))
    assert run(rig) == split

    assert [source for source, _ in run(rig, redo=True, **UNSPLIT)] == ["b.pdf"]
    assert len(stored_document(rig.session, rig.batch, record_of(rig, "b.pdf")).pages) == 4
    assert run(rig, redo=True) == split


def test_each_document_of_a_mail_is_shown_filed_and_restored_on_its_own(rig):
    inner = mail("Ours.", files={"c.pdf": text_pdf(bill(3, "30.00"))})
    files = {
        "a.pdf": text_pdf(bill(1, "10.00"), bill(2, "20.00")),
        "in.eml": inner,
        "invoice.pdf": b"%PDF-1.7",
    }
    path = rig.files.write("in/m.eml", mail("Our account is new.", files=files))

    assert run(rig) == [
        ("m.eml", "10.00"),
        ("m.eml/a.pdf/page 2", "20.00"),
        ("m.eml/in.eml/c.pdf", "30.00"),
        ("m.eml/invoice.pdf", "failed"),
    ]
    records = [record_of(rig, row.id) for row in rig.rows[:3]]
    assert "Our account is new." in records[1].json("facts")["covering_note"]
    mail_blob = records[0].blob
    rig.session.blobs(rig.batch).delete_all()
    for number, record in enumerate(records, 1):
        (page,) = read_document(document_content_of(rig.session, rig.batch, record)).pages
        assert f"A-{number}" in page.text
    assert rig.session.blobs(rig.batch).has(mail_blob)

    filed = rig.files.folder / "filed"
    exports.export(rig.session, rig.summary, Destination(file_to=filed, move=True))
    assert sorted(each.name[-7:] for each in filed.rglob("2026*.*")) == ["A-1.pdf", "A-2.pdf", "A-3.pdf"]
    assert path.exists()


def test_a_doubtful_boundary_is_a_question_and_its_answer_splits_the_file(rig):
    for name, number in (("a", 1), ("b", 2)):
        first = [*bill(number, f"{number}5.00")[:4], ("Widgets", "€10.00"), ("Lunch", f"€{number - 1}5.00")]
        pages = [*first, ("Total", f"€{number}5.00")], till(f"{(number - 1) * 10 + 5}.00")
        rig.files.write(f"in/{name}.pdf", text_pdf(*pages))
    run(rig)
    assert [row.question for row in rig.rows] == ["Does another document begin on page 2?"] * 2

    questions.answer(rig.session, rig.batch, "a.pdf", "separate documents")
    questions.answer(rig.session, rig.batch, "b.pdf", "one document")

    assert totals(rig)[:2] == [("a.pdf", "15.00"), ("a.pdf/page 2", "5.00")]
    assert [row.source for row in rig.rows[2:]] == ["b.pdf"]
    assert "another document" not in (rig.rows[2].question or "")


def test_a_tiff_is_read_once_and_cut_into_its_receipts(rig):
    first, second = picture(bill(1, "10.00")), picture(bill(2, "20.00"))
    rig.files.write("in/fax.tif", saved(first, "TIFF", save_all=True, append_images=[second]))

    run(rig)

    assert [(row.source, row.result["total"]) for row in rig.rows] == [
        ("fax.tif", "10.00"),
        ("fax.tif/page 2", "20.00"),
    ]
    shown = Image.open(
        io.BytesIO(document_content_of(rig.session, rig.batch, record_of(rig, "fax.tif/page 2")))
    )
    assert (shown.n_frames, shown.tobytes()) == (1, second.tobytes())


@pytest.mark.parametrize("format", ["PDF", "TIFF"])
def test_cutting_gives_the_same_bytes_each_time(format):
    pages = [Image.new("RGB", (40, 60), shade) for shade in ("red", "green", "blue")]
    content = saved(pages[0], format, save_all=True, append_images=pages[1:])

    one, rest = cut_pages(content, [(1, 1), (2, None)])

    assert [rest, one] == cut_pages(content, [(2, 3), (1, 1)])
