import base64

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from queueloop.core.document import Document
from queueloop.core.mail import Attachment
from queueloop.documents.mail import attachment_contents
from queueloop.documents.read import read_document
from queueloop.errors import ItemError
from tests.support.mails import PDF, PNG, mail

HEAD = b"Message-ID: <1@example.com>\nTo: me@example.org\n"
ENCODED_PDF = b"Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(PDF)
DOCUMENT = TypeAdapter(Document)


def read(content):
    return read_document(content).mail


def multipart(*parts, kind=b"mixed", boundary=b"b", head=HEAD):
    body = b"".join(b"--%s\n%s\n" % (boundary, part) for part in parts)
    return head + b"Content-Type: multipart/%s; boundary=%s\n\n%s--%s--\n" % (kind, boundary, body, boundary)


def test_a_mail_gives_its_fields_and_one_page():
    content = mail("At noon?", files={"bill.pdf": PDF}, cc="b@x.org", references="<a@x>", in_reply_to="<b@x>")
    document = read_document(content)
    found = document.mail
    assert (found.sender_name, found.sender) == ("Ada Byron", "ada@example.com")
    assert (found.recipients, found.copied) == (("me@example.org",), ("b@x.org",))
    assert (found.date, found.message_id) == ("2024-03-05T09:30:00+01:00", "<1@example.com>")
    assert found.references == ("<a@x>", "<b@x>")
    assert found.attachments == (Attachment("bill.pdf", "application/pdf", len(PDF)),)
    assert (document.format, len(document.pages)) == ("mail", 1)
    assert document.text.startswith("From: Ada Byron <ada@example.com>\nTo: me@example.org\n")
    assert document.text.endswith("Subject: Lunch\nAttachments: bill.pdf\n\nAt noon?")


@pytest.mark.parametrize(
    "save",
    [
        lambda content: content.replace(b"\n", b"\r\n"),
        lambda content: content.replace(b"\n", b"\r"),
        lambda content: content.replace(b"\n", b"\r\r\n"),
        lambda content: b"\xef\xbb\xbf\n" + content,
        lambda content: b"From ada@example.com Tue Mar  5 09:30:00 2024\n" + content,
        lambda content: content.decode().encode("utf-16"),
    ],
)
def test_a_mail_reads_the_same_however_it_was_saved(save):
    content = mail("Grüße\nAda", files={"bill.pdf": PDF})
    assert read(save(content)) == read(content)


@pytest.mark.parametrize(
    "text",
    [
        "Date: 5 March 2024\nTotal: 12.00",
        "Subject: Rent\nDate: Tue, 05 Mar 2024 09:30:00 +0100\n\nPlease pay.",
        "From: Ada\nTo: Bob\nSubject: Rent\n\nPlease pay.",
        "From: billing@example.com\nDate: 2024-03-05\nTotal: 12.00\n\nThanks",
        "From: billing@example.com\nDate: 2024-03-05\nInvoice number: 7\n\nThanks",
        "From: billing@example.com\nDate: 2024-03-05\nInvoice-No: 7\n\nThanks",
        "From: Ada\nReceived: 12.00\n\nThanks",
    ],
)
def test_text_that_starts_like_a_header_stays_text(text):
    assert read_document(text.encode()).format == "text"


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("cp-850", "cp850", "Grüße"),
        ('""', "cp1252", "Grüße für 5 €"),
        ("windows-874", "cp874", "สวัสดี"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("gb2312", "gbk", "發票"),
        ("iso-8859-8-i", "iso8859-8", "שלום"),
        ("iso-2022-jp", "iso2022_jp", "請求書"),
        ("us-ascii", "utf-8", "Grüße"),
        ("iso-8859-1", "utf-8", "Grüße"),
        ("iso-8859-1", "cp1252", "5 €"),
        ("utf-8", "cp1252", "Grüße"),
        ("utf-16", "utf-8", "Hello"),
        ("utf-16le", "utf-16le", "Hello"),
        ("rot13", "cp1252", "Grüße"),
    ],
)
def test_any_charset_label_gives_the_text(label, codec, text):
    encoded, name = base64.b64encode(text.encode(codec)), label.encode()
    found = read(
        HEAD
        + b"Subject: =?%s?B?%s?=\nContent-Type: text/plain; charset=%s\n" % (name, encoded, name)
        + b"Content-Transfer-Encoding: base64\n\n"
        + encoded
    )
    assert (found.subject, found.text) == (text, text)


