"""Keeping the index in step with the tweets."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import msgspec
from django.db import transaction

from core import sql
from core.text import words
from core.times import to_unix_ms
from search import engines, labels
from search.engine import Document, Engine, Position
from tweets import text
from tweets.events import TweetChanged
from tweets.store import searching

BATCH = 500
# Twice the longest post on X, and still within what a tsvector can hold.
MAX_CHARACTERS = 50_000
MAX_ENTITIES = 500

# Advisory, so that a slow engine holds up no write to a tweet. Tweets share 1,024 of them, which
# keeps a big batch from filling Postgres's lock table, and they are taken in order.
_LOCK = sql.Prepared("""
    SELECT pg_advisory_xact_lock(hashtext('search.indexing'), slot) FROM (
        SELECT DISTINCT hashint8(id) & 1023 slot FROM unnest(%(ids)s::bigint[]) id ORDER BY slot
    ) slots
""")


def index_tweet(event: TweetChanged) -> None:
    if not event.is_retweet:
        index_tweets([event.tweet_id])


def index_tweets(tweet_ids: Iterable[int]) -> None:
    """Make the index agree with Postgres on these tweets, be they new, deleted or gone altogether.

    Call it after the write has committed: a transaction around it would keep all its locks.
    """
    remaining = iter(tweet_ids)
    while batch := set(islice(remaining, BATCH)):
        for engine in engines.written():
            _index(engine, batch)


def _index(engine: Engine, batch: set[int]) -> None:
    # A transaction for each engine, or an outage of one would undo the write to the other.
    with transaction.atomic():
        # Whoever writes last has read last, so a late writer cannot bring a deleted tweet back.
        sql.execute(_LOCK, ids=batch)
        if documents := list(_documents(batch)):
            engine.put(documents)
        if gone := batch - {document.position.tweet_id for document in documents}:
            engine.remove(gone)


def _documents(tweet_ids: set[int]) -> Iterator[Document]:
    for tweet in searching.to_index(tweet_ids):
        found = {labels.by(tweet.author_id), *_entity_labels(tweet)}
        if tweet.answered_id:
            found.add(labels.answering(tweet.answered_id))
        if tweet.has_media:
            found.add(labels.MEDIA)
        yield Document(
            Position(max(0, to_unix_ms(tweet.created_at)), tweet.id),
            words.split(f"{tweet.content_warning}\n{tweet.text}"[:MAX_CHARACTERS]),
            frozenset(found),
        )


def _entity_labels(tweet: Any) -> Iterator[str]:
    stored = msgspec.json.decode(tweet.entities or "{}")
    for tag in stored.get("hashtags", [])[:MAX_ENTITIES]:
        yield labels.hashtag(tag["text"])
    for tag in stored.get("cashtags", [])[:MAX_ENTITIES]:
        yield labels.cashtag(tag["text"])
    for mention in stored.get("mentions", [])[:MAX_ENTITIES]:
        yield labels.mentioning(int(mention["user_id"]))
    # The stored mentions leave out names that no account here has, which archives are full of.
    if "@" in tweet.text or "\uff20" in tweet.text:
        for written in text.extract(tweet.text[:MAX_CHARACTERS]).mentions[:MAX_ENTITIES]:
            yield labels.handle(written.text)
