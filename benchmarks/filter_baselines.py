"""What a researcher would write with scikit-learn, on TF-IDF vectors of the same stems as ours."""

from pathlib import Path

import numpy as np
from scipy.sparse import vstack
from scipy.special import logit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from benchmarks.filter_tasks import records_in, task_in
from trecqa.text.terms import keywords, stem
from trecqa.trec.runs import Run


def _stems(text: str) -> list[str]:
    return stem([word for word in keywords(text) if word.isalpha()])


class Baselines:
    def __init__(self, folder: Path, documents: int | None = None, min_df: int = 3) -> None:
        train, stream = records_in(folder, "train"), records_in(folder, "stream")[:documents]
        task, words = task_in(folder), TfidfVectorizer(analyzer=_stems, sublinear_tf=True, min_df=min_df)
        self.train = words.fit_transform(f"{record['title']} {record['text']}" for record in train)
        self.stream = words.transform(f"{record['title']} {record['text']}" for record in stream)
        self.words = words.transform(topic.text(("title", "description")) for topic in task.topics).toarray()
        self.topics, self.docnos = [topic.id for topic in task.topics], [record["id"] for record in stream]
        self.examples = np.array([[r["id"] in task.examples[t] for r in train] for t in self.topics])
        self.truth = np.array([[d in task.judgements[t] for d in self.docnos] for t in self.topics])

    def as_run(self, scores: np.ndarray, threshold: float = 0) -> Run:
        return {
            topic: {self.docnos[i]: float(row[i]) for i in np.flatnonzero(row > threshold)}
            for topic, row in zip(self.topics, scores, strict=True)
        }

    def linear_svc(self) -> np.ndarray:
        machines = (
            LinearSVC(class_weight="balanced", max_iter=10_000).fit(self.train, labels)
            for labels in self.examples
        )
        return np.array([machine.decision_function(self.stream) for machine in machines])

    def rocchio(self, threshold: float, topic_weight: float) -> Run:
        """Cosine to the topic's words, plus the mean relevant document, less a quarter of the mean wrong one."""
        sums = np.stack([np.zeros((len(self.topics), self.train.shape[1])), self.examples @ self.train])
        counts = np.stack([np.zeros(len(self.topics)), self.examples.sum(axis=1)])
        words, delivered = topic_weight * self.words, np.zeros(self.truth.shape)
        profiles = normalize(words + sums[1] / counts[1, :, None])
        for i, row in enumerate(self.stream):
            for topic in np.flatnonzero(profiles[:, row.indices] @ row.data > threshold):
                delivered[topic, i], side = 1, int(self.truth[topic, i])
                sums[side, topic, row.indices] += row.data
                counts[side, topic] += 1
                profile = (
                    words[topic] + np.array([-0.25, 1]) / np.maximum(counts[:, topic], 1) @ sums[:, topic]
                )
                profiles[topic] = profile / np.linalg.norm(profile)
        return self.as_run(delivered)

    def refitting(self, threshold: float) -> Run:
        """A logistic regression a topic, with unlabelled documents as negatives, refitted after each judgement."""
        judged: list[list[int]] = [[] for _ in self.topics]
        weights, delivered = np.zeros((len(self.topics), self.train.shape[1] + 1)), np.zeros(self.truth.shape)

        def refit(topic: int) -> None:
            labels = np.append(self.examples[topic], self.truth[topic, judged[topic]])
            model = LogisticRegression(C=10, class_weight="balanced", solver="liblinear")
            model.fit(vstack([self.train, self.stream[judged[topic]]]), labels)
            weights[topic] = np.append(model.coef_, model.intercept_)

        for topic in range(len(self.topics)):
            refit(topic)
        for i, row in enumerate(self.stream):
            for topic in np.flatnonzero(
                weights[:, row.indices] @ row.data + weights[:, -1] > logit(threshold)
            ):
                delivered[topic, i] = 1
                judged[topic].append(i)
                refit(topic)
        return self.as_run(delivered)
