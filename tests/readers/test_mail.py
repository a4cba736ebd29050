import re
from email.message import EmailMessage

import pytest

from tests.readers.samples import column, pdf
from trecqa.errors import InputError
from trecqa.readers.formats import read


def message(subject, text, **attachments):
    mail = EmailMessage()
    mail["Subject"], mail["Message-ID"] = subject, f"<{len(text)}@example.org>"
    mail["Date"] = "Tue, 5 Mar 2024 10:00:00 +0100"
    mail.set_content(text)
    mail.add_alternative(f"<p>{text}</p>", subtype="html")
    for name, content in attachments.items():
        mail.add_attachment(content, "application", "octet-stream", filename=name.replace("_", "."))
    return mail


def test_a_message_and_its_attachments(documents):
    mail = message(
        "Café plan", "See £5.", plan_pdf=pdf(column(["The plan."])), scan_pdf=pdf([]), logo_png=b"x"
    )
    mail.add_attachment(message("Earlier", "> Quoted\n> words."))
    body, plan, forwarded = documents("a.eml", mail.as_bytes())
    assert (body.title, body.text, body.date) == ("Café plan", "See £5.", "2024-03-05T09:00:00")
    assert body.fields["unread"] == "scan.pdf: it has no text; scanned pages need OCR first"
    assert (plan.member, plan.text, plan.date) == ("plan.pdf", "The plan.", body.date)
    assert (forwarded.title, forwarded.text) == ("Earlier", "Quoted\nwords.")


def test_an_invitation_is_read(documents):
    mail = message("Invitation", "Please come.")
    mail.add_alternative(
        "BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Dam rev\n iew\nDTSTART;TZID=Europe/Vienna:20240312T100000\n"
        'DTEND:soon\nLOCATION:Room 4\\, Graz\nORGANIZER;CN="Ruiz, Ana":MAILTO:ana@example.org\n'
        "DESCRIPTION:Bring the plans.\nBEGIN:VALARM\nDESCRIPTION:Reminder\nEND:VALARM\nEND:VEVENT\n"
        "BEGIN:VEVENT\nSUMMARY:Survey\nSTATUS:CANCELLED\nDTSTART;VALUE=DATE:20240401\nDTEND;VALUE=DATE:20240403 \n"
        "END:VEVENT\nEND:VCALENDAR\n",
        subtype="calendar",
    )
    body, review, survey = documents("a.eml", mail.as_bytes())
    assert body.text == "Please come."
    assert (review.member, review.title, review.date) == (
        "invitation.ics",
        "Dam review",
        "2024-03-12T09:00:00",
    )
    assert review.text.split("\n\n") == [
        "Starts: 2024-03-12 10:00 CET",
        "Location: Room 4, Graz",
        "Organizer: Ruiz, Ana <ana@example.org>",
        "Bring the plans.",
    ]
    assert survey.text == "Status: cancelled\n\nStarts: 2024-04-01\n\nEnds: 2024-04-02"


def calendar(lines):
    return (
        b"BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nSUMMARY:Review\r\n%s\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n" % lines
    )


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (b"LOCATION:Caf\xc3\r\n \xa9 Z\xc3\xbcrich", "Location: Café Zürich"),
        (b"ATTENDEE;CN=Ruiz, Ana:mailto:ana@example.org", "Attendees: Ruiz, Ana <ana@example.org>"),
        (b"STATUS:Cancelled", "Status: cancelled"),
        (b"DTSTART:20240312T100000\r\nDURATION:PT90M", "Starts: 2024-03-12 10:00\n\nEnds: 2024-03-12 11:30"),
        (b"DTSTART;VALUE=DATE:20240312\r\nDTEND;VALUE=DATE:00010101", "Starts: 2024-03-12"),
        (b'DESCRIPTION:<a href="https://example.org">Costs &amp\\; plans</a>', "Costs & plans"),
        (b"DESCRIPTION:Join <https://example.org> if a<b", "Join <https://example.org> if a<b"),
    ],
)
def test_an_event_as_programs_write_it(documents, lines, text):
    assert [each.text for each in documents("a.ics", calendar(lines))] == [text]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (calendar(b"LOCATION:Graz") + calendar(b"LOCATION:Linz")[:-20], "cut short"),
        (calendar(b"DTSTART;TZID=Pacific:20240312T100000"), "time zone that it does not define"),
    ],
)
def test_a_calendar_that_cannot_be_read_whole_is_explained(documents, data, reason):
    with pytest.raises(InputError, match=reason):
        documents("a.ics", data)


def test_a_line_of_an_event_that_is_passed_over_is_reported(saved):
    skipped = []
    [event] = read(saved("a.ics", calendar(b"DESCRIPTION:Bring\r\nthe plans")), skip=skipped.append)
    assert event.text == "Bring"
    assert list(map(str, skipped)) == ["the event 'Review' has a line that is not `NAME:value`"]


