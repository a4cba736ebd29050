"""The smallest valid files of the binary formats."""

import io
import struct
import tarfile
import zipfile
from xml.sax.saxutils import escape

_FREE, _END, _SECTOR = 0xFFFFFFFF, 0xFFFFFFFE, 4096
_OFFICE = "http://schemas.openxmlformats.org"
_RELATION = f"{_OFFICE}/officeDocument/2006/relationships"


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members, mode="w"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def pdf(*pages, outline=()):
    """Each page is a list of (x, y, text) or (x, y, text, font), drawn in that order.

    A font is R, B or M for regular, bold or monospaced, and a size: `B 14`. `{` and `}` stand for the ligatures
    fi and ffi. The outline is a list of (title, page).
    """
    encoding = "/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[123/fi 125/ffi]>>"
    names = {"R": "Helvetica", "B": "Helvetica-Bold", "M": "Courier"}
    fonts = "".join(
        f"/{key}<</Type/Font/Subtype/Type1/BaseFont/{name}{encoding}>>" for key, name in names.items()
    )
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    first_mark = 4 + 2 * len(pages)
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{f'/Outlines<</First {first_mark} 0 R>>' if outline else ''}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 612 792]>>",
        f"<<{fonts}>>",
    ]
    for page in pages:
        content = "\n".join(
            f"BT /{font[0] if font else 'R 10'} Tf {x} {y} Td ({text}) Tj ET" for x, y, text, *font in page
        )
        objects += [
            f"<</Type/Page/Parent 2 0 R/Resources<</Font 3 0 R>>/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
        ]
    for number, (title, page) in enumerate(outline, 1):
        following = f"/Next {first_mark + number} 0 R" if number < len(outline) else ""
        objects.append(f"<</Title({title})/Dest[{4 + 2 * page} 0 R/Fit]{following}>>")
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {size}\n{table}{trailer}".encode("cp1252")


def column(lines, x=72):
    return [(x, 700 - 12 * number, line) for number, line in enumerate(lines)]


def docx(*paragraphs, **parts):
    """Each paragraph is (style, text), or XML. The other parts, such as `styles`, are XML too."""
    body = "".join(
        each
        if isinstance(each, str)
        else f'<p><pPr><pStyle w:val="{each[0]}"/></pPr><r><t>{escape(each[1])}</t></r></p>'
        for each in paragraphs
    )
    space = f"{_OFFICE}/wordprocessingml/2006/main"
    return zipped(
        {
            f"word/{name}.xml": f'<{name} xmlns="{space}" xmlns:w="{space}">{xml}</{name}>'
            for name, xml in {"document": f"<body>{body}</body>", **parts}.items()
        }
    )


def xlsx(*sheets):
    """Each sheet is a list of rows of strings and numbers."""

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    def relations(kind, targets):
        each = (
            f'<Relationship Id="r{n}" Type="{_RELATION}/{kind}" Target="{to}"/>'
            for n, to in enumerate(targets)
        )
        return f'<Relationships xmlns="{_OFFICE}/package/2006/relationships">{"".join(each)}</Relationships>'

    paths = [f"worksheets/sheet{number}.xml" for number in range(len(sheets))]
    names = "".join(f'<sheet name="S{n}" sheetId="{n + 1}" r:id="r{n}"/>' for n in range(len(sheets)))
    members = {
        "_rels/.rels": relations("officeDocument", ["xl/workbook.xml"]),
        "xl/workbook.xml": f'<workbook xmlns:r="{_RELATION}"><sheets>{names}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": relations("worksheet", paths),
    }
    for path, rows in zip(paths, sheets, strict=True):
        cells = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        members[f"xl/{path}"] = f"<worksheet><sheetData>{cells}</sheetData></worksheet>"
    return zipped(members)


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
