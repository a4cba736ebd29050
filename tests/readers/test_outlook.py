import struct

import pytest
from compressed_rtf import compress

from trecqa.errors import InputError

_FREE, _END, _SECTOR = 0xFFFFFFFF, 0xFFFFFFFE, 4096


def compound_file(tree):
    """MS-CFB, version 4. A dict is a folder. Each stream is padded to one sector, so that none is a mini stream."""
    entries, streams = [], []

    def add(name, value, kind):
        entries.append(
            entry := {"name": name, "kind": kind, "next": _FREE, "child": _FREE, "at": _END, "size": 0}
        )
        if isinstance(value, bytes):
            streams.append(value.ljust(_SECTOR, b"\0"))
            entry |= {"at": 2 + len(streams), "size": _SECTOR}
        for inner, content in value.items() if isinstance(value, dict) else ():
            place = len(entries)
            add(inner, content, 1 if isinstance(content, dict) else 2)
            entries[place]["next"], entry["child"] = entry["child"], place

    add("Root Entry", tree, 5)
    directory = b"".join(
        struct.pack(
            "<64sHBBIII36xIQ",
            *(e["name"].encode("utf_16_le"), 2 * len(e["name"]) + 2, e["kind"], 1),
            *(_FREE, e["next"], e["child"], e["at"], e["size"]),
        )
        for e in entries
    )
    table = struct.pack(f"<{3 + len(streams)}I", 0xFFFFFFFD, 2, _END, *[_END] * len(streams))
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H6x10I", 0x3E, 4, 0xFFFE, 12, 6, 2, 1, 1, 0, _SECTOR, _END, 0, _END, 0, 0
    )
    head = header.ljust(512, b"\xff").ljust(_SECTOR, b"\0")
    return b"".join([head, table.ljust(_SECTOR, b"\xff"), directory.ljust(2 * _SECTOR, b"\0"), *streams])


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
            p3707001F="Pläne.txt", p37010102=b"The plan.".ljust(_SECTOR)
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
