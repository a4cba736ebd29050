"""`report filter`: gather what is known of each run, and draw the figures that apply."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path

from trecqa.errors import InputError
from trecqa.filtering.stream import Period
from trecqa.filtering.timeline import Timeline, check_filter_run, order_of, periods_of
from trecqa.report import by_topic, over_time
from trecqa.report.by_topic import Scored
from trecqa.report.inputs import given_or_saved, guard_of, run_names, snapshot_of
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
    grades, paths = read_qrels(qrels), run_names(runs)
    settings = {name: read_settings(path) for name, path in paths.items()}
    doubts: list[str] = []  # whether the inputs fit, which is said first
    notes: list[str] = []
    scored, records = [], {}
    for name, path in paths.items():
        run = align(read_run(path), grades)
        unfit, records[name] = check_filter_run(path, run, qrels, grades)
        doubts += unfit
        scored.append(Scored(name, run, score_filter(run, grades), settings[name].get("mode") == "routing"))
    measure = measure or ("AP" if all(run.routing for run in scored) else "T11SU")
    if measure not in (known := next(iter(scored[0].scores.topics.values()))):
        raise InputError(f"unknown measure {measure!r}; the known ones are {', '.join(known)}")

    followed = _timelines(scored, paths, records, qrels, grades, stream, doubts, notes)

    def topics_in(path: Path) -> dict[str, Topic]:
        found = align({topic.id: topic for topic in read_topics(path)}, grades)
        check_topics(path, found, qrels, grades)
        return found

    saved = [own.get("topics") for own in settings.values()]
    if not (stated := given_or_saved(topics_in, topics, saved, notes) or {}):
        notes.append("The figures on MeSH depth and entities are left out; give the topics with --topics.")
    titles = {id: topic.text() for id, topic in stated.items()}
    texts = {id: stated[id].text(("title", "description")) for id in grades if id in stated}

    def recognised_in(folder: Path) -> dict[str, Recognised]:
        with snapshot_of(folder) as snapshot, snapshot.vocabulary() as vocabulary:
            return recognised(texts, vocabulary)

    saved = [own.get("train") for own in settings.values() if texts]
    named = given_or_saved(recognised_in, train, saved, notes) or recognised(texts)
    notes += [
        note for own in scored for note in coverage(paths[own.name], own.run, grades, "scored as empty")
    ]
    figures = by_topic.Figures(scored, grades, titles, measure)
    sections = [
        figures.summary(),
        figures.against_median(),
        figures.leads(),
        *over_time.sections(followed),
        figures.against("relevant", "Relevant documents", 7, figures.relevant(), log=True),
        figures.against(
            "deepest", "Deepest MeSH term", 8, {t: max(n.depths) for t, n in named.items() if n.depths}
        ),
        figures.against(
            "shallowest", "Shallowest MeSH term", 9, {t: min(n.depths) for t, n in named.items() if n.depths}
        ),
        figures.against("entities", "Entities in the topic", 10, {t: n.entities for t, n in named.items()}),
        figures.precision_and_recall(),
        figures.curves(),
        figures.table(),
    ]
    guard = guard_of(runs, qrels, topics, train, stream)
    return Report("Filtering", list(filter(None, sections)), list(dict.fromkeys(doubts + notes)), guard)


def _timelines(
    scored: Sequence[Scored],
    paths: Mapping[str, Path],
    records: Mapping[str, list[Period]],
    qrels: Path,
    grades: Qrels,
    stream: Path | None,
    doubts: list[str],
    notes: list[str],
) -> list[Timeline]:
    """The runs that can be followed in time: by their own record, by their stream, or by another run's record."""
    followed = []

    def fitting(own: Scored, name: str, periods: list[Period]) -> tuple[str, list[Period]]:
        doubts.extend(
            check_held(paths[own.name], docnos_of(own.run), name, set(order_of(periods)).__contains__)
        )
        return name, periods

    def stream_in(own: Scored, folder: Path) -> tuple[str, list[Period]]:
        return fitting(own, f"the stream {folder}", periods_in(folder))

    periods_in, lender = cache(_periods_in), next(filter(records.get, records), None)
    for place, own in enumerate(scored):
        record = records[own.name]
        saved = [] if record else [read_settings(paths[own.name]).get("index")]
        found = given_or_saved(partial(stream_in, own), stream, saved, notes)
        if not found and not record and lender:
            found = fitting(own, f"the stream of {paths[lender]}", records[lender])
        if found:
            doubts += check_stream(qrels, grades, found[0], order_of(found[1]))
        periods = found[1] if found else []
        if not own.routing and (known_order := record or periods):
            followed.append(Timeline(own.name, place, own.run, known_order, bool(record), grades))
        elif not own.routing:
            notes.append(
                f"{own.name} has no record of its snapshots; give its stream with -i to follow it in time."
            )
    return followed


def _periods_in(folder: Path) -> list[Period]:
    with snapshot_of(folder) as snapshot:
        return periods_of(snapshot)