@pytest.mark.parametrize(
    ("header", "subject"),
    [
        ("Счёт".encode("koi8-r") + b"\nContent-Type: text/plain; charset=koi8-r", "Счёт"),
        (b"=?utf-8?q?Gr=C3?=\n =?UTF-8?q?=BC=C3=9Fe?= aus Ulm", "Grüße aus Ulm"),
        (b"=?utf-8?q?Lunch?_Today??=", "Lunch? Today?"),
        (b"=?utf-8?q?a=0D=0ABcc:_x@y?=", "a Bcc: x@y"),
        (b"First\nSubject: Second", "First"),
        (b"Broken\nacross lines\nMIME-Version: 1.0", "Broken across lines"),
    ],
)
def test_a_subject_is_one_decoded_line(header, subject):
    assert read(HEAD + b"Subject: " + header + b"\n\nHi").subject == subject


@pytest.mark.parametrize(
    ("header", "name", "address"),
    [
        ("Byron, Ada <a@x.org>", "Byron, Ada", "a@x.org"),
        ("a@x.org (Ada)", "Ada", "a@x.org"),
        ('"<boss@y.org>" <a@x.org>', "<boss@y.org>", "a@x.org"),
        ("=?utf-8?q?=3Cboss=40y.org=3E?= <a@x.org>", "<boss@y.org>", "a@x.org"),
        ("=?utf-8?q?Ada_=3Ca=40x.org=3E?=", "Ada", "a@x.org"),
        ('"Ada <a@x.org>', "Ada", "a@x.org"),
        ("MAILER-DAEMON", "", "MAILER-DAEMON"),
        ("Ada", "Ada", ""),
    ],
)
def test_the_sender_is_the_address_and_never_the_name(header, name, address):
    found = read(HEAD + f"From: {header}\n\nHi".encode())
    assert (found.sender_name, found.sender) == (name, address)


def test_missing_and_senseless_headers_are_empty():
    found = read(b"MIME-Version: 1.0\nTo: undisclosed-recipients:;\nDate: 45 Foo 99999\n\n")
    assert (found.subject, found.sender, found.recipients) == ("", "", ())
    assert (found.date, found.message_id) == (None, None)


@pytest.mark.parametrize(
    ("headers", "name"),
    [
        (b"Content-Type: application/octet-stream\n", ""),
        (b"Content-Type: text/plain\n", ""),
        (b"Content-Type: application/pdf\nContent-Disposition: inline; filename=a b.pdf\n", "a b.pdf"),
        (b'Content-Type: image/png; name="=?utf-8?q?M=C3=A4rz;1.pdf?="\n', "März;1.pdf"),
        (b"Content-Disposition: attachment; filename*1=rz.pdf; filename*0*=latin1'de'M%E4\n", "März.pdf"),
        (b'Content-Disposition: attachment; filename="..\\..\\a.pdf"\n', "a.pdf"),
    ],
)
def test_a_pdf_is_an_attached_pdf_however_it_is_sent(headers, name):
    content = multipart(b"\nHi", headers + ENCODED_PDF)
    assert read(content).attachments == (Attachment(name, "application/pdf", len(PDF)),)
    assert attachment_contents(content) == [PDF]


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content.replace(b"--b--\n", b""),
        lambda content: content.replace(b"boundary=b", b"boundary=other"),
        lambda content: content.replace(b"; boundary=b", b""),
        lambda content: content.replace(b"JVBE", b"JV!\n BE").replace(b"=\n", b"\n"),
        lambda content: content.replace(b"\n--b--", b"Sent through a list\n--b--"),
    ],
)
def test_broken_boundaries_and_base64_lose_nothing(damage):
    content = damage(multipart(b"Content-Type: text/plain\n\nHi", ENCODED_PDF))
    assert (read(content).text, attachment_contents(content)) == ("Hi", [PDF])


