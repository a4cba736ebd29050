"""Bringing a collection up to date with the feeds that it follows."""

import json
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

from sqlite_utils import Database

from trecqa.ingest.committing import Committer
from trecqa.ingest.fetching import FeedState, fetch
from trecqa.ingest.parsing import pack
from trecqa.ingest.survey import Change
from trecqa.store import roots, sources
from trecqa.store.meta import set_setting, setting
from trecqa.store.roots import RootOptions

_AT_ONCE = 16


def poll(committer: Committer, urls: Sequence[str], named: Mapping[str, str]) -> None:
    """`named` has what the user named in this run, each with its login or an empty one."""
    survey = committer.survey
    with survey.store.reading() as db:
        read_before = {url for url in urls if sources.stamps_under(db, url)}
        states = {url: _state(db, url, named.get(url, ""), url in read_before) for url in urls}
    due = [url for url in urls if states[url].not_before <= time.time()]
    for url in urls:
        if url in named and url not in due:
            survey.fail(url, states[url].refusal)
    dropped = []
    with ThreadPoolExecutor(_AT_ONCE) as threads:
        for url, feed in zip(due, threads.map(fetch, due, [states[url] for url in due]), strict=True):
            states[url] = feed.state
            if not feed.failure:
                survey.changes[url] = Change((0, 0, 0), RootOptions(), [], True)
                for batch in pack([(url, feed.documents)]):
                    committer.add(batch)
                continue
            survey.fail(url, feed.failure)
            if url not in read_before and feed.state.not_before <= time.time():
                dropped.append(url)  # it may be misspelt
    committer.commit()
    with survey.store.writing() as db:
        for url in due:
            if url in dropped:
                roots.drop(db, url)
            else:
                set_setting(db, url, json.dumps({"state": asdict(states[url])}))


def _state(db: Database, url: str, login: str, read_before: bool) -> FeedState:
    state = FeedState(**json.loads(setting(db, url) or "{}").get("state", {}))
    if login and login != state.login:
        return FeedState(login)
    return state if read_before else replace(state, conditions={})
