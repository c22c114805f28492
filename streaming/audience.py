"""Which topics a change may concern. These are only candidates: `streaming.reader` decides."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from accounts.audiences import Audience
from core import sql
from streaming.batch import Batch, addressees
from streaming.changes import Change, Notified, Posted, Revised
from streaming.streams import Registry
from streaming.topics import Kind, Topic

_FIRST = """
    SELECT wanted, ARRAY(
        SELECT {reader} FROM {table} WHERE {followed} = ANY(ARRAY[wanted])
        ORDER BY {followed} LIMIT %(count)s
    ) FROM unnest(%(followed)s::{type}[]) wanted
"""
_AMONG = """
    SELECT {followed}, array_agg({reader}) FROM {table}
    WHERE {followed} = ANY(%(followed)s::{type}[]) AND {reader} = ANY(%(readers)s::bigint[])
    GROUP BY {followed}
"""
_FOLLOWING_ANY_TAG = """
    SELECT DISTINCT user_id FROM preferences_followedtag WHERE user_id = ANY(%(readers)s::bigint[])
"""
_LEAST_FETCHED = 100


class _Edges(NamedTuple):
    table: str
    reader: str
    followed: str
    type: str = "bigint"

    def readers_of(
        self, followed: Collection[Any], connected: Collection[int]
    ) -> defaultdict[Any, list[int]]:
        """The work is bounded by how many are connected, however many followers there are."""
        found: defaultdict[Any, list[int]] = defaultdict(list)
        if not (followed and connected):
            return found
        names, count, many = self._asdict(), max(len(connected), _LEAST_FETCHED) + 1, []
        for key, readers in sql.rows(_FIRST.format(**names), followed=followed, count=count):
            if len(readers) == count:
                many.append(key)
            else:
                found[key] = [each for each in readers if each in connected]
        if many:
            found.update(sql.rows(_AMONG.format(**names), followed=many, readers=list(connected)))
        return found


_FOLLOWS = _Edges("accounts_follow", "source_id", "target_id")
_LIST_MEMBERS = _Edges("preferences_listmember", "list_id", "target_id")
_FOLLOWED_TAGS = _Edges("preferences_followedtag", "user_id", "folded", "text")


def by_topic(batch: Batch, registry: Registry) -> dict[Topic, list[Change]]:
    finder, found = _Finder(batch, registry), defaultdict(list)
    for change in batch.changes:
        for kind, keys in finder.keys_for(change):
            subscribed = registry.keys(kind)
            for key in keys:
                if key in subscribed:
                    found[Topic(kind, key)].append(change)
    return found


class _Finder:
    def __init__(self, batch: Batch, registry: Registry) -> None:
        self._batch, self._registry = batch, registry
        self._homes = homes = registry.keys(Kind.HOME)
        authors = {author for change in batch.changes for author in self._authors(change)}
        self._followers = _FOLLOWS.readers_of(authors, homes)
        self._lists = _LIST_MEMBERS.readers_of(authors, registry.keys(Kind.LIST))
        self._tag_followers = _FOLLOWED_TAGS.readers_of(set().union(*batch.tags.values()), homes)
        # A revision has only the hashes of its tags.
        has_hashes = homes and any(isinstance(c, Revised) and c.tags for c in batch.changes)
        self._with_tags = sql.column(_FOLLOWING_ANY_TAG, readers=list(homes)) if has_hashes else []

    def keys_for(self, change: Change) -> Iterator[tuple[Kind, Collection[int]]]:
        if isinstance(change, Notified):
            yield Kind.NOTIFICATIONS, [change.recipient_id]
        elif isinstance(change, Posted | Revised):
            yield from self._for_tweet(change)
        else:
            yield Kind.HOME, self._homes

    def _for_tweet(self, change: Posted | Revised) -> Iterator[tuple[Kind, Collection[int]]]:
        batch, authors = self._batch, self._authors(change)
        homes = authors.union(*(self._followers[each] for each in authors))
        lists = set[int]().union(*(self._lists[each] for each in authors))
        if isinstance(change, Posted):
            tweet, tags = batch.tweets[change.id], batch.tag_keys[change.id]
            homes.update(*(self._tag_followers[tag] for tag in batch.tags[change.id]))
        else:
            tweet, tags = batch.undeleted[change.tweet_id], set(change.tags)
            homes.update(addressees(tweet, change), self._with_tags if tags else ())
            if tweet.id not in batch.shares:
                homes.update(self._homes)
                lists.update(self._registry.keys(Kind.LIST))
        yield Kind.HOME, homes
        yield Kind.LIST, lists
        if tweet.audience is Audience.MENTIONED:
            yield Kind.CONVERSATIONS, {tweet.author_id, *tweet.mentioned}
        elif tweet.audience is Audience.PUBLIC and not tweet.retweet_of:
            yield from ((Kind.TAG, tags), (Kind.PUBLIC, [0]), (Kind.PUBLIC_MEDIA, [0]))

    def _authors(self, change: Change) -> set[int]:
        """Those whose followers may have the tweet on display."""
        batch = self._batch
        if isinstance(change, Posted):
            tweets = [batch.tweets[change.id]]
        elif isinstance(change, Revised):
            tweets = [batch.tweets[change.tweet_id], *batch.shares.get(change.tweet_id, ())]
        else:
            return set()
        return {each.author_id for each in tweets if each.audience is not Audience.MENTIONED}
