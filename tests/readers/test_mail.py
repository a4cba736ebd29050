from email.message import EmailMessage

import pytest

from tests.readers.samples import column, pdf
from trecqa.errors import InputError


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
