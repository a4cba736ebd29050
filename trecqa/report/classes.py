"""`report classes`: a training set in three dimensions, and what cleaning would change."""

from collections import Counter

import numpy as np
from scipy.sparse import csr_array

from trecqa.errors import InputError
from trecqa.filtering import cleaning
from trecqa.filtering.method import Representation
from trecqa.filtering.reading import Reader
from trecqa.filtering.vectors import TfIdf, unit
from trecqa.report.page import Report, Section
from trecqa.report.plots import COLOURS, GREY, Plot, axes, axis, labelled, short, trace
from trecqa.snapshot import Snapshot
from trecqa.text.terms import WORD
from trecqa.trec.qrels import Qrels

_THEMES = 30  # the directions that are kept before each document is scaled to unit length
_OVERLAPPING = (
    0.5  # the share of the smaller class, or the cosine of the centres, from which a pair is listed
)
_PLOTTED_PAIRS = 15
_CAMERA = {"eye": {"x": 1.1, "y": 1.5, "z": 0.7}, "center": {"x": 0, "y": 0, "z": -0.12}}
NO_CLASS = "no class"  # of documents that are listed only as not relevant


class TrainingSet:
    """The documents that the qrels list and the collection has."""

    def __init__(self, snapshot: Snapshot, qrels: Qrels, overlap: float = 0.9) -> None:
        if not 0 < overlap < 1:
            raise InputError(f"the overlap must be a cosine between 0 and 1, not {overlap:g}")
        listed = {
            docno: snapshot.number(docno) for docno in sorted({d for own in qrels.values() for d in own})
        }
        self.qrels, self.overlap = qrels, overlap
        self.missing = [docno for docno, number in listed.items() if number is None]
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
        self.labels = np.zeros((len(rows), len(self.classes)), dtype=bool)
        for label, topic in enumerate(self.classes):
            self.labels[members[topic], label] = True
        if (unclassed := ~self.labels.any(axis=1)).any():
            self.classes, self.labels = [*self.classes, NO_CLASS], np.column_stack([self.labels, unclassed])
        numbers = np.array([listed[docno] for docno in self.docnos])
        documents = snapshot.documents(numbers)
        self.titles = [short(document.title or document.text) for document in documents]
        self.bodiless = np.array(
            [d.text.strip() == d.title.strip() or not WORD.search(d.text) for d in documents]
        )
        reader = Reader(Representation())
        counts = reader.training(reader.stored(snapshot, numbers), [])[0].counts
        self.vectors = TfIdf(counts)(counts)[:, np.unique(counts.indices)]
        self.wordless = np.diff(self.vectors.indptr) == 0
        self.twins = cleaning.near_duplicates(self.vectors, self.labels, overlap)
        family = cleaning.families(self.twins, len(rows))
        self.fits = cleaning.held_out_fits(self.vectors, self.labels, family)
        self.mended = cleaning.cleaned(self.labels, self.fits, family, self.wordless)

    def describe(self, row: int) -> list[str]:
        """A document's docno, title and classes."""
        return [self.docnos[row], self.titles[row], self.named(self.labels[row])]

    def named(self, labels: np.ndarray) -> str:
        return " ".join(self.classes[label] for label in np.flatnonzero(labels))

    def cleaned_qrels(self) -> Qrels:
        qrels = {topic: dict(grades) for topic, grades in self.qrels.items()}
        for row, label in np.argwhere(self.labels != self.mended).tolist():
            grades = qrels.get(self.classes[label], {})
            grades[self.docnos[row]] = int(self.mended[row, label])
            if self.wordless[row]:  # it is no example of what is not relevant either
                del grades[self.docnos[row]]
        return qrels


def classes_report(examples: TrainingSet) -> Report:
    faults = [
        _empty(examples),
        _duplicates(examples),
        _overlaps(examples),
        _doubts(examples),
        _changes(examples),
    ]
    counts = [
        len(examples.docnos),
        len(set(examples.classes) - {NO_CLASS}),
        *(len(section.rows) for section in faults),
    ]
    header = ["documents", "classes", *(section.title.lower() for section in faults)]
    summary = Section(
        "summary", "Summary", "The training set is the documents that the qrels list.", header, [counts]
    )
    notes = []
    if missing := examples.missing:
        notes.append(f"The collection lacks {len(missing):,} of the listed documents, such as {missing[0]}.")
    return Report("Training set", [summary, _projection(examples), *faults], notes)


