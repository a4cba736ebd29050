import gzip
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from trecqa import Collection, InputError
from trecqa.trec.topics import Topic
from trecqa.vocab.matching import HashedWords, Lexicon
from trecqa.vocab.rules import recognise

DESCRIPTORS = [
    ("D1", "Heart Diseases", "C14", ["Cardiac Disease"]),
    ("D2", "Myocardial Infarction", "C14.1", ["Heart Attack", "Infarction, Myocardial"]),
    ("D3", "Heart", "A07", []),
    ("D4", "Acquired Immunodeficiency Syndrome", "C01.1", ["AIDS"]),
    ("D5", "Aspirin", "D02.1", ["Acetylsalicylic Acid"]),
]
FILES = {
    "a.txt": "She had two heart attacks.",
    "b.txt": "Rest and aspirin are given after myocardial infarction.",
    "c.txt": "The heart of the attack was weak.",
    "d.txt": "He studies AIDS.",
    "e.txt": "Hearing aids help. Zorvatol was tested aboard the Nordlys.",
}


def terms(strings):
    inner = "".join(f"<Term><String>{string}</String></Term>" for string in strings)
    return f"<ConceptList><Concept><TermList>{inner}</TermList></Concept></ConceptList>"


@pytest.fixture
def mesh(tmp_path):
    records = "".join(
        f"<DescriptorRecord><DescriptorUI>{key}</DescriptorUI><DescriptorName><String>{name}</String>"
        f"</DescriptorName><TreeNumberList><TreeNumber>{tree}</TreeNumber></TreeNumberList>"
        f"{terms([name, *synonyms])}</DescriptorRecord>"
        for key, name, tree, synonyms in DESCRIPTORS
    )
    (path := tmp_path / "desc.xml.gz").write_bytes(
        gzip.compress(f"<DescriptorRecordSet>{records}</DescriptorRecordSet>".encode())
    )
    return path


def found(collection, query, **options):
    return "".join(Path(hit.source).stem for hit in collection.search(query, **options).hits)


def concepts(collection, query, kind="MESH"):
    hit = collection.sentences(query).hits[0]
    return [(e.text, hit.raw[e.start : e.end]) for e in hit.entities if e.type == kind]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a Heart Attack, then heart attacks", [(1, 3, 1), (4, 6, 1)]),
        ("the heart was weak", [(1, 2, 0)]),
        ("boys with WAS or AIDS", [(2, 3, 2), (4, 5, 3)]),
        ("it was aids, not Aids", []),
        ("THE MAN WAS SICK WITH AIDS", [(5, 6, 3)]),
        ("viruses and arteries will", [(0, 1, 4), (2, 3, 5)]),
    ],
)
def test_matching(text, expected):
    lexicon = Lexicon.of(
        ["Heart", "heart attack", "WAS", "AIDS", "Virus", "Artery", "Will", "?"], np.arange(8)
    )
    matches = lexicon.find(HashedWords(["heart", text]))
    assert list(zip(matches.starts, matches.ends, matches.concepts, strict=True))[1:] == expected


phrases = st.lists(st.sampled_from(["red", "fox", "den"]), max_size=7).map(tuple)


@given(st.lists(phrases.filter(bool), min_size=1, unique=True), st.lists(phrases, max_size=3))
def test_matching_is_leftmost_longest(known, texts):
    expected = []
    for number, text in enumerate(texts):
        at = 0
        while at < len(text):
            longest = max((term for term in known if text[at : at + len(term)] == term), key=len, default=())
            expected += [(number, at, known.index(longest))] if longest else []
            at += len(longest) or 1
    lexicon = Lexicon.of([" ".join(term) for term in known], np.arange(len(known)))
    matches = lexicon.find(HashedWords([" ".join(text) for text in texts]))
    assert list(zip(matches.texts, matches.starts, matches.concepts, strict=True)) == expected


@pytest.mark.parametrize("when", ["before", "after", "never"])
def test_concepts_join_the_entities_whenever_tagging_happens(build, mesh, when):
    collection = build(FILES, tag=when == "before")
    assert collection.add_vocabulary(mesh).terms == 10
    if when == "after":
        collection.tag()
    assert concepts(collection, "two") == [("Myocardial Infarction", "heart attacks")]
    assert [hit.raw for hit in collection.sentences("studies help", entities=["MESH"]).hits] == [
        "He studies AIDS."
    ]
    assert len(collection.sentences("", entities=["MESH/heart attack"]).hits) == 2
    collection.remove_vocabulary("desc.xml.gz")
    assert (concepts(collection, "two"), collection.vocabularies(), collection.check()) == ([], [], [])


def test_a_search_finds_synonyms_and_if_asked_descendants(build, mesh):
    collection = build(FILES)
    assert found(collection, "myocardial infarction") == "b"
    collection.add_vocabulary(mesh)
    assert sorted(found(collection, "myocardial infarction")) == ["a", "b"]
    assert len(collection.sentences("myocardial infarction", entities=["MESH"]).hits) == 2
    assert found(collection, "acquired immunodeficiency syndrome") == "d"
    assert found(collection, "cardiac disease") == ""
    assert sorted(found(collection, "cardiac disease", descendants=True)) == ["a", "b"]


