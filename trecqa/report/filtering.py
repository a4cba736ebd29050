"""`report filter`: gather what is known of each run, and draw the figures that apply."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from trecqa.arguments import checked
from trecqa.errors import InputError
from trecqa.filtering.stream import Period
from trecqa.filtering.timeline import Timeline, check_filter_run, order_of, periods_of
from trecqa.report import by_topic, over_time
from trecqa.report.by_topic import ScoredRun
from trecqa.report.inputs import Notes, given_or_saved, guard_of, run_names, snapshot_of
from trecqa.report.page import Report
from trecqa.trec.filter_measures import score_filter
from trecqa.trec.mismatches import check_held, check_stream, check_topics, coverage, docnos_of
from trecqa.trec.qrels import Qrels, read_qrels
from trecqa.trec.runs import read_run, read_settings
from trecqa.trec.scores import align
from trecqa.trec.topics import Topic, read_topics
from trecqa.vocab.recognised import Recognised, recognised

# All that a report may have, so that their files can be checked before it is made.
SECTIONS = (
    *("summary", "by-topic", "leads", "primary", "secondary", "utility", "gains", "thresholds", "relevant"),
    *("deepest", "shallowest", "entities", "precision-recall", "curves", "topics"),
)


@checked
def filter_report(
    runs: Sequence[Path],
    qrels: Path,
    *,
    measure: str | None = None,
    topics: Path | None = None,
    train: Path | None = None,
    stream: Path | None = None,
) -> Report:
    """The topics and the training collection are by default those that the runs' settings name."""
    grades, notes, scored = read_qrels(qrels), Notes(), []
    for name, path in run_names(runs).items():
        settings, run = read_settings(path), align(read_run(path), grades)
        mismatches, record = check_filter_run(path, run, qrels, grades)
        notes.mismatches.extend(mismatches)
        scored.append(ScoredRun(name, path, run, score_filter(run, grades), settings, record))
    measure = measure or ("AP" if all(run.routing for run in scored) else "T11SU")
    if measure not in (known := next(iter(scored[0].scores.topics.values()))):
        raise InputError(f"unknown measure {measure!r}; the known ones are {', '.join(known)}")
    timelines = _timelines(scored, qrels, grades, stream, notes)

    def topics_in(path: Path) -> dict[str, Topic]:
        found = align({topic.id: topic for topic in read_topics(path)}, grades)
        check_topics(path, found, qrels, grades)
        return found

    saved = [own.settings.get("topics") for own in scored]
    if not (stated := given_or_saved(topics_in, topics, saved, notes) or {}):
        notes.omissions.append(
            "The figures on MeSH depth and entities are left out; give the topics with --topics."
        )
    titles = {id: topic.text() for id, topic in stated.items()}
    texts = {id: stated[id].text(("title", "description")) for id in grades if id in stated}

    def recognised_in(folder: Path) -> dict[str, Recognised]:
        with snapshot_of(folder) as snapshot, snapshot.vocabulary() as vocabulary:
            return recognised(texts, vocabulary)

    saved = [own.settings.get("train") for own in scored if texts]
    named = given_or_saved(recognised_in, train, saved, notes) or recognised(texts)
    deepest = {topic: max(found.depths) for topic, found in named.items() if found.depths}
    shallowest = {topic: min(found.depths) for topic, found in named.items() if found.depths}
    entities = {topic: found.entities for topic, found in named.items()}
    for own in scored:
        notes.omissions.extend(coverage(own.path, own.run, grades, "scored as empty"))
    figures = by_topic.Figures(scored, grades, titles, measure)
    sections = [
        figures.summary(),
        figures.against_median(),
        figures.leads(),
        *over_time.sections(timelines),
        figures.against("relevant", "Relevant documents", 7, figures.relevant(), log=True),
        figures.against("deepest", "Deepest MeSH term", 8, deepest),
        figures.against("shallowest", "Shallowest MeSH term", 9, shallowest),
        figures.against("entities", "Entities in the topic", 10, entities),
        figures.precision_and_recall(),
        figures.curves(),
        figures.table(),
    ]
    guard = guard_of(runs, qrels, topics, train, stream)
    return Report("Filtering", list(filter(None, sections)), notes.in_order(), guard)


def _timelines(
    scored: Sequence[ScoredRun], qrels: Path, grades: Qrels, stream: Path | None, notes: Notes
) -> list[Timeline]:
    """The runs that can be followed in time: by their own record, by their stream, or by another run's record."""
    periods_in = cache(_periods_in)
    first_recorded = next((own for own in scored if own.record), None)

    def holding(own: ScoredRun, name: str, periods: list[Period]) -> tuple[str, list[Period]]:
        """A stream with its name, if it holds the run's documents."""
        held = set(order_of(periods))
        notes.mismatches.extend(check_held(own.path, docnos_of(own.run), name, held.__contains__))
        return name, periods

    def stream_in(own: ScoredRun, folder: Path) -> tuple[str, list[Period]]:
        return holding(own, f"the stream {folder}", periods_in(folder))

    timelines = []
    for place, own in enumerate(scored):
        saved = [] if own.record else [own.settings.get("index")]
        found = given_or_saved(partial(stream_in, own), stream, saved, notes)
        if not (found or own.record) and first_recorded:
            found = holding(own, f"the stream of {first_recorded.path}", first_recorded.record)
        periods = own.record
        if found:
            name, of_stream = found
            notes.mismatches.extend(check_stream(qrels, grades, name, order_of(of_stream)))
            periods = periods or of_stream
        if own.routing:
            continue
        if periods:
            timelines.append(Timeline(own.name, place, own.run, periods, bool(own.record), grades))
        else:
            notes.omissions.append(
                f"{own.name} has no record of its snapshots; give its stream with -i to follow it in time."
            )
    return timelines


def _periods_in(folder: Path) -> list[Period]:
    with snapshot_of(folder) as snapshot:
        return periods_of(snapshot)
