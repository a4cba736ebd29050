"""Bringing a collection up to date with the files under some paths."""

import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass

from sqlite_utils import Database

from trecqa import progress
from trecqa.errors import InputError
from trecqa.index import commits
from trecqa.ingest.committing import Committer
from trecqa.ingest.following import follow
from trecqa.ingest.logins import split_login
from trecqa.ingest.parser_pool import read_all
from trecqa.ingest.reconcile import Reconciler
from trecqa.ingest.survey import Failure, Survey
from trecqa.readers.document import Columns
from trecqa.store import documents, records, roots, segments, sources, tagged
from trecqa.store.database import Store
from trecqa.store.paths import is_url
from trecqa.store.records import Clash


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
    kept_out: list[str]  # paths that were met, and that `remove` had taken out
    unembedded_words: int = 0  # that `Collection.index` left to `embed`
    advice: str = ""  # why nothing was read, and what to type


def index(store: Store, paths: Sequence[str], changes: Mapping[str, object]) -> Indexed:
    """With no paths, refresh all that are followed. `changes` replace options that the paths had before."""
    named = dict(map(split_login, paths))  # so that a password is never a root, a source or in a message
    paths = list(named)
    if paths and not os.path.exists(store.file):
        if not any(os.path.exists(path) or is_url(path) for path in paths):
            raise InputError(f"cannot index {paths[0]}: there is no such file or folder")
        store.create()
    with store.lock():
        commits.repair(store)
        with store.writing() as db:
            chosen, before = follow(db, paths, changes), documents.count(db)
            run = sources.begin_run(db)
        survey = Survey(store)
        for root, options in chosen.items():
            if not is_url(root):
                survey.visit(root, options)
        committer = Committer(survey, Reconciler(run))
        _read_files(committer)
        if urls := list(filter(is_url, chosen)):
            from trecqa.ingest.polling import poll

            poll(committer, urls, named)
        done = committer.reconciler
        with store.writing() as db:
            # A record that moved and changed came as a new document, and has just taken its old docno.
            updated = done.updated + len(done.clashed & _drop(store, db, survey.vanished))
            removed = before + done.inserted - updated - documents.count(db)
            unchanged = (sources.count_held(db, paths) if paths else documents.count(db)) - done.inserted
            clashes, untagged = records.clashes(db, done.clashed), tagged.words_waiting(db)
        commits.maintain(store)
    counts = done.inserted - updated, updated, removed, unchanged
    advice = "" if any(counts) or survey.failed or urls else survey.advice()
    return Indexed(
        *counts, survey.failed, dict(survey.unsupported), clashes, untagged, survey.kept_out, advice=advice
    )


def remove(store: Store, paths: Sequence[str]) -> int:
    """Stop following these paths and drop their documents. Gives how many went."""
    paths = [split_login(path)[0] for path in paths]
    with store.lock():
        commits.repair(store)
        with store.writing() as db:
            before = documents.count(db)
            found = {path: (sources.stamps_under(db, path), roots.load(db, path)) for path in paths}
            for path, (held, inner) in sorted(found.items()):
                if not held and not inner:
                    raise InputError(f"nothing in {store.folder} comes from {path}; see `trecqa status`")
                roots.drop_under(db, path)
                roots.keep_out(db, path)
            _drop(store, db, [source for held, _ in found.values() for source in held])
            removed = before - documents.count(db)
        commits.maintain(store)
    return removed


def _read_files(committer: Committer) -> None:
    changes = committer.survey.changes
    by_columns: dict[Columns, dict[str, int]] = {}
    for path, change in changes.items():
        by_columns.setdefault(change.options.columns, {})[path] = change.stamp[0]
    with progress.task("Reading", sum(change.stamp[0] for change in changes.values()), "B") as advance:
        for columns, sizes in by_columns.items():
            named = {path for path in sizes if changes[path].named}
            with closing(read_all(sizes, columns, named)) as batches:
                for batch in batches:
                    committer.add(batch)
                    advance(sum(sizes[part.source] for part in batch.parts if part.ended))
                    del batch  # so that a commit can free its text before it inverts its tokens
        committer.commit()


def _drop(store: Store, db: Database, paths: Sequence[str]) -> set[int]:
    """Forget these sources. Gives the documents that got a docno back which had been taken."""
    for path in paths:
        sources.forget(db, path)
    renamed = records.settle_clashes(db)
    for row in segments.rows(db):
        if any(row.first <= document <= row.last for document in renamed):
            commits.rebuild(store, db, row)
    if paths:
        segments.new_commit(db)
    return renamed
