"""What was added to a page after it was drawn: the entries of a form, and comments."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from pypdfium2 import PdfPage, raw

from trecqa.readers.pdf.lines import Line, PageText
from trecqa.readers.pdf.metadata import wide_string

_TICK = "☒"
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_SILENT = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)  # a popup repeats the text of its parent
_PASSWORD = 1 << 13  # a text field's flag
_BLANK = re.compile(r"[_.…]{3,}+$")


class Annotation(NamedTuple):
    kind: int
    text: str
    name: str  # of a field
    left: float
    bottom: float
    right: float
    top: float


def annotations(page: PdfPage) -> Iterator[Annotation]:
    """Those that have text to show."""
    for number in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        handle = raw.FPDFPage_GetAnnot(page.raw, number)
        kind = raw.FPDFAnnot_GetSubtype(handle)
        if kind not in _SILENT and not raw.FPDFAnnot_GetFlags(handle) & _UNSEEN:
            if kind == raw.FPDF_ANNOT_WIDGET:
                form = page.formenv.raw if page.formenv else None
                text = (
                    _entry(form, handle) if form else wide_string(raw.FPDFAnnot_GetStringValue, handle, b"V")
                )
                name = wide_string(raw.FPDFAnnot_GetFormFieldAlternateName, form, handle)
            else:
                text, name = wide_string(raw.FPDFAnnot_GetStringValue, handle, b"Contents"), ""
            box = raw.FS_RECTF()
            if text and raw.FPDFAnnot_GetRect(handle, box):
                (left, right), (bottom, top) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
                yield Annotation(kind, text, name, left, bottom, right, top)
        raw.FPDFPage_CloseAnnot(handle)


def _entry(form: Any, field: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, field)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return _TICK if raw.FPDFAnnot_IsChecked(form, field) else ""
    if kind == raw.FPDF_FORMFIELD_TEXTFIELD and raw.FPDFAnnot_GetFormFieldFlags(form, field) & _PASSWORD:
        return ""
    options = range(raw.FPDFAnnot_GetOptionCount(form, field))  # a list stores a code and shows a label
    chosen = [at for at in options if raw.FPDFAnnot_IsOptionSelected(form, field, at)]
    labels = ", ".join(wide_string(raw.FPDFAnnot_GetOptionLabel, form, field, at) for at in chosen)
    return labels or wide_string(raw.FPDFAnnot_GetFormFieldValue, form, field)


def filled_in(text: PageText, lines: list[Line], added: list[Annotation]) -> tuple[list[Line], list[str]]:
    """The lines with each entry after its label, and the texts that have no label."""
    entries = [each for each in added if each.kind in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)]
    notes = [each.text for each in added if each not in entries]
    parts = [_labels(text, line, entries) for line in lines]
    labels, filled = [label for each in parts for label in each], set()
    for entry in sorted(entries, key=lambda entry: (-entry.top // 4, entry.left)):
        if not (label := _label(labels, entry)):
            notes.append(f"{entry.name.rstrip(':')}: {entry.text}" if entry.name else entry.text)
            continue
        if entry.text == _TICK:
            label.text = f"{_TICK} {label.text}"
        elif id(label) in filled:
            label.text += f"; {entry.text}"
        else:
            label.text = f"{_BLANK.sub('', label.text).rstrip(': ')}: {entry.text}".lstrip(": ")
            filled.add(id(label))
        label.face, label.uniform, label.words, label.tabs = "plain", False, [], []
        label.cells = (label.text,)  # a row of its own, so that the entry does not run into the next label
    return labels, [note for note in notes if note != _TICK]


def _labels(text: PageText, line: Line, entries: list[Annotation]) -> list[Line]:
    """A line near an entry is cut after each blank and at each tab, since it may label several."""
    if not any(_is_level(line, entry) or _is_above(line, entry) for entry in entries):
        return [line]
    words = text.measured(line).text.split(" ")
    starts = [at for at in range(1, len(words)) if at in line.tabs or _BLANK.search(words[at - 1])]
    return text.cut(line, starts)


def _label(labels: list[Line], entry: Annotation) -> Line | None:
    level = [label for label in labels if _is_level(label, entry)]
    if entry.text == _TICK:
        return min(
            level, key=lambda each: max(each.left - entry.right, entry.left - each.right), default=None
        )
    before = [label for label in level if label.left < entry.left]
    if entry.kind == raw.FPDF_ANNOT_FREETEXT:  # which is as often a comment in the margin
        before = [label for label in before if label.text.endswith((":", "__", "..."))]
    elif not before:
        above = (label for label in labels if _is_above(label, entry))
        return min(above, key=lambda label: (label.baseline, label.left), default=None)
    return max(before, key=lambda label: (label.left, label.baseline), default=None)


def _is_level(line: Line, entry: Annotation) -> bool:
    return entry.bottom < line.baseline + line.size / 3 < entry.top


def _is_above(line: Line, entry: Annotation) -> bool:
    return (
        line.left < entry.right
        and entry.left < line.right
        and -1 < (line.baseline - entry.top) / line.size < 2
    )