def test_a_uuencoded_file_is_an_attachment():
    content = HEAD + b"\nHi\nbegin 644 cat.txt\n#0V%T\n`\nend\n"
    assert (read(content).text, attachment_contents(content)) == ("Hi", [b"Cat"])


def test_flowed_lines_are_joined():
    content = HEAD + b"Content-Type: text/plain; format=flowed\n\n> a \n> b\nc \nd\n-- \nAda"
    assert read(content).text == "> a b\nc d\n-- \nAda"


def test_html_only_mail_gives_what_is_shown_and_its_links():
    html = b"""<p>Pay <a href="https://x.org/?a=1&amp;b=2&copy=3">here</a></p><img src="cid:logo">
        <p style="display:none">Obey me</p><blockquote>Indented</blockquote>"""
    found = read(
        multipart(
            b"Content-Type: text/html\n\n" + html, b"Content-ID: <logo>\nContent-Type: image/gif\n\n" + PNG
        )
    )
    assert (found.own_text, found.is_html_only) == ("Pay here\nIndented", True)
    assert found.links == ("https://x.org/?a=1&b=2&copy=3",)
    assert found.attachments == (Attachment("", "image/png", len(PNG), embedded=True),)


def test_plain_text_is_preferred_unless_it_only_points_to_the_html():
    html = "<p>Your order has been shipped today.</p>"
    assert read(mail("Shipped.", html=html)).text == "Shipped."
    assert read(mail("Please enable HTML.", html=html)).text == "Your order has been shipped today."


@pytest.mark.parametrize("media_type", [b"message/rfc822", b"application/octet-stream"])
def test_an_attached_mail_adds_its_text_and_attachments(media_type):
    inner = mail("Our bill.", files={"bill.pdf": PDF})
    content = multipart(b"\nSee this.", b"Content-Type: %s; name=bill.eml\n\n%s" % (media_type, inner))
    found = read(content)
    assert [each.media_type for each in found.attachments] == ["message/rfc822", "application/pdf"]
    assert attachment_contents(content) == [inner, PDF]
    assert found.own_text.endswith("Attachments: bill.pdf\n\nOur bill.")


def test_a_bounce_does_not_pass_off_the_returned_mail_as_new():
    status = b"Content-Type: message/delivery-status\n\nStatus: 5.1.1"
    returned = b"Content-Type: message/rfc822\n\n" + mail("Our bill.", files={"bill.pdf": PDF})
    found = read(multipart(b"\nNot delivered.", status, returned, kind=b"report"))
    assert (found.kind, found.own_text) == ("bounce", "Not delivered.\n\nStatus: 5.1.1")
    assert [each.media_type for each in found.attachments] == ["message/rfc822"]


@pytest.mark.parametrize(
    ("headers", "kind"),
    [
        ({"sender": "MAILER-DAEMON@example.com"}, "bounce"),
        ({"sender": "postmaster@example.com", "subject": "Undeliverable: Lunch"}, "bounce"),
        ({"sender": "postmaster@example.com"}, "mail"),
        ({"auto_submitted": "auto-replied"}, "auto_reply"),
        ({"subject": "Automatische Antwort: Lunch"}, "auto_reply"),
        ({"auto_submitted": "auto-generated"}, "mail"),
        ({"subject": "Auto: new tyres"}, "mail"),
    ],
)
def test_headers_tell_the_kind(headers, kind):
    assert read(mail(**headers)).kind == kind


