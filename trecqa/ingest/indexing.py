"""Bringing a collection up to date with the files under some paths."""

import json
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass

from sqlite_utils import Database

from trecqa import progress
from trecqa.errors import InputError
from trecqa.index import commits
from trecqa.ingest import reconcile, roots
from trecqa.ingest.committing import Committer
from trecqa.ingest.parser_pool import read_all
from trecqa.ingest.parsing import pack
from trecqa.ingest.reconcile import UNDER, Clash, Reconciler, stamps_under, under
from trecqa.ingest.roots import Options
from trecqa.ingest.survey import Change, Failure, Survey
from trecqa.readers.document import Columns
from trecqa.store.database import Store, set_setting, setting
from trecqa.store.paths import Globs, is_url

_FEEDS_AT_ONCE = 16


@dataclass(frozen=True)
class Indexed:
    """What a run of `index` did. The first four count documents."""

    added: int
    updated: int
    removed: int
    unchanged: int
    failed: list[Failure]
    unsupported: dict[str, int]  # files, by type
    clashes: list[Clash]
    untagged_words: int


def index(store: Store, paths: Sequence[str], changes: Mapping[str, object]) -> Indexed:
    """With no paths, refresh all that are followed. `changes` replace options that the paths had before."""
    if paths and not os.path.exists(store.file):
        if not any(os.path.exists(path) or is_url(path) for path in paths):
            raise InputError(f"cannot index {paths[0]}: there is no such file or folder")
        store.create()
    with store.lock():
        commits.repair(store)
        with store.writing() as db:
            chosen, before = roots.follow(db, paths, changes), _count(db)
            run = Reconciler((setting(db, "run") or 0) + 1)
            set_setting(db, "run", run.run)
        survey = Survey(store)
        for root, options in chosen.items():
            if not is_url(root):
                survey.visit(root, options)
        _read_files(Committer(survey, run))
        if urls := list(filter(is_url, chosen)):
            _read_feeds(Committer(survey, run), urls)
        with store.writing() as db:
            # A record that moved and changed came as a new document, and has just taken its old docno.
            updated = run.updated + len(run.clashed & _drop(store, db, survey.vanished))
            removed = before + run.inserted - updated - _count(db)
            unchanged = (_count_held(db, paths) if paths else _count(db)) - run.inserted
            clashes, untagged = run.clashes(db), untagged_words(db)
        commits.tidy(store)
    counts = run.inserted - updated, updated, removed, unchanged
    return Indexed(*counts, survey.failed, dict(survey.unsupported), clashes, untagged)


def remove(store: Store, paths: Sequence[str]) -> int:
    """Stop following these paths and drop their documents. Gives how many went."""
    with store.lock():
        commits.repair(store)
        with store.writing() as db:
            before, found = (
                _count(db),
                {path: (stamps_under(db, path), roots.load(db, path)) for path in paths},
            )
            for path, (sources, inner) in sorted(found.items()):
                if not sources and not inner:
                    raise InputError(f"nothing in {store.folder} comes from {path}; see `trecqa status`")
                for root in inner:
                    roots.drop(db, root)
                if roots.above(db, path):
                    roots.save(db, path, None)
            _drop(store, db, [source for sources, _ in found.values() for source in sources])
            removed = before - _count(db)
        commits.tidy(store)
    return removed


def untagged_words(db: Database) -> int:
    return int(db.execute("SELECT total(words) FROM untagged").fetchone()[0])


def _read_files(committer: Committer) -> None:
    changes = committer.survey.changes
    by_columns: dict[Columns, dict[str, int]] = {}
    for path, change in changes.items():
        by_columns.setdefault(change.options.columns, {})[path] = change.stamp[0]
    with progress.task("Reading", sum(change.stamp[0] for change in changes.values()), "B") as advance:
        for columns, sizes in by_columns.items():
            with closing(read_all(sizes, columns)) as batches:
                for batch in batches:
                    committer.add(batch)
                    advance(sum(sizes[part.source] for part in batch.parts if part.finished or part.failure))
        committer.commit()


def _read_feeds(committer: Committer, urls: Sequence[str]) -> None:
    from trecqa.ingest.feeds import fetch

    survey, fetched = committer.survey, {}
    with survey.store.reading() as db:
        conditions = {url: json.loads(setting(db, url) or "{}") for url in urls if stamps_under(db, url)}
    with ThreadPoolExecutor(_FEEDS_AT_ONCE) as threads:
        for url, future in [(url, threads.submit(fetch, url, conditions.get(url, {}))) for url in urls]:
            try:
                feed = future.result()
            except InputError as error:
                survey.fail(url, str(error))
                continue
            survey.changes[url], fetched[url] = Change((0, 0, 0), Options(), Globs([]), True), feed.conditions
            for batch in pack([(url, feed.documents)]):
                committer.add(batch)
    committer.commit()
    with survey.store.writing() as db:
        for url in urls:
            if url in fetched:
                set_setting(db, url, json.dumps(fetched[url]))
            elif url not in conditions:
                roots.drop(db, url)  # it has never been read, and may be misspelt


def _drop(store: Store, db: Database, sources: Sequence[str]) -> set[int]:
    """Forget these sources. Gives the documents that got a docno back which had been taken."""
    for source in sources:
        reconcile.forget(db, source)
    renamed = reconcile.settle(db)
    for row in commits.rows(db):
        if any(row.first <= document <= row.last for document in renamed):
            commits.rebuild(store, db, row)
    if sources:
        commits.mark(db)
    return renamed


def _count(db: Database) -> int:
    return db.execute("SELECT count(*) FROM documents").fetchone()[0]


def _count_held(db: Database, paths: Sequence[str]) -> int:
    query = f"SELECT document FROM sources JOIN holdings ON source = id WHERE {UNDER}"
    return len({row[0] for path in paths for row in db.conn.execute(query, under(path))})