def test_each_calendar_has_its_own_time_zones(documents):
    text = (
        "BEGIN:VCALENDAR\nBEGIN:VTIMEZONE\nTZID:Ours\nBEGIN:STANDARD\nDTSTART:19700101T000000\n"
        "TZOFFSETFROM:{0}\nTZOFFSETTO:{0}\nEND:STANDARD\nEND:VTIMEZONE\n"
        "BEGIN:VEVENT\nDTSTART;TZID=Ours:20240312T100000\nEND:VEVENT\nEND:VCALENDAR\n"
    )
    dates = [documents("a.ics", text.format(offset))[0].date for offset in ("+0100", "-0500")]
    assert dates == ["2024-03-12T09:00:00", "2024-03-12T15:00:00"]


def test_a_part_that_is_nested_too_deep_spoils_nothing_else(saved):
    mail, skipped = message("Deep", "Plain words."), []
    mail.add_alternative("<span>" * 30_000, subtype="html")
    assert [each.text for each in read(saved("a.eml", mail.as_bytes()), skip=skipped.append)] == [
        "Plain words."
    ]
    assert list(map(str, skipped)) == ["its HTML is nested over 20,000 elements deep"]


def test_mbox(documents):
    mails = message("One", "First.\n>From here on.", n_txt=b"A"), message("Two", "Second.", n_txt=b"B")
    found = documents(
        "Inbox", b"\n".join(b"From a@example.org Tue Mar  5 10:00:00 2024\n" + bytes(m) for m in mails)
    )
    assert [(each.id, each.member, each.text) for each in found] == [
        ("21@example.org", "", "First.\nFrom here on."),
        ("", "21@example.org/n.txt", "A"),
        ("7@example.org", "", "Second."),
        ("", "7@example.org/n.txt", "B"),
    ]


def test_html_only_with_raw_headers_and_an_unknown_charset(documents):
    (mail,) = documents(
        "a.eml", "Subject: Café\nDate: soon\nContent-Type: text/html; charset=x\n\n<p>Né<script>x"
    )
    assert (mail.title, mail.text, mail.date) == ("Café", "Né", None)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_only_a_true_separator_begins_a_message(documents, line_end):
    text = "From ana at example.org  Tue Mar  5 10:00:00 2024\nSubject: Hours\n\nFrom 9 to 10:30.\n\n" * 2
    found = documents("a.mbox", text.replace("\n", line_end))
    assert [(each.line, each.text) for each in found] == [(1, "From 9 to 10:30."), (6, "From 9 to 10:30.")]


@pytest.mark.parametrize(
    ("name", "message"), [("a.eml", "not mail"), ("a.mbox", "line 1: wanted the `From `")]
)
def test_what_is_not_mail(documents, name, message):
    with pytest.raises(InputError, match=message):
        documents(name, "Only some words.\n")


def test_html_mail_has_blocks(outline):
    mail = "Subject: Dam\nContent-Type: text/html\n\n<h2>Gates</h2><ul><li>North</ul>"
    assert outline("a.eml", mail) == ["heading 2: Gates", "item: - North"]


def test_who_sent_it_to_whom(documents):
    mail = message("Plan", "See it.", plan_txt=b"The plan.")
    mail["From"], mail["To"] = (
        '"Voss, Mara" <mara@example.org>',
        '"Müller, Jo" <jo@example.org>, al@example.org',
    )
    mail["Cc"] = "Tom <tom@example.org>"
    people = {
        "sender": "Voss, Mara <mara@example.org>",
        "recipient": "Müller, Jo <jo@example.org>; al@example.org; Tom <tom@example.org>",
    }
    assert [each.fields for each in documents("a.eml", mail.as_bytes())] == [people, people]


@pytest.mark.parametrize(
    "subject",
    [
        b"Notes from\r\n =?utf-8?q?Z=C3=BCrich?=",
        b"=?utf-8?q?Notes_from_Z=C3?=\n\t=?utf-8?b?vHJpY2g?=",
        b"=?iso-8859-1*de?Q?Notes?= from\n Z\xc3\xbcrich",
        b"Notes from Z\xfcrich",
    ],
)
def test_subjects(documents, subject):
    assert documents("a.eml", b"Subject: " + subject + b"\n\nHello")[0].title == "Notes from Zürich"


def test_declared_character_sets(documents):
    mail = message("Trip", "See it.")
    mail.add_attachment("Łódź", charset="iso-8859-2", filename="town.txt")
    assert documents("a.eml", mail.as_bytes())[1].text == "Łódź\n"
    raw = "Subject: Łódź\nContent-Type: text/plain; charset=latin2\n\nŁódź".encode("iso-8859-2")
    assert [(each.title, each.text) for each in documents("a.eml", raw)] == [("Łódź", "Łódź")]