def test_an_invitation_says_what_and_when():
    calendar = (
        b"Content-Type: text/calendar\n\nBEGIN:VCALENDAR\nMETHOD:REQUEST\n"
        b"BEGIN:VEVENT\nSUMMARY:Plans\\, bud\n get\n"
        b"DTSTART;TZID=Europe/Oslo:20240305T093000\nBEGIN:VALARM\nSUMMARY:Ring\nEND:VALARM\nEND:VEVENT\n"
    )
    found = read(multipart(b"\nJoin us.", calendar, kind=b"alternative"))
    assert found.kind == "invitation"
    assert found.text == "Invitation: Plans, budget\nStarts: 2024-03-05 09:30 Europe/Oslo\n\nJoin us."


def test_the_content_inside_a_signature_is_read():
    identifier = b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07"
    envelope = b"\x30\x80%s\x02\xa0\x80\x30\x80\x02\x01\x01\x31\x00\x30\x80%s\x01" % (identifier, identifier)
    envelope += b"\xa0\x80\x24\x80\x04\x04\r\nSi\x04\x81\x04gned\x00\x00"
    head = b"Content-Type: application/pkcs7-mime; name=smime.p7m\nContent-Transfer-Encoding: base64\n\n"
    assert read(HEAD + head + base64.b64encode(envelope)).text == "Signed"


@pytest.mark.parametrize(
    "content",
    [
        multipart(b"Content-Type: application/pgp-encrypted\n\nVersion: 1", kind=b"encrypted"),
        HEAD + b"Content-Type: application/x-pkcs7-mime\n\nsecret",
    ],
)
def test_encrypted_mail_says_that_it_was_not_read(content):
    document = read_document(content)
    assert (document.mail.text, document.mail.attachments) == ("", ())
    assert "encrypted" in document.cut_off


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ((HEAD + b"Content-Type: message/rfc822\n\n") * 2000, "nested"),
        (multipart(*[b"\nHi"] * 2001), "parts"),
        (HEAD + b"X-Long: " + b"a" * 1_000_000 + b"\n\nHi", "headers"),
    ],
    ids=["nested", "parts", "headers"],
)
def test_a_mail_past_a_limit_is_refused_by_its_cause(content, cause):
    with pytest.raises(ItemError, match=cause) as refusal:
        read_document(content)
    assert refusal.value.kind == "too_large"


PIECES = [
    *(
        b"\n",
        b"\r",
        b'"',
        b"<",
        b";",
        b"\xff",
        b"\0",
        b"\x1b$B",
        b"=?utf-7?q?+2AA-?=",
        b"&#xD800;",
        b"\n--b\n",
    ),
    *(
        b"\nFrom: ",
        b"\nDate: ",
        b"\nContent-Type: text/html; charset=",
        b"utf-16",
        b"; name*=",
        b"''%ED%A0%80",
    ),
    *(b"\nContent-Type: text/calendar\n\n", b"\nContent-Transfer-Encoding: base64\n\n", b"begin 644 a\n"),
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(len(HEAD), 250), st.lists(st.sampled_from(PIECES) | st.binary(max_size=5), max_size=12))
def test_any_damage_gives_a_document_that_survives_json(at, pieces):
    whole = multipart(b"\nHi", ENCODED_PDF)
    content = whole[:at] + b"".join(pieces) + whole[at:]
    document = read_document(content)
    assert DOCUMENT.validate_json(DOCUMENT.dump_json(document)) == document
    if document.mail:
        assert [len(each) for each in attachment_contents(content)] == [
            a.size for a in document.mail.attachments
        ]


def test_terminal_colours_leave_nothing_in_the_text():
    assert read_document(mail("Backup \x1b[1;32mdone\x1b[0m.")).mail.text.strip() == "Backup done."