def project(vectors: csr_array) -> np.ndarray:
    """Documents by three dimensions. The labels play no part, so classes that lie apart do differ in words."""
    from sklearn.utils.extmath import randomized_svd

    if not vectors.nnz:
        return np.zeros((vectors.shape[0], 3))
    left, strengths, _ = randomized_svd(vectors, min(_THEMES, len(vectors.indptr) // 4 + 2), random_state=0)
    # Without this, whatever the first directions do not describe would huddle at the origin.
    points = left * strengths
    points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-6
    points -= points.mean(axis=0)
    points = points @ np.linalg.svd(points, full_matrices=False).Vh[:3].T
    return np.pad(points.astype(float), [(0, 0), (0, 3 - points.shape[1])])


def _projection(examples: TrainingSet) -> Section:
    points, home = project(examples.vectors), cleaning.rarest(examples.labels)
    facts = list(map(examples.describe, range(len(points))))
    largest = [label for label, _ in Counter(home.tolist()).most_common(len(COLOURS))]
    groups = [
        (short(examples.classes[label], 30), COLOURS[i], home == label) for i, label in enumerate(largest)
    ]
    groups.append(("other classes", GREY, ~np.isin(home, largest)))
    traces = [
        trace(
            f"{name} ({len(rows):,})",
            shade,
            points[rows, 0].tolist(),
            points[rows, 1].tolist(),
            hover=(f"{facts[row][1]}\n{facts[row][0]}\n{short(facts[row][2])}" for row in rows),
            z=points[rows, 2].tolist(),
            customdata=[np.flatnonzero(examples.labels[row]).tolist() for row in rows],
            type="scatter3d",
            mode="markers",
            marker={"color": shade, "size": 7 if len(points) <= 200 else 4 if len(points) <= 2000 else 2},
        )
        for name, shade, chosen in groups
        if (rows := np.flatnonzero(chosen).tolist())
    ]
    bare = {"title": {"text": ""}, "showticklabels": False, "showspikes": False}
    layout = {
        "scene": {"xaxis": bare, "yaxis": bare, "zaxis": bare, "aspectmode": "cube", "camera": _CAMERA},
        "legend": {"itemsizing": "constant", "y": 0.9},
        "margin": {"t": 0, "r": 0, "b": 0, "l": 0},
        "height": 600,
    }
    return Section(
        "projection",
        "Projection",
        "Documents with like words lie close. Drag to turn, scroll to zoom, and point at a document for its title. "
        "One with several classes has the colour of its rarest.",
        ["docno", "title", "classes", "x", "y", "z"],
        [[*own, *point] for own, point in zip(facts, points.tolist(), strict=True)],
        Plot(traces, layout, examples.classes),
    )


def _empty(examples: TrainingSet) -> Section:
    rows = [
        [*examples.describe(row), "no words" if examples.wordless[row] else "only a title"]
        for row in np.flatnonzero(examples.wordless | examples.bodiless).tolist()
    ]
    caption = "Cleaning drops the labels of a document with no words. A title is enough to learn from."
    return Section("empty", "Empty texts", caption, ["docno", "title", "classes", "has"], rows)


def _duplicates(examples: TrainingSet) -> Section:
    return Section(
        "duplicates",
        "Near duplicates",
        f"Documents with different labels and a cosine over {examples.overlap:g}. Cleaning gives them all the "
        "labels of the one that the other documents support best.",
        ["cosine", "docno", "title", "classes", "other docno", "other title", "other classes"],
        [[t.cosine, *examples.describe(t.first), *examples.describe(t.second)] for t in examples.twins],
    )


def _cosines(centres: csr_array) -> np.ndarray:
    """Between the centres, seen from their own mean: any two large classes share their field's common words."""
    products = (centres @ centres.T).toarray().astype(float)
    products += products.mean() - np.add.outer(means := products.mean(axis=0), means)
    lengths = np.sqrt(products.diagonal().clip(1e-6))
    return products / np.outer(lengths, lengths)


def _overlaps(examples: TrainingSet) -> Section:
    members, names = csr_array(examples.labels.T, dtype=np.float32), examples.classes
    cosines, sizes = _cosines(unit(members @ examples.vectors)), examples.labels.sum(axis=0)
    shared = (members @ members.T).toarray().astype(int)
    shares = shared / np.minimum.outer(sizes, sizes)
    listed = np.argwhere(np.triu(np.maximum(cosines, shares) >= _OVERLAPPING, 1)).tolist()
    pairs = sorted(
        map(tuple, listed), key=lambda pair: -cosines[pair] - shared[pair] / sizes[list(pair)].max()
    )
    top = pairs[:_PLOTTED_PAIRS]
    traces = [
        trace(
            name,
            shade,
            [values[pair] for pair in top],
            range(len(top)),
            type="bar",
            orientation="h",
            hoverinfo="x",
        )
        for name, shade, values in [
            ("cosine of the centres", COLOURS[0], cosines),
            ("share", COLOURS[3], shares),
        ]
    ]
    upright = labelled([f"{names[a]} and {names[b]}" for a, b in top]) | {"autorange": "reversed"}
    return Section(
        "overlaps",
        "Overlapping classes",
        "Pairs whose centres have a cosine of 0.5, or that share half the documents of the smaller class. A method "
        "that needs disjoint classes will confuse them; merge them if they mean the same.",
        ["class", "documents", "other class", "other documents", "shared", "share", "cosine"],
        [
            [names[a], int(sizes[a]), names[b], int(sizes[b]), int(shared[a, b]), shares[a, b], cosines[a, b]]
            for a, b in pairs
        ],
        Plot(traces, axes(axis(range=[0, 1]), upright, height=100 + 28 * len(top))) if top else None,
        listed=True,
    )


def _doubts(examples: TrainingSet) -> Section:
    names, unchecked = examples.classes, np.isnan(examples.fits).all(axis=0).sum()
    return Section(
        "wrong-labels",
        "Probable wrong labels",
        "A classifier that learned from the other documents rejects these labels and prefers another class, to which "
        "cleaning moves them. A typical member of a class has a fit of 1, and a typical outsider 0. "
        f"Classes too small or too diffuse to learn are not checked: {unchecked:,} of {len(names):,}.",
        ["docno", "title", "class", "fit", "likelier class", "its fit"],
        [
            [*examples.describe(d.document)[:2], names[d.label], d.fit, names[d.rival], d.rival_fit]
            for d in cleaning.doubts(examples.labels, examples.fits)
        ],
    )


def _changes(examples: TrainingSet) -> Section:
    changed = np.flatnonzero((examples.labels != examples.mended).any(axis=1)).tolist()
    rows = [[*examples.describe(row), examples.named(examples.mended[row])] for row in changed]
    caption = "How the qrels that --clean writes differ from those given. No class loses its last example."
    return Section("changes", "Changes", caption, ["docno", "title", "classes", "after cleaning"], rows)