def test_a_supplementary_concept_lies_under_its_descriptor(build, mesh, tmp_path):
    (path := tmp_path / "supp.xml").write_text(
        "<SupplementalRecordSet><SupplementalRecord><SupplementalRecordUI>C1</SupplementalRecordUI>"
        "<SupplementalRecordName><String>zorvatol</String></SupplementalRecordName><HeadingMappedToList>"
        "<HeadingMappedTo><DescriptorReferredTo><DescriptorUI>*D5</DescriptorUI></DescriptorReferredTo>"
        "</HeadingMappedTo></HeadingMappedToList></SupplementalRecord></SupplementalRecordSet>"
    )
    collection = build(FILES)
    collection.add_vocabulary(path)
    collection.add_vocabulary(mesh)
    assert sorted(found(collection, "aspirin", descendants=True)) == ["b", "e"]


@pytest.mark.parametrize("method", ["neural", "focus"])
def test_a_branch_is_a_focus(build, mesh, method):
    collection = build(FILES)
    collection.add_vocabulary(mesh)
    result = collection.ask("Which drug is given after myocardial infarction?", method=method)
    assert result.focus == "MESH D"
    assert "aspirin" in result.answers[0].answer


def test_own_names_and_wordnet_from_the_command(build, in_process):
    collection = build(FILES, tag=True)
    Path("ships.csv").write_text("Our fleet\n\nName;Type;Synonyms\nMS Nordlys;ship;Nordlys|Northern Light\n")
    Path("dict").mkdir()
    Path("dict/index.noun").write_text("  1 A licence_line\nhearing n 1\nhearing_aid n 1 1 @ 1 0 03506560\n")
    for file in ("ships.csv", "dict", "ships.csv"):
        in_process("vocab", "add", file, "-i", collection.path)
    listed = in_process("vocab", "list", "-i", collection.path, "--json")["vocabularies"]
    assert [(v["name"], v["terms"], v["types"]) for v in listed] == [
        ("dict", 1, ["PHRASE"]),
        ("ships.csv", 3, ["SHIP"]),
    ]
    assert concepts(collection, "hearing", "PHRASE") == [("hearing aid", "Hearing aids")]
    assert found(collection, "northern light") == "e"
    assert collection.ask("On which ship was Zorvatol tested?", method="focus").answers[0].answer == "Nordlys"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "x,y\n1,2", "columns name"),
        ("a.xml", "<a/>", "not MeSH"),
        ("a.xml", "<DescriptorRecordSet><", "line 1"),
    ],
)
def test_a_bad_file_is_named(build, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        build(FILES).add_vocabulary(tmp_path / name)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The dam was praised by Prime Minister Ana Ruiz on Monday.", [("PERSON", "Ana Ruiz")]),
        ("Dr. Voss met J. T. Hale in Graz.", [("PERSON", "Voss"), ("PERSON", "J. T. Hale"), ("GPE", "Graz")]),
        (
            "The Bank of Tirol lent to Alder Corp. and NASA.",
            [("ORG", "Bank of Tirol"), ("ORG", "Alder Corp"), ("ORG", "NASA")],
        ),
        (
            "Lake Erie froze before World War II, Tom Hale said.",
            [("LOC", "Lake Erie"), ("EVENT", "World War II"), ("PERSON", "Tom Hale")],
        ),
        ("In May it rained.", []),
    ],
)
def test_rules(sentence, expected):
    assert [(entity.type, entity.text) for entity in recognise(sentence)] == expected


def test_rules_beside_the_model_or_instead_of_it(build):
    collection = build({"a.txt": "Marie Curie left in 1902."}, tag=True)
    for choice, expected in [
        ("rules", ["DATE"]),
        ("both", ["PERSON", "DATE"]),
        ("model", ["PERSON", "DATE"]),
    ]:
        collection.tag(entities=choice)
        assert [entity.type for entity in collection.sentences("left").hits[0].entities] == expected


@pytest.fixture
def task(tmp_path, mesh):
    """A stream whose documents each resemble the one example in another way, or in none."""
    texts = {
        "train": ["Cardiac disease, said Dr. Voss, needs no hearing aid.", "Aspirin works.", "AIDS spreads."],
        "stream": [
            "Heart attacks kill.",
            "Acetylsalicylic acid helps.",
            "Prof. Voss spoke.",
            "Hearing aids sell.",
        ],
    }
    (tmp_path / "index.noun").write_text("hearing_aid n 1\n")
    with Collection(tmp_path / "train") as train, Collection(tmp_path / "stream") as stream:
        for collection, (name, part) in zip((train, stream), texts.items(), strict=True):
            (file := tmp_path / f"{name}.csv").write_text(
                "id,text\n" + "".join(f'{n},"{t}"\n' for n, t in enumerate(part))
            )
            collection.index(file, defer_tags=True)

        def best(method, **settings):
            run = stream.filter_run(
                train, [Topic("T", "")], {"T": {"0": 1}}, "routing", method=method, settings=settings
            )
            first, second = run.rankings()["T"][:2]
            assert first[1] > second[1]
            return first[0]

        yield train, best


@pytest.mark.parametrize("method", ["default", "associative", "margin", "clusters"])
def test_filter_vectors(task, mesh, tmp_path, method):
    train, best = task
    with pytest.raises(InputError, match="vocab add"):
        best(method, vectors="mesh")
    train.add_vocabulary(mesh)
    train.add_vocabulary(tmp_path / "index.noun")
    assert [best(method, vectors=kind) for kind in ("mesh", "entities", "phrases")] == ["0", "2", "3"]
    with pytest.raises(InputError, match="some of words, phrases"):
        best(method, vectors="letters")
