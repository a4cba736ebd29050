"""Parts of speech and entities, from spaCy."""

import importlib.util
import threading
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from trecqa import progress
from trecqa.errors import ModelError
from trecqa.models.cache import cached
from trecqa.models.names import PIPELINE
from trecqa.text.spacing import squeeze, unsqueezed
from trecqa.text.tags import Entity, Tags

# The default pipeline is not on PyPI; this is conda-forge's build of it.
_PACKAGE = "spacy-model-en_core_web_sm-3.8.0-pyhd8ed1ab_0.conda"
_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"
TIMEOUT = 100  # seconds for its 12 MB

_UNUSED = ["parser", "senter", "lemmatizer", "attribute_ruler"]
_BATCH = 64  # sentences; larger batches fall out of the processor's cache

# Penn Treebank tags as universal ones. The pipeline's own rules for this need the parser, and are slow.
_PENN = {
    "ADJ": "JJ JJR JJS AFX",
    "ADP": "IN RP",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC",
    "DET": "DT PDT WDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "POS TO",
    "PRON": "PRP PRP$ WP WP$ EX",
    "PROPN": "NNP NNPS",
    "PUNCT": ". , : `` '' -LRB- -RRB- HYPH NFP",
    "SYM": "$ SYM",
    "VERB": "VB VBD VBG VBN VBP VBZ",
}
_UNIVERSAL = {penn: universal for universal, tags in _PENN.items() for penn in tags.split()}

_turn = threading.Lock()  # a pipeline serves one thread at a time


def tag(pipeline: str, sentences: Sequence[str]) -> list[Tags]:
    """Each sentence is tagged alone, so its tags do not depend on when or with what it is tagged."""
    with _turn:
        nlp = _load(pipeline)
        with nlp.memory_zone():  # or its vocabulary would keep every word that it has met
            texts = [*map(squeeze, sentences)]
            docs = _default_pipe(nlp, texts) if pipeline == PIPELINE else nlp.pipe(texts, batch_size=_BATCH)
            return [_tags(sentence, doc) for sentence, doc in zip(sentences, docs, strict=True)]


def version(pipeline: str) -> str:
    meta = _load(pipeline).meta
    return f"{meta['lang']}_{meta['name']} {meta['version']}"


def _default_pipe(nlp: Any, texts: Sequence[str]) -> Iterator[Any]:
    """What `nlp.pipe` gives, sooner. The default pipeline ends with its entity recogniser."""
    for start in range(0, len(texts), _BATCH):
        docs = list(nlp.pipe(texts[start : start + _BATCH], batch_size=_BATCH, disable=["ner"]))
        if filled := [doc for doc in docs if len(doc)]:
            _find_entities(nlp.get_pipe("ner"), filled)
        yield from docs


def _find_entities(recogniser: Any, docs: list[Any]) -> None:
    """spaCy's own loop releases the GIL and then takes it back for every move that it tries, which is slow."""
    states = unfinished = recogniser.moves.init_batch(docs)
    scorer = recogniser.model.predict(docs)
    while unfinished:
        unfinished = recogniser.transition_states(unfinished, scorer.predict(unfinished))
    scorer.clear_memory()
    recogniser.set_annotations(docs, states)


def _tags(sentence: str, doc: Any) -> Tags:
    tagged = " ".join([f"{token.text}/{token.pos_ or _UNIVERSAL.get(token.tag_, 'X')}" for token in doc])
    entities = [
        Entity(span.label_, span.text, *unsqueezed(sentence, span.start_char, span.end_char))
        for span in doc.ents
    ]
    return Tags(tagged, tuple(entities))


@cache
def _load(pipeline: str) -> Any:
    import spacy

    source = fetch(pipeline)
    try:
        # `use_blis=False` can be faster, but NumPy rounds a row by its place, so tags would depend on the batch.
        return spacy.load(source, exclude=_UNUSED)
    except (OSError, ValueError, AttributeError) as error:
        raise ModelError(
            f"cannot load the spaCy pipeline {pipeline!r}: name an installed pipeline or its folder"
        ) from error


def fetch(pipeline: str) -> str | Path:
    """What to give `spacy.load`: the user's own pipeline, an installed default, or the cached default."""
    if pipeline != PIPELINE or importlib.util.find_spec(PIPELINE):
        return pipeline
    return next(
        cached(_PACKAGE.removesuffix(".conda"), _download).glob("site-packages/*/*/config.cfg")
    ).parent


def _download(folder: Path) -> None:
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    from rattler import Channel, Client, package_streaming

    url = f"{Channel('conda-forge').base_url}noarch/{_PACKAGE}"
    download = package_streaming.download_and_extract(Client(timeout=TIMEOUT), url, folder)
    try:
        # On a thread of its own, because a notebook's thread already runs an event loop.
        with progress.task(f"Fetching {PIPELINE}", None, "B"), ThreadPoolExecutor(1) as thread:
            digest, _ = thread.submit(asyncio.run, download).result()
    except Exception as error:  # rattler has no common base for its errors
        raise ModelError(
            f"cannot fetch the spaCy pipeline {PIPELINE} 3.8.0 from conda-forge; run `trecqa models` when "
            "online, or install it, or name another with --pipeline"
        ) from error
    if digest.hex() != _SHA256:  # given `expected_sha`, rattler only sends it along as a header
        raise ModelError(
            f"what came from conda-forge is not the spaCy pipeline {PIPELINE} 3.8.0: its SHA-256 differs, "
            "so it was thrown away; check your mirror or proxy, or name another with --pipeline"
        )
