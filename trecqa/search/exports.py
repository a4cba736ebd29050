"""Results as a file for another program: a spreadsheet, a reference manager or a script."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, fields
from pathlib import Path
from typing import Any

from trecqa.errors import InputError
from trecqa.outputs import Guard, whole_file
from trecqa.records import to_json
from trecqa.search.results import ConcordanceLine, Count, Hit, Results, SentenceHit
from trecqa.sheets import write_csv
from trecqa.snapshot import Snapshot
from trecqa.store.paths import FILE_FIELDS
from trecqa.text.spacing import squeeze

AnyHits = Sequence[Hit | SentenceHit]

ABSTRACT = 10_000  # characters; of a longer document only the snippet is written
_RIS_LISTS = {"author": "AU", "keywords": "KW", "mesh": "KW"}
_RIS_VALUES = {"journal": "JO", "doi": "DO", "url": "UR", "volume": "VL", "issue": "IS", "publisher": "PB"}


def check_format(path: Path, of_hits: bool = True) -> str:
    known = [".csv", ".jsonl", ".ris"] if of_hits else [".csv", ".jsonl"]
    if (suffix := path.suffix.lower()) not in known:
        raise InputError(
            f"cannot write {path}: its suffix gives the format, and must be {' or '.join(known)}"
        )
    return suffix


def export(snapshot: Snapshot, results: Results[Any], path: Path) -> int:
    """Write the counts if there are any, else the concordance, else the hits. Gives how many were written."""
    rows = results.concordance if results.counts is None else results.counts
    suffix = check_format(path, of_hits=rows is None)
    Guard(snapshot.folder).check(path)
    if suffix == ".jsonl":
        lines = [f"{to_json(record)}\n" for record in (results.hits if rows is None else rows)]
    elif suffix == ".ris":
        # A reference is to a document, however many of its sentences match.
        hits = list({hit.docno: hit for hit in reversed(results.hits)}.values())[::-1]
        lines = [_reference(*pair) for pair in zip(hits, _abstracts(snapshot, hits), strict=True)]
    else:
        header, *cells = _hit_table(snapshot, results) if rows is None else _match_table(results, rows)
        write_csv(path, header, cells)
        return len(cells)
    with whole_file(path) as file:
        file.writelines(lines)
    return len(lines)


def _shown(hit: Hit | SentenceHit) -> str:
    return hit.snippet if isinstance(hit, Hit) else squeeze(hit.raw)


def _abstracts(snapshot: Snapshot, hits: AnyHits) -> Iterator[str]:
    for hit in hits:
        number = snapshot.number(hit.docno)  # it may have been removed since
        text = None if number is None else snapshot.documents([number])[0].text
        yield squeeze(text) if text is not None and len(text) <= ABSTRACT else _shown(hit)


def _match_table(results: Results[Any], rows: Sequence[Count | ConcordanceLine]) -> list[Sequence[Any]]:
    kind = ConcordanceLine if results.counts is None else Count
    return [[field.name for field in fields(kind)], *map(astuple, rows)]


def _hit_table(snapshot: Snapshot, results: Results[Any]) -> list[Sequence[Any]]:
    """The header, then the rows. A field that is named like another column is called `field:NAME`."""
    hits: AnyHits = results.hits
    columns: dict[str, Sequence[Any]] = {"rank": range(results.offset + 1, results.offset + len(hits) + 1)}
    columns |= {name: [getattr(hit, name) for hit in hits] for name in ("docno", "title", "date", "score")}
    if sentences := [hit for hit in hits if isinstance(hit, SentenceHit)]:
        columns["sentence"] = list(map(_shown, hits))
        columns["matches"] = ["; ".join(squeeze(s.raw[slice(*m)]) for m in s.matches) for s in sentences]
    else:
        columns |= {"snippet": list(map(_shown, hits)), "abstract": list(_abstracts(snapshot, hits))}
    columns["section"] = [" › ".join(hit.section) for hit in hits]
    for name in "source", "member", "page", "line", "start", "end":
        columns["path" if name == "source" else name] = [getattr(hit, name) for hit in hits]
    columns["copies"] = ["; ".join(copy.docno for copy in hit.copies) for hit in hits]
    for name in dict.fromkeys(name for hit in hits for name in hit.fields):
        columns[f"field:{name}" if name in columns else name] = [hit.fields.get(name) for hit in hits]
    return [list(columns), *zip(*columns.values(), strict=True)]


def _reference(hit: Hit | SentenceHit, abstract: str) -> str:
    places = [f"Found in: {each.source} {each.member}" for each in (hit, *hit.copies)]
    return reference(hit.docno, hit.title, hit.date, abstract, hit.fields, places)


def reference(
    docno: str, title: str, date: str | None, abstract: str, values: Mapping[str, str], notes: Sequence[str]
) -> str:
    """One record of RIS. A value stays on its tag's line, so that no text can pass for a tag."""
    day = (date or "")[:10]
    tags = [
        ("TY", "JOUR" if {"journal", "doi"} & values.keys() else "GEN"),
        ("ID", docno),
        ("TI", title),
        ("PY", day[:4]),
        ("DA", day.replace("-", "/")),
        ("AB", abstract),
    ]
    for name, value in values.items():
        if name in _RIS_LISTS:
            tags += [(_RIS_LISTS[name], each) for each in value.split("; ")]
        elif name not in FILE_FIELDS:
            tags.append((_RIS_VALUES[name], value) if name in _RIS_VALUES else ("N1", f"{name}: {value}"))
    tags += [("N1", note) for note in notes]
    lines = [f"{tag}  - {squeeze(value)}\r\n" for tag, value in tags if value.strip()]
    return "".join(lines) + "ER  - \r\n\r\n"