@pytest.mark.parametrize(
    ("plain", "html", "text"),
    [
        ("Use a program that shows HTML.", "The dam at Graz opens to all on Monday.", None),
        ("The dam opens.", "The dam opens. Bring boots.", None),
        (
            "The dam *opens* <https://example.org/a>.",
            "The dam <b>opens</b>.",
            "The dam *opens* <https://example.org/a>.",
        ),
        ("The dam opens on Monday.", "Unsubscribe", "The dam opens on Monday.\n\nUnsubscribe"),
    ],
)
def test_no_words_of_the_html_are_lost(documents, plain, html, text):
    mail = EmailMessage()
    mail.set_content(plain)
    mail.add_alternative(f"<p>{html}</p>", subtype="html")
    assert documents("a.eml", mail.as_bytes())[0].text == (text or html)


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ("Content-Type: text/plain; format=flowed; delsp=yes", "The dam op \nens."),
        ("Content-Type: multipart/mixed; boundary=absent", "The dam opens."),
        ("Content-Transfer-Encoding: quoted-printable", "The d= \nam op=\rens=2E"),
        ("Content-Transfer-Encoding: base64", "VGhlIGRhbSBvcGVucy4gI"),
    ],
)
def test_odd_bodies(documents, headers, body):
    assert documents("a.eml", f"{headers}\n\n{body}")[0].text == "The dam opens."


def test_what_cannot_be_read_is_named(saved):
    broken, sealed = message("One", "First.", plan_docx=b"PK\x03\x04 cut"), message("Two", "Second.")
    sealed.add_attachment(b"x", "application", "pkcs7-mime", filename="smime.p7m")
    cut = bytes(message("Three", "Third.", long_txt=b"Words. " * 40))[:-99]
    box = b"".join(b"From - Tue Mar  5 10:00:00 2024\n" + bytes(each) for each in (broken, sealed, cut))
    unread = []
    assert [each.title for each in read(saved("a.mbox", box), skip=unread.append)] == [
        "One",
        "Two",
        "Three",
        "",
    ]
    assert re.fullmatch(
        r"line 1: plan.docx: it is damaged.*\nline \d+: smime.p7m: it is encrypted.*\n"
        r"line \d+: long.txt: the message ends within it",
        "\n".join(map(str, unread)),
    )


def test_deleted_messages_are_left_out(documents):
    marks = "X-Mozilla-Status: 0001", "X-Mozilla-Status: 0009", "X-Mozilla-Status2: 00200000", "X-Status: AD"
    box = "".join(
        f"From \n{mark}\nSubject: {mark}\n\nHello\n\n" for mark in [*marks, "X-Mozilla-Status2: 10800000"]
    )
    assert [each.title for each in documents("Inbox", box)] == [marks[0], "X-Mozilla-Status2: 10800000"]


def test_mail_folders(build):
    def mail(word, first="From: ana@example.org\nDate: Tue, 5 Mar 2024 10:00:00 +0100"):
        return f"{first}\nSubject: {word}\nContent-Transfer-Encoding: quoted-printable\n\nZ=C3=BCrich\n"

    collection = build(
        {
            "Maildir/cur/1709632800.M1P2.host,S=90:2,S": mail("read"),
            "Maildir/cur/1709632801.M1P2.host:2,ST": mail("deleted"),
            "Maildir/new/1709632802.M1P2.mail.example.org": mail("new"),
            "Maildir/tmp/1709632803.M1P2.host": mail("arriving"),
            "Maildir/.Sent/cur/1709632804.M1P2.host:2,S": mail("sent"),
            "Maildir/dovecot-uidlist": "3 V1 N5 Zürich",
            "mh/.mh_sequences": "unseen: 1",
            "mh/1": mail("filed", "Date: Tue, 5 Mar 2024 10:00:00 +0100\nFrom: ana@example.org"),
            "mh/,2": mail("removed"),
            "apple/1.emlx": f"{len(mail('apple'))}   \n{mail('apple')}<?xml version='1.0'?><plist/>",
        }
    )
    assert {hit.title for hit in collection.search('"Zürich"').hits} == {
        "read",
        "new",
        "sent",
        "filed",
        "apple",
    }


def test_a_saved_web_page(documents):
    saved = EmailMessage()
    saved["Subject"], saved["Date"] = "Saved", "Tue, 5 Mar 2024 10:00:00 +0100"
    page = "<title>Łódź</title><nav><a href=/>Home</a></nav><article><p>The dam opens.</article>"
    saved.add_related(
        page, "html", "iso-8859-2", "quoted-printable", headers=["Content-Location: https://example.org/a"]
    )
    saved.add_related("p { color: red }", "css")
    saved.add_related("<p>In a frame.", "html")
    page, frame = documents("a.mhtml", saved.as_bytes())
    assert (page.title, page.text, page.date, page.member) == (
        "Łódź",
        "The dam opens.",
        "2024-03-05T09:00:00",
        "",
    )
    assert (page.fields["link"], frame.text, frame.member) == (
        "https://example.org/a",
        "In a frame.",
        "frame-1.html",
    )
