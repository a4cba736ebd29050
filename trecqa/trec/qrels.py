"""Relevance judgements: for each topic, the grade of each judged document. Above zero is relevant."""

from collections.abc import Mapping

from trecqa.arguments import PathLike, as_path
from trecqa.errors import InputError
from trecqa.files import read_text
from trecqa.outputs import whole_file
from trecqa.trec.tables import bad_line, first_cell, parse_table
from trecqa.trec.topics import plain_number

Qrels = dict[str, dict[str, int]]

LAYOUTS = [("topic", "", "docno", "grade"), ("topic", "docno", "grade"), ("topic", "docno")]
MAX_GRADE = 1000  # trec_eval keeps a counter for every grade up to the highest


def read_qrels(path: PathLike) -> Qrels:
    table = parse_table(path := as_path(path), read_text(path), LAYOUTS)
    rows = table.columns("topic", "docno", "grade")
    if table.layout == LAYOUTS[0] and all(_is_smart(cells) for _, cells in table.rows()):
        rows = ((line, (plain_number(cells[0]), plain_number(cells[1]), "1")) for line, cells in table.rows())
    qrels: Qrels = {}
    for line, (topic, docno, cell) in rows:
        grade = table.number(line, "grade", cell) if "grade" in table.layout else 1.0
        if not grade.is_integer() or abs(grade) > MAX_GRADE:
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
