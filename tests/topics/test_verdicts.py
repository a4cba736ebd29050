import csv

import pytest

from trecqa import Collection
from trecqa.errors import InputError

STUDIES = """id,title,abstract,author,doi,year
1,Lava flows on Etna,=Flows were mapped for a year.,"Rossi, M",10.1000/etna,2019
2,Ash and aircraft,Engines were stripped after flights through ash.,"Berg, Å",10.1000/ash,2021
3,Editorial,On funding.,,,2020
4,Editorial,On peer review.,,,2020
"""


@pytest.fixture
def studies(desk, tmp_path):
    """Gives a function that imports a table."""
    desk.write("studies.csv", STUDIES)

    def take(table, label=None):
        (tmp_path / "verdicts.csv").write_text(table)
        return desk.topics.import_judgements("volcanoes", tmp_path / "verdicts.csv", label)

    return take


@pytest.mark.parametrize(
    "table",
    [
        "id,included\n1,1\n2,0\n3,\n4,-1",
        "Title;Decision\nLAVA FLOWS ON ETNA.;Include\nAsh and aircraft;Excluded\nEditorial;Maybe",
        "DOI,relevant\nhttps://doi.org/10.1000/ETNA,TRUE\n10.1000/ash,0.0",
        "id,included,notes\n1,1E+00,Looks good\n2,0,",
        "id,title,verdict\n2,Lava flows on Etna,yes\n1,Ash and aircraft,no",  # numbered by another program
    ],
)
def test_a_row_names_its_document_by_id_doi_or_title(desk, studies, table):
    done = studies(table)
    assert (done.yes, done.no, done.unmatched) == (1, 1, [])
    assert desk.topics.judgements() == {"volcanoes": {"1": 1, "2": 0}}


def test_a_row_that_fits_no_one_document_is_reported(desk, studies):
    desk.topics.judge("volcanoes", "4", True)
    done = studies("title,abstract,keep\nEditorial,,1\nEditorial,On peer review.,0\nMoons,,1", "keep")
    assert (done.unmatched, done.changed) == ([2, 4], 1)
    assert desk.topics.judgements() == {"volcanoes": {"4": 0}}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,included\n1,1\n2,perhaps", "line 3: 'perhaps' in the column included is no verdict"),
        ("id,included\n1,1\n1,0", "lines 2 and 3 judge one document differently"),
        ("id,included\n1,1\n2,-1", "-1 may mean no or not judged"),
        ("id,included\n9,1", "no row with a yes or a no"),
        ("id,score\n1,1", "name the column of verdicts with --label; it has id, score"),
    ],
)
def test_a_doubtful_table_changes_nothing(desk, studies, table, message):
    with pytest.raises(InputError, match=message):
        studies(table)
    assert desk.topics.judgements() == {"volcanoes": {}}


def test_exports_have_fields_and_verdicts_and_can_be_read_again(desk, studies, tmp_path):
    studies("id,included\n1,1\n2,0")
    assert desk.topics.export(tmp_path / "out.CSV") == desk.topics.export(tmp_path / "out.ris") == 2
    with open(tmp_path / "out.CSV", newline="", encoding="utf-8-sig") as file:
        rows = [(r["docno"], r["verdict"], r["author"], r["abstract"][:7]) for r in csv.DictReader(file)]
    assert rows == [("1", "yes", "Rossi, M", "'=Flows"), ("2", "no", "Berg, Å", "Engines")]
    assert "DO  - 10.1000/ash\nN1  - year: 2021\nN1  - verdict: no\n" in (tmp_path / "out.ris").read_text()
    with Collection(tmp_path / "other") as other:
        other.index(tmp_path / "out.ris", defer_tags=True)
        other.topics.add("again", "lava")
        other.topics.import_judgements("again", tmp_path / "out.CSV")
        judged = [(j.title, j.relevant) for j in other.topics.history().judgements]
    assert judged == [("Ash and aircraft", False), ("Lava flows on Etna", True)]
    desk.topics.add("again", "lava")
    desk.topics.import_judgements("again", tmp_path / "out.ris")
    assert desk.topics.judgements("again") == {"again": {"1": 1, "2": 0}}
    with pytest.raises(InputError, match="no reference has a note such as `N1  - mine: yes`"):
        desk.topics.import_judgements("again", tmp_path / "out.ris", "mine")


def test_the_judgements_of_several_other_topics_are_not_merged(desk, studies):
    with pytest.raises(InputError, match=r"several topics \(ash, lava\), and none of volcanoes"):
        studies("topic,docno,verdict,title\nlava,1,yes,Lava flows on Etna\nash,2,yes,Ash and aircraft")
    assert desk.topics.judgements() == {"volcanoes": {}}
