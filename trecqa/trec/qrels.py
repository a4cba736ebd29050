"""Relevance judgements: for each topic, the grade of each judged document. Above zero is relevant."""

import os
from collections.abc import Mapping
from typing import Any

from trecqa.arguments import PathLike, as_path, convert
from trecqa.errors import InputError
from trecqa.files import read_text
from trecqa.outputs import whole_file
from trecqa.trec.tables import bad_line, first_cell, parse_table
from trecqa.trec.topics import plain_number

Qrels = dict[str, dict[str, int]]
AnyQrels = Mapping[Any, Mapping[Any, int]] | PathLike

LAYOUTS = [("topic", "", "docno", "grade"), ("topic", "docno", "grade"), ("topic", "docno")]
MAX_GRADE = 1000  # trec_eval keeps a counter for every grade up to the highest
_GRADES = frozenset(range(-MAX_GRADE, MAX_GRADE + 1))


def as_qrels(qrels: AnyQrels, name: str = "qrels") -> Qrels:
    """Those of a file or a dictionary. pandas reads ids such as 1410 as numbers, which would match no docno."""
    if isinstance(qrels, str | os.PathLike):
        return read_qrels(qrels)
    topics = convert(name, qrels, Mapping[object, Mapping])
    if any(grade not in _GRADES for grades in topics.values() for grade in grades.values()):
        raise InputError(f"the grades of {name} must be whole numbers up to {MAX_GRADE}")
    return {
        str(topic): {str(d): int(grade) for d, grade in grades.items()} for topic, grades in topics.items()
    }


def read_qrels(path: PathLike) -> Qrels:
    table = parse_table(path := as_path(path), read_text(path), LAYOUTS)
    rows = table.columns("topic", "docno", "grade")
    if table.layout == LAYOUTS[0] and all(_is_smart(cells) for _, cells in table.rows()):
        rows = ((line, (plain_number(cells[0]), plain_number(cells[1]), "1")) for line, cells in table.rows())
    qrels: Qrels = {}
    for line, (topic, docno, cell) in rows:
        grade = table.number(line, "grade", cell) if "grade" in table.layout else 1.0
        if grade not in _GRADES:
            raise bad_line(path, line, f"the grade must be a whole number up to {MAX_GRADE}, not {cell[:40]}")
        if qrels.setdefault(topic, {}).setdefault(docno, int(grade)) != grade:
            raise bad_line(path, line, f"document {docno} has two different grades for topic {topic}")
    if not qrels:
        raise InputError(f"{path} holds no judgements")
    return qrels


def write_qrels(path: PathLike, qrels: Mapping[str, Mapping[str, int]]) -> None:
    with whole_file(as_path(path)) as file:
        for topic, grades in qrels.items():
            file.writelines(f"{first_cell(topic)} 0 {docno} {grade}\n" for docno, grade in grades.items())


def _is_smart(cells: list[str]) -> bool:
    """SMART lists each relevant document as `query docno 0 0`."""
    return cells[1] != "0" and not (cells[2] + cells[3]).strip("0.")
