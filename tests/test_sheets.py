import csv

import pytest

from trecqa.sheets import write_csv


@pytest.mark.parametrize(
    ("cell", "written"),
    [
        ("=SUM(A1:A9)", "'=SUM(A1:A9)"),
        (" @cmd", "' @cmd"),
        ("-2+3", "'-2+3"),
        ("\t1", "'\t1"),
        (-2.5, "-2.5"),
        ("-2.5", "-2.5"),
        ('a "b",\nc = d', 'a "b",\nc = d'),
        (None, ""),
    ],
)
def test_only_formulas_are_changed(tmp_path, cell, written):
    write_csv(tmp_path / "out.csv", ["+name", "n"], [[cell, 1]])
    with (tmp_path / "out.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [["'+name", "n"], [written, "1"]]


@pytest.mark.parametrize(("cell", "start"), [("Zurich", b"town"), ("Zürich", b"\xef\xbb\xbftown")])
def test_only_what_is_not_ascii_is_marked_as_utf8(tmp_path, cell, start):
    write_csv(tmp_path / "out.csv", ["town"], [[cell]])
    assert (tmp_path / "out.csv").read_bytes() == start + f"\r\n{cell}\r\n".encode()
