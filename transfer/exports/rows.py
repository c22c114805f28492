"""What an account owns, as the records of its export. Each list is read in pages, oldest first."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec

from accounts.models import Edge, State
from attachments.models import Attachment, Use
from attachments.models import State as MediaState
from core import sql
from core.times import rfc3339
from transfer.imports import marks
from transfer.imports.origins import key_sql
from transfer.readers.items import Kind
from tweets.links import tweet_url

PAGE = 500

Record = dict[str, Any]

# The id of a linked tweet, its author's, and its key if it is the exporter's own.
_LINK = f"""(
    SELECT json_build_array(linked.id, linked.author_id,
        CASE WHEN linked.author_id = %(user)s THEN {key_sql("linked.id")} END)
    FROM tweets_tweet linked WHERE linked.id = {{}}
)"""
_TWEETS = f"""
    SELECT t.id, {key_sql("t.id")}, created_at, text, content_warning,
        sensitive OR marked_sensitive, (entities -> 'mentions')::text,
        {_LINK.format("t.reply_to_id")},
        {_LINK.format("t.quote_of_id")}, {_LINK.format("t.retweet_of_id")}
    FROM tweets_tweet t
    WHERE author_id = ANY(ARRAY[%(user)s::bigint]) AND id > %(after)s
        AND deleted_at IS NULL AND NOT taken_down
    ORDER BY author_id, id LIMIT %(count)s
"""
_MARKS = f"""
    SELECT id, created_at, {_LINK.format("mark.tweet_id")} FROM {{}} mark
    WHERE user_id = ANY(ARRAY[%(user)s::bigint]) AND id > %(after)s
    ORDER BY user_id, id LIMIT %(count)s
"""
_EDGES = """
    SELECT edge.id, edge.created_at, account.id, username, state
    FROM {table} edge JOIN accounts_user account ON account.id = edge.{theirs}
    WHERE edge.{mine} = ANY(ARRAY[%(user)s::bigint]) AND edge.id > %(after)s
    ORDER BY edge.{mine}, edge.id LIMIT %(count)s
"""


def tweets(user_id: int) -> Iterator[tuple[Record, list[Attachment]]]:
    for page in _pages(_TWEETS, user_id):
        shown = Attachment.objects.filter(tweet_id__in=[row[0] for row in page], use=Use.TWEET)
        media = defaultdict(list)
        for attachment in shown.exclude(state=MediaState.FAILED).order_by("position"):
            media[attachment.tweet_id].append(attachment)
        for tweet_id, key, created_at, text, warning, sensitive, mentions, *links in page:
            reply_to, quote_of, retweet_of = (link and _linked(*link) for link in links)
            record = {
                "id": str(tweet_id),
                "key": key,
                "url": tweet_url(tweet_id),
                "created_at": rfc3339(created_at),
                "text": text,
                "content_warning": warning or None,
                "sensitive": sensitive,
                "reply_to": reply_to,
                "quote_of": quote_of,
                "retweet_of": retweet_of,
                "mentions": msgspec.json.decode(mentions or "[]"),
            }
            yield record, media[tweet_id]


def marked(user_id: int, kind: Kind) -> Iterator[Record]:
    """Only references: other people's text is theirs to delete."""
    for page in _pages(_MARKS.format(marks.TABLES[kind]), user_id):
        for _, created_at, link in page:
            yield {**_linked(*link), "created_at": rfc3339(created_at)}


def accounts(user_id: int, edge: type[Edge], *, incoming: bool = False) -> Iterator[Record]:
    mine, theirs = ("target_id", "source_id") if incoming else ("source_id", "target_id")
    for page in _pages(_EDGES.format(table=edge._meta.db_table, mine=mine, theirs=theirs), user_id):
        for _, created_at, account_id, username, state in page:
            if state != State.DELETED:
                yield {"id": str(account_id), "username": username, "since": rfc3339(created_at)}


def own_tweet(user_id: int, tweet_id: int) -> Record | None:
    (link,) = sql.column(f"SELECT {_LINK.format('%(tweet)s')}", user=user_id, tweet=tweet_id)
    return _linked(*link) if link else None


def _linked(tweet_id: int, author_id: int, key: str | None) -> Record:
    url = tweet_url(tweet_id)
    return {"id": str(tweet_id), "author_id": str(author_id), "key": key, "url": url}


def _pages(statement: str, user_id: int) -> Iterator[list[tuple[Any, ...]]]:
    after = 0
    while page := sql.rows(statement, user=user_id, after=after, count=PAGE):
        yield page
        after = page[-1][0]
