"""What an account owns, as the records of its export. Each list is read in pages, oldest first."""

from collections.abc import Iterable, Iterator
from typing import Any

from accounts.models import Edge, State
from attachments import uses
from attachments.models import Attachment
from attachments.models import State as MediaState
from core import metadata, sql
from core.times import rfc3339
from transfer.exports import polls, versions
from transfer.imports import origins
from transfer.imports.marks import KINDS
from transfer.readers.items import Kind
from tweets.links import tweet_url
from tweets.store import lookups, marks

PAGE = 500
MAX_GAP = 200  # Tweets of others, or deleted, between two of the account's in one thread.

Record = dict[str, Any]

_EDGES = """
    SELECT edge.id AS edge_id, edge.created_at AS since, account.id, username, state
    FROM {table} edge JOIN accounts_user account ON account.id = edge.{theirs}
    WHERE edge.{mine} = ANY(ARRAY[%(user)s::bigint]) AND edge.id > %(after)s
    ORDER BY edge.{mine}, edge.id LIMIT %(count)s
"""


def tweets(user_id: int, *, public: bool) -> Iterator[tuple[Record, list[Attachment]]]:
    """Either the public ones, or all the others."""
    for page in lookups.pages_by(user_id, PAGE, public=public):
        ids = [tweet.id for tweet in page]
        keys, media = origins.keys_of(ids), uses.by_tweet(ids)
        linked = (each for t in page for each in (t.reply_to_id, t.quote_of_id, t.retweet_of_id))
        parent_ids = {tweet.reply_to_id for tweet in page if tweet.reply_to_id}
        own_above = lookups.nearest_own_above(user_id, parent_ids, MAX_GAP + 1)
        continued: dict[int | None, int] = {k: own for k, own in own_above.items() if k != own}
        links = references(user_id, [*linked, *continued.values()])
        shown_polls = polls.of_tweets(page)
        history = versions.of_tweets(page)
        for tweet in page:
            record = {
                "id": str(tweet.id),
                "key": keys[tweet.id],
                "url": tweet_url(tweet.id),
                "created_at": rfc3339(tweet.created_at),
                "edited_at": tweet.edited_at and rfc3339(tweet.edited_at),
                "history": history.get(tweet.id, []),
                "text": tweet.text,
                "content_warning": tweet.content_warning or None,
                "sensitive": tweet.sensitive or tweet.marked_sensitive,
                "visibility": tweet.audience,
                "quote_policy": tweet.quote_policy,
                "language": tweet.language or None,
                "metadata": metadata.to_json(tweet.metadata),
                "reply_to": links.get(tweet.reply_to_id),
                "continues": links.get(continued.get(tweet.reply_to_id)),
                "quote_of": links.get(tweet.quote_of_id),
                "retweet_of": links.get(tweet.retweet_of_id),
                "poll": shown_polls.get(tweet.id),
                "mentions": (tweet.entities or {}).get("mentions", []),
            }
            yield record, [each for each in media[tweet.id] if each.state != MediaState.FAILED]


def marked(user_id: int, kind: Kind) -> Iterator[Record]:
    """Likes or bookmarks. They hold no text, because its authors may delete it later."""
    for page in marks.pages(KINDS[kind], user_id, PAGE):
        links = references(user_id, (mark.tweet_id for mark in page))
        for mark in page:
            yield {**links[mark.tweet_id], "created_at": rfc3339(mark.created_at)}


def accounts(user_id: int, edge: type[Edge], *, incoming: bool = False) -> Iterator[Record]:
    mine, theirs = ("target_id", "source_id") if incoming else ("source_id", "target_id")
    statement, after = _EDGES.format(table=edge._meta.db_table, mine=mine, theirs=theirs), 0
    while page := sql.named(statement, user=user_id, after=after, count=PAGE):
        after = page[-1].edge_id
        for row in page:
            if row.state != State.DELETED:
                yield {"id": str(row.id), "username": row.username, "since": rfc3339(row.since)}


def references(user_id: int, tweet_ids: Iterable[int | None]) -> dict[int | None, Record]:
    """How an export points at each of these tweets. Only the exporter's own have a key."""
    authors = lookups.author_ids({each for each in tweet_ids if each})
    keys = origins.keys_of([each for each, author_id in authors.items() if author_id == user_id])
    return {
        i: {"id": str(i), "author_id": str(author_id), "key": keys.get(i), "url": tweet_url(i)}
        for i, author_id in authors.items()
    }
