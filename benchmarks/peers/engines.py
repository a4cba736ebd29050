"""bm25s, tantivy and stock Whoosh, each with English stems.

engines.py index ENGINE FOLDER OUT          read gzipped TREC files, index them and save the index
engines.py time ENGINE OUT QUERIES.json     print the seconds a query of each kind takes, as JSON
engines.py rank DOCUMENTS.json QUERIES.json print bm25s's top 1,000 for each query, as JSON
"""

import gzip
import json
import re
import sys
import time
from pathlib import Path

TEXTUAL = re.compile(r"<(TEXT|HEAD|HEADLINE|HL|TI|LP|LEADPARA)>(.*?)</\1>", re.DOTALL)


def read(folder):
    documents = {}
    for file in sorted(Path(folder).iterdir()):
        for record in gzip.decompress(file.read_bytes()).decode("latin-1").split("</DOC>")[:-1]:
            text = " ".join(part for _, part in TEXTUAL.findall(record))
            documents[re.search(r"<DOCNO>\s*([^\s<]+)", record)[1]] = re.sub("<[^>]*>", " ", text)
    return documents


class Bm25s:
    def __init__(self):
        import bm25s
        import Stemmer

        self.bm25s, self.stemmer = bm25s, Stemmer.Stemmer("english")

    def tokenize(self, texts):
        return self.bm25s.tokenize(texts, stopwords="en", stemmer=self.stemmer, show_progress=False)

    def build(self, documents):
        self.index = self.bm25s.BM25()
        self.index.index(self.tokenize(list(documents.values())), show_progress=False)

    def save(self, documents, out):
        self.build(documents)
        self.index.save(out, show_progress=False)

    def retrieve(self, queries, k=10):
        return self.index.retrieve(self.tokenize(queries), k=k, show_progress=False)

    def jobs(self, out):
        self.index = self.bm25s.BM25.load(out)
        return {"one": lambda queries: [self.retrieve([query]) for query in queries], "many": self.retrieve}


class Whoosh:
    def save(self, documents, out):
        from whoosh import analysis, fields, index

        schema = fields.Schema(docno=fields.ID(stored=True), text=fields.TEXT(analysis.StemmingAnalyzer()))
        with index.create_in(out, schema).writer() as writer:
            for docno, text in documents.items():
                writer.add_document(docno=docno, text=text)

    def jobs(self, out):
        from whoosh import index, qparser

        searcher = index.open_dir(out).searcher()
        parser = qparser.QueryParser("text", searcher.schema, group=qparser.OrGroup)

        def search(queries):
            return [
                [hit["docno"] for hit in searcher.search(parser.parse(query), limit=10)] for query in queries
            ]

        return {"one": search, "phrase": search, "boolean": search}


class Tantivy:
    stores_text = False

    def save(self, documents, out):
        import tantivy

        schema = tantivy.SchemaBuilder()
        schema.add_text_field("docno", stored=True, tokenizer_name="raw")
        schema.add_text_field("text", stored=self.stores_text, tokenizer_name="en_stem")
        writer = tantivy.Index(schema.build(), out).writer()
        for docno, text in documents.items():
            writer.add_document(tantivy.Document(docno=docno, text=text))
        writer.commit()
        writer.wait_merging_threads()


class TantivySnippets(Tantivy):
    stores_text = True

    def jobs(self, out):
        import tantivy

        index = tantivy.Index.open(out)
        searcher, schema = index.searcher(), index.schema

        def search(text):
            query = index.parse_query(text, ["text"])
            snippets = tantivy.SnippetGenerator.create(searcher, query, schema, "text")
            snippets.set_max_num_chars(250)
            documents = [searcher.doc(address) for _, address in searcher.search(query, 10, count=False).hits]
            found = [(document["docno"], snippets.snippet_from_doc(document)) for document in documents]
            return [(docno, snippet.fragment(), snippet.highlighted()) for docno, snippet in found]

        return {"keywords": lambda queries: list(map(search, queries))}


ENGINES = {"bm25s": Bm25s, "whoosh": Whoosh, "tantivy": Tantivy, "tantivy-snippets": TantivySnippets}


def index(engine, folder, out):
    Path(out).mkdir(exist_ok=True)
    ENGINES[engine]().save(read(folder), out)


def time_queries(engine, out, path):
    queries, seconds = json.loads(Path(path).read_text()), {}
    for kind, job in ENGINES[engine]().jobs(out).items():
        job(queries["warm"])
        start = time.perf_counter()
        job(queries[kind])
        seconds[kind] = (time.perf_counter() - start) / len(queries[kind])
    print(json.dumps(seconds))


def rank(documents_path, queries_path):
    documents, queries = (json.loads(Path(path).read_text()) for path in (documents_path, queries_path))
    engine, docnos = Bm25s(), list(documents)
    engine.build(documents)
    found = zip(queries, *engine.retrieve(list(queries.values()), 1000), strict=True)
    run = {
        topic: {docnos[n]: float(s) for n, s in zip(numbers, scores, strict=True) if s}
        for topic, numbers, scores in found
    }
    print(json.dumps(run))


if __name__ == "__main__":
    {"index": index, "time": time_queries, "rank": rank}[sys.argv[1]](*sys.argv[2:])
