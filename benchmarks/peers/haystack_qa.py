"""Haystack, with the same ranker and reader as ours.

haystack_qa.py best DOCUMENTS.json QUESTIONS.json     its most accurate set-up: BM25, the ranker, the reader
haystack_qa.py save DOCUMENTS.json STORE
haystack_qa.py quick STORE QUESTIONS.json             its defaults, for timing: BM25 and the reader

DOCUMENTS has the title and the text of each docno. `best` and `quick` print JSON: each question's `answers`, and the
`seconds` that all took, without start-up.
"""

import json
import sys
import time
from dataclasses import replace
from pathlib import Path

from haystack import Document
from haystack.document_stores.in_memory import InMemoryDocumentStore

RANKER, READER = "cross-encoder/ms-marco-MiniLM-L6-v2", "deepset/tinyroberta-squad2"
RANKED, READ = 40, 6  # passages; as many as our own ranker and reader see of sentences


def passages(path, **splitting):
    """Each begins with its document's title."""
    from haystack.components.preprocessors import DocumentSplitter

    documents = json.loads(Path(path).read_text())
    whole = [Document(content=text, meta={"docno": docno}) for docno, (_, text) in documents.items()]
    return [
        replace(part, content=f"{documents[part.meta['docno']][0]}\n{part.content}".lstrip())
        for part in DocumentSplitter(**splitting).run(whole)["documents"]
    ]


def best(documents, questions):
    """bm25s stands in for a search server: Haystack's own store in memory has no stems, and is slow."""
    from engines import Bm25s
    from haystack_integrations.components.rankers.sentence_transformers import (
        SentenceTransformersSimilarityRanker,
    )

    parts, index = passages(documents, split_length=120, split_overlap=30), Bm25s()
    index.build(dict(enumerate(part.content for part in parts)))
    ranker = SentenceTransformersSimilarityRanker(model=RANKER, top_k=READ, scale_score=False)
    ranker.warm_up()

    def retrieve(question):
        [numbers], _ = index.retrieve([question], min(RANKED, len(parts)))
        return ranker.run(query=question, documents=[parts[number] for number in numbers])["documents"]

    answer(questions, retrieve, top_k=4 * READ, answers_per_seq=4)


def save(documents, path):
    store = InMemoryDocumentStore()
    store.write_documents(passages(documents))
    store.save_to_disk(path)


def quick(path, questions):
    from haystack.components.retrievers.in_memory import InMemoryBM25Retriever

    retriever = InMemoryBM25Retriever(InMemoryDocumentStore.load_from_disk(path))
    answer(questions, lambda question: retriever.run(question)["documents"], top_k=5)


def answer(questions, retrieve, **reading):
    from haystack_integrations.components.readers.transformers import TransformersExtractiveReader

    reader = TransformersExtractiveReader(READER, no_answer=False, **reading)
    reader.warm_up()
    found, start = {}, time.perf_counter()
    for number, question in json.loads(Path(questions).read_text()).items():
        found[number] = [
            {
                "docno": a.document.meta["docno"],
                "passage": a.document.content,
                "span": (a.document_offset.start, a.document_offset.end),
                "passage_score": a.document.score,
                "probability": a.score,
            }
            for a in reader.run(question, retrieve(question))["answers"]
        ]
    print(json.dumps({"answers": found, "seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    {"best": best, "save": save, "quick": quick}[sys.argv[1]](*sys.argv[2:])
