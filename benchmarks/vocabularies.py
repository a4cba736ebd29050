"""MeSH: matching beside spaCy's PhraseMatcher, and what it does to start-up and to answers."""

import json
import shutil
import sys
from functools import cache
from pathlib import Path

from benchmarks.answering import run_qa
from benchmarks.common import TRECQA, Table, indexed, scratch, texts_of, timed
from benchmarks.questions import QuestionSet
from trecqa import Collection
from trecqa.vocab.files import read_concepts

OURS = """
import json, sys, trecqa
with trecqa.Collection(sys.argv[1]).snapshot() as snapshot, snapshot.vocabulary() as vocabulary:
    print(sum(map(len, vocabulary.entities(json.load(open(sys.argv[2]))))))
"""
THEIRS = """
import json, sys, spacy
from spacy.matcher import PhraseMatcher
nlp = spacy.blank("en")
matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
matcher.add("MESH", list(nlp.tokenizer.pipe(json.load(open(sys.argv[1])))))
docs = nlp.tokenizer.pipe(json.load(open(sys.argv[2])))
print(sum(len(spacy.util.filter_spans(matcher(doc, as_spans=True))) for doc in docs))
"""


@cache
def with_mesh(data: Path) -> tuple[Path, float]:
    """The BioASQ collection with MeSH, and the seconds that adding it took."""
    path = shutil.copytree(indexed(data / "bioasq-qa").path, scratch("bioasq-mesh"))
    return path, timed([TRECQA, "vocab", "add", data / "mesh" / "desc.xml.gz", "-i", path])[0]


def measure(data: Path) -> Table:
    folder, (path, adding) = data / "bioasq-qa", with_mesh(data)
    terms = sorted(
        {term for c in read_concepts(data / "mesh" / "desc.xml.gz") for term in (c.name, *c.synonyms)}
    )
    scratch("terms.json").write_text(json.dumps(terms))
    with Collection(scratch("abstracts")) as abstracts:
        abstracts.index(data / "ohsumed-adaptive" / "stream.jsonl.gz", defer_tags=True)
        scratch("texts.json").write_text(json.dumps(list(texts_of(abstracts).values())))
    ours = timed([sys.executable, "-c", OURS, path, scratch("texts.json")])[0]
    theirs = timed([sys.executable, "-c", THEIRS, scratch("terms.json"), scratch("texts.json")])[0]
    rows: Table = [
        ("Job", "With MeSH", "Against"),
        (f"`vocab add`, {len(terms):,} terms, once", f"{adding:.1f} s", ""),
        (
            "Matching the OHSUMED stream, the whole process",
            f"{ours:.1f} s",
            f"PhraseMatcher {theirs:.1f} s ({theirs / ours:.1f} ×)",
        ),
    ]
    both = (path, indexed(folder).path)
    starts = [
        min(timed([TRECQA, "search", "heart attack", "-i", where])[0] for _ in range(5)) for where in both
    ]
    rows.append(("`trecqa search`, the whole process", f"{starts[0]:.2f} s", f"{starts[1]:.2f} s without"))
    for method in ("neural", "focus"):
        sets = [QuestionSet(folder.name, folder, Collection(where)) for where in both]
        figures = [run_qa(questions, 250, "--method", method)[1] for questions in sets]
        rows.append((f"bioasq-qa, `{method}`, MRR at 250 bytes", figures[0], f"{figures[1]} without"))
    return rows
