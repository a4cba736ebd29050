import struct

import pytest
from compressed_rtf import compress

from tests.readers.samples import compound_file
from trecqa.errors import InputError


def properties(numbers=(), **values):
    """Each name is `p`, the property's number and its type."""
    table = bytes(32) + b"".join(struct.pack("<HH4xq", 3, *each) for each in numbers)
    streams = {
        f"__substg1.0_{name[1:]}": value.encode("utf_16_le") if isinstance(value, str) else value
        for name, value in values.items()
    }
    return streams | {"__properties_version1.0": table}


def test_a_message_with_its_attachments(documents):
    earlier = properties([(0x3FFD, 1250)], p0037001E="Łódź".encode("cp1250"), p1000001E=b"Earlier words.")
    sent = 0x0039, (1709629200 + 11644473600) * 10**7
    own = properties(
        [sent],
        p0037001F="Café plan",
        p0C1A001F="Voss, Mara",
        p0C1F001F="/O=EXAMPLE/CN=MARA",
        p5D01001F="mara@example.org",
        p10130102=b"<p>See <b>it</b>.</p>",
    )
    inner = {
        "__recip_version1.0_#00000000": properties(p3001001F="Müller, Jo", p39FE001F="jo@example.org"),
        "__attach_version1.0_#00000000": properties(
            p3707001F="Pläne.txt", p37010102=b"The plan.".ljust(4096)
        ),
        "__attach_version1.0_#00000001": properties(p3001001F="Fwd", p3701000D=earlier),
    }
    body, plan, forwarded = documents("a.msg", compound_file(own | inner))
    assert (body.title, body.text, body.date) == ("Café plan", "See it.", "2024-03-05T09:00:00")
    assert body.fields == {
        "sender": "Voss, Mara <mara@example.org>",
        "recipient": "Müller, Jo <jo@example.org>",
    }
    assert (plan.member, plan.text.strip()) == ("Pläne.txt", "The plan.")
    assert (forwarded.title, forwarded.text) == ("Łódź", "Earlier words.")


def test_a_body_that_is_only_rich_text(documents):
    own = properties(p0037001F="Plan", p10090102=compress(rb"{\rtf1\ansi The dam opens.\par}", True))
    assert [each.text for each in documents("a.msg", compound_file(own))] == ["", "The dam opens."]


def test_another_programs_file(documents):
    with pytest.raises(InputError, match="not a message of Outlook's"):
        documents("a.msg", compound_file({"Workbook": b"x"}))
