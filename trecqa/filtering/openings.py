"""A filter sees a document through one vector: that of its opening, as far as the model was trained to read.

A short document's opening is its only passage, so search and filtering share that vector.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from trecqa.errors import CollectionError
from trecqa.models import embedder
from trecqa.store import embeddings
from trecqa.store.embeddings import Entry, name_of

_CUT = 0  # no document's passages have this one


def embedded(texts: Sequence[str], device: str) -> list[np.ndarray]:
    return list(embedder.vectors(embedder.load(device).openings(texts), device) / embedder.SCALE)


def cached(folder: Path, texts: Mapping[str, str], device: str) -> dict[str, np.ndarray]:
    """The vector of each document's text, by its digest. A store that cannot be used only costs time."""
    found: dict[str, np.ndarray] = {}
    with suppress(CollectionError), embeddings.reading(folder) as stored:
        named = stored.named(name_of(digest) + _CUT for digest in texts)
        found = stored.take_each({d: named[name][0] for d in texts if (name := name_of(d) + _CUT) in named})
    if missing := [digest for digest in texts if digest not in found]:
        openings = dict(
            zip(missing, embedder.load(device).openings([texts[d] for d in missing]), strict=True)
        )
        vectors: dict[str, np.ndarray] = {}
        with suppress(CollectionError), embeddings.reading(folder) as stored:
            vectors = stored.take_each(stored.rows(openings.values()))
        new = [text for text in dict.fromkeys(openings.values()) if text not in vectors]
        vectors.update(zip(new, embedder.vectors(new, device), strict=True))
        with suppress(CollectionError), embeddings.writing(folder) as stored:
            stored.add(vectors, [Entry(digest, _CUT, [text]) for digest, text in openings.items()])
        found |= {digest: vectors[text] for digest, text in openings.items()}
    return {digest: vector / embedder.SCALE for digest, vector in found.items()}
