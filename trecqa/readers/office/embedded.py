"""Other programs' files within an office file, which shows each in place or as an icon."""

import posixpath
import re
from collections.abc import Iterator

from trecqa.readers.archives import compound_file
from trecqa.readers.document import Document
from trecqa.readers.formats import read_attached
from trecqa.readers.office.package import Package
from trecqa.readers.source import OLE, Source

# Objects that show words, by how the names of their classes begin.
_NEVER_READ = {
    "Equation": "an equation of Equation Editor or MathType",
    "MSGraph.Chart": "a chart of Microsoft Graph",
    "Visio.Drawing": "a Visio drawing",
}
_CLASSES = _NEVER_READ | {
    "Excel.Sheet": "an Excel sheet",
    "Excel.Chart": "an Excel chart",
    "AcroExch.Document": "a PDF",
    "Word.Document": "a Word file",
    "PowerPoint.Show": "slides",
}
_BY_STREAM = {"Workbook": ".xls", "WordDocument": ".doc", "PowerPoint Document": ".ppt"}
# A file's name, its path, eight bytes and a temporary path; then its size and itself.
_PACKAGED = re.compile(rb"(?s).{6}([^\0]*+)\0[^\0]*+\0.{8}[^\0]*+\0(.{4})(.*)")


def report_objects(source: Source, data: bytes, classes: dict[str, str] = _CLASSES) -> None:
    """Those that are not taken out of this file. The name of a class is in ASCII or UTF-16."""
    data = data.replace(b"\0", b"")
    found = [kind for name, kind in classes.items() if re.search(rf"{name}\.(?:\d|DSMT|DC)".encode(), data)]
    if found:
        source.unread(f"it embeds what cannot be read: {', '.join(found)}")


def read_embedded(package: Package) -> Iterator[Document]:
    """Each is a document of its own. The workbook behind a chart is left out, since the chart is read."""
    source = package.source
    links = (link for name in package.matching(r"\w+/charts/_rels/.*") for link in package.tree(name))
    charted = {posixpath.basename(link.get("Target", "")).lower() for link in links}
    paths = package.matching(r"word/afchunk.*|\w+/embeddings/.+")
    for path in paths:
        if (name := posixpath.basename(path)) not in charted:
            data = package.read(path)
            if name.endswith(".bin") and data.startswith(OLE):
                name, data = _unwrapped(source, name.removesuffix(".bin"), data)
            yield from read_attached(source, "document", name, data)
    shown = package.matching(r"(?:word|ppt/slides)/\w+\.xml") if paths else ()
    report_objects(source, b"".join(map(package.read, shown)), _NEVER_READ)


def _unwrapped(source: Source, stem: str, data: bytes) -> tuple[str, bytes]:
    """The name and the bytes of the file in an OLE object. A picture has none."""
    try:
        with compound_file(source, data) as file:
            streams = {path[0]: file.openstream(path).read() for path in file.listdir() if len(path) == 1}
    except (OSError, ValueError):
        source.unread(f"{stem}: it is damaged")
        return stem, b""
    if packaged := _PACKAGED.match(streams.get("\1Ole10Native", b"")):
        name = re.split(r"[\\/]", packaged[1].decode("cp1252", "replace"))[-1]
        return f"{stem}/{name}", packaged[3][: int.from_bytes(packaged[2], "little")]
    if streams.get("CONTENTS", b"").startswith(b"%PDF"):
        return f"{stem}.pdf", streams["CONTENTS"]
    if zipped := streams.get("Package") or streams.get("package_stream"):
        return stem + (".xlsx" if re.search(rb"xl/workbook|\.spreadsheet", zipped) else ".docx"), zipped
    suffix = next((suffix for name, suffix in _BY_STREAM.items() if name in streams), None)
    is_graph = b"MSGraph" in streams.get("\1CompObj", b"")
    return (stem + suffix, data) if suffix and not is_graph else (stem, b"")
