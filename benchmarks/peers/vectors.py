"""sentence-transformers, and Haystack's hybrid retrieval in memory, with the same model as ours.

vectors.py embed TEXTS.json OUT.npy                   save the vectors; print the processor seconds that they took
vectors.py search TEXTS.json VECTORS.npy QUERIES.json print the processor seconds that a query takes
"""

import json
import sys
import time
from pathlib import Path

import numpy as np

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def embed(path, out):
    from sentence_transformers import SentenceTransformer

    texts, model = json.loads(Path(path).read_text()), SentenceTransformer(MODEL, device="cpu")
    model.encode(["warm"])
    start = time.process_time()
    vectors = model.encode(texts)
    print(time.process_time() - start)
    np.save(out, vectors)


def search(path, vectors, queries_path):
    from haystack import Document
    from haystack.components.joiners import DocumentJoiner
    from haystack.components.retrievers.in_memory import InMemoryBM25Retriever, InMemoryEmbeddingRetriever
    from haystack.document_stores.in_memory import InMemoryDocumentStore
    from haystack_integrations.components.embedders.sentence_transformers import (
        SentenceTransformersTextEmbedder,
    )

    texts, queries = (json.loads(Path(file).read_text()) for file in (path, queries_path))
    store = InMemoryDocumentStore()
    pairs = enumerate(zip(texts, np.load(vectors), strict=True))
    store.write_documents([Document(id=str(n), content=t, embedding=v.tolist()) for n, (t, v) in pairs])
    embedder = SentenceTransformersTextEmbedder(model=MODEL, progress_bar=False)
    embedder.warm_up()
    by_words, by_meaning = InMemoryBM25Retriever(store), InMemoryEmbeddingRetriever(store)
    joiner = DocumentJoiner("reciprocal_rank_fusion", top_k=10)

    def run(query):
        found = by_words.run(query), by_meaning.run(embedder.run(query)["embedding"])
        return joiner.run([each["documents"] for each in found])

    run("river bank")
    start = time.process_time()
    for query in queries:
        run(query)
    print((time.process_time() - start) / len(queries))


if __name__ == "__main__":
    {"embed": embed, "search": search}[sys.argv[1]](*sys.argv[2:])
