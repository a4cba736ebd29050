"""A labelled set of documents, examined: its vectors, its faults, and the labels that would correct them."""

import numpy as np
from scipy.sparse import csr_array

from trecqa.errors import InputError
from trecqa.filtering import cleaning
from trecqa.filtering.method import Representation
from trecqa.filtering.svd import principal_axes, truncated_svd
from trecqa.filtering.vectoriser import Vectoriser
from trecqa.filtering.vectors import TfIdf, unit
from trecqa.snapshot import Snapshot
from trecqa.text.terms import WORD
from trecqa.trec.mismatches import check_held
from trecqa.trec.qrels import Qrels

NO_CLASS = "no class"  # of documents that are listed only as not relevant
_OPENING = 320  # characters of a text that stand in for a title
_RANK = 30  # the directions that are kept before each document is scaled to unit length
_OVERSAMPLING = 10  # more are found, since the last few come out roughly


class TrainingSet:
    """The documents that the qrels list and the collection has."""

    def __init__(self, snapshot: Snapshot, qrels: Qrels, overlap: float = 0.9) -> None:
        if not 0 < overlap < 1:
            raise InputError(f"the overlap must be a cosine between 0 and 1, not {overlap:g}")
        listed = {
            docno: snapshot.number(docno) for docno in sorted({d for own in qrels.values() for d in own})
        }
        self.folder, self.qrels, self.overlap = snapshot.folder, qrels, overlap
        self.docnos = [docno for docno, number in listed.items() if number is not None]
        rows = {docno: row for row, docno in enumerate(self.docnos)}
        members = {
            t: [rows[d] for d, grade in own.items() if grade > 0 and d in rows] for t, own in qrels.items()
        }
        self.classes = sorted(
            (topic for topic in members if members[topic]), key=lambda t: (-len(members[t]), t)
        )
        if not self.classes:
            raise InputError(
                f"{snapshot.folder} holds none of the relevant examples; name their collection with -i"
            )
        self.mismatches = check_held(
            "The training set", listed, f"the collection {snapshot.folder}", rows.__contains__
        )
        self.labels = np.zeros((len(rows), len(self.classes)), dtype=bool)
        for label, topic in enumerate(self.classes):
            self.labels[members[topic], label] = True
        if (unclassed := ~self.labels.any(axis=1)).any():
            self.classes, self.labels = [*self.classes, NO_CLASS], np.column_stack([self.labels, unclassed])
        numbers = np.array([listed[docno] for docno in self.docnos])
        documents = snapshot.documents(numbers)
        self.titles = [document.title or document.text[:_OPENING] for document in documents]
        self.bodiless = np.array(
            [d.text.strip() == d.title.strip() or not WORD.search(d.text) for d in documents]
        )
        vectoriser = Vectoriser(Representation())
        counts = vectoriser.training(vectoriser.stored(snapshot, numbers), [])[0].counts
        self.vectors = TfIdf(counts)(counts)[:, np.unique(counts.indices)]
        self.wordless = np.diff(self.vectors.indptr) == 0
        self.near_duplicates = cleaning.near_duplicates(self.vectors, self.labels, overlap)
        group = cleaning.duplicate_groups(self.near_duplicates, len(rows))
        self.fits = cleaning.held_out_fits(self.vectors, self.labels, group)
        self.corrected = cleaning.cleaned(self.labels, self.fits, group, self.wordless)

    def named(self, labels: np.ndarray) -> str:
        return " ".join(self.classes[label] for label in np.flatnonzero(labels))

    def cleaned_qrels(self) -> Qrels:
        qrels = {topic: dict(grades) for topic, grades in self.qrels.items()}
        for row, label in np.argwhere(self.labels != self.corrected).tolist():
            grades = qrels.get(self.classes[label], {})
            grades[self.docnos[row]] = int(self.corrected[row, label])
            if self.wordless[row]:  # it is no example of what is not relevant either
                del grades[self.docnos[row]]
        return qrels

    def overlaps(self) -> tuple[np.ndarray, np.ndarray]:
        """Classes by classes: the documents that they share, and the cosine of their centres."""
        members = csr_array(self.labels.T, dtype=np.float32)
        return (members @ members.T).toarray().astype(int), _cosines(unit(members @ self.vectors))


def _cosines(centres: csr_array) -> np.ndarray:
    """Between the centres, seen from their own mean: any two large classes share their field's common words."""
    products = (centres @ centres.T).toarray().astype(float)
    products += products.mean() - np.add.outer(means := products.mean(axis=0), means)
    lengths = np.sqrt(products.diagonal().clip(1e-6))
    return products / np.outer(lengths, lengths)


def project(vectors: csr_array) -> np.ndarray:
    """Documents by three dimensions. The labels play no part, so classes that lie apart do differ in words."""
    if not vectors.nnz:
        return np.zeros((vectors.shape[0], 3))
    rank = min(_RANK, len(vectors.indptr) // 4 + 2)
    left, squares = truncated_svd(vectors, rank=rank + _OVERSAMPLING)
    points = (left * np.sqrt(squares))[:, -rank:]
    # Without this, whatever the first directions do not describe would huddle at the origin.
    points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-6
    points -= points.mean(axis=0)
    points = points @ principal_axes(points, 3)[::-1].T
    return np.pad(points.astype(float), [(0, 0), (0, 3 - points.shape[1])])
