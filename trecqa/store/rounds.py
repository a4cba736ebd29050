"""Rounds of screening: stretches of a topic's judgements that were made, best first, on the same documents.

A run of noes shows that little is left only if they were the best that was on offer. Examples and imported
judgements were not, and no judgement says anything of documents that came after it.
"""

import json
from typing import NamedTuple

from sqlite_utils import Database

from trecqa.store.documents import last_id
from trecqa.store.meta import set_setting, setting
from trecqa.store.topics import StandingTopic

_KEPT = 100  # rounds


class Round(NamedTuple):
    story: int  # the id of the last story before it
    document: int  # the id of the collection's last document when it began


def load(db: Database, topic: StandingTopic) -> list[Round]:
    """Oldest first."""
    return [Round(*pair) for pair in json.loads(setting(db, f"rounds {topic.id}") or "[]")]


def begin(db: Database, topic: StandingTopic, afresh: bool = False) -> None:
    """Begin a round if documents have come since the last. `afresh` forgets the earlier ones."""
    earlier = [] if afresh else load(db, topic)
    if not earlier or earlier[-1].document != last_id(db):
        [(story,)] = db.conn.execute("SELECT ifnull(max(id), 0) FROM stories WHERE topic = ?", [topic.id])
        set_setting(db, f"rounds {topic.id}", json.dumps([*earlier[-_KEPT:], (story, last_id(db))]))
