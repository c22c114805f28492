"""Reading a tweet with all that its cached record holds: links, counts, poll and media."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from attachments import media
from core import shards, sql
from tweets.polls import definition as polls
from tweets.store import layout

_LINK = "CASE WHEN {0}.id IS NOT NULL THEN ARRAY[{0}.id, {0}.author_id] END"
# The fields that are not simply the column of the same name.
_COMPUTED = {
    "original_id": "coalesce(t.retweet_of_id, t.id)",
    "is_deleted": "t.deleted_at IS NOT NULL OR t.taken_down",
    "entities": "coalesce(t.entities::text, '')",
    "sensitive": "t.sensitive OR t.marked_sensitive",
    "reply_to": _LINK.format("parent"),
    "retweet_of": _LINK.format("original"),
    "quotes": _LINK.format("quoted"),
    "is_quote_revoked": "t.revoked_quote_of_id IS NOT NULL",
    "like_count": "coalesce(counts.likes, 0)",
    "retweet_count": "coalesce(counts.retweets, 0)",
    "reply_count": "coalesce(counts.replies, 0)",
    "quote_count": "coalesce(counts.quotes, 0)",
    "poll": polls.counted_sql("t"),
    "media": media.of_tweet_sql("t.id"),
}
_JOINS = """
    LEFT JOIN tweets_tweet parent ON parent.id = t.reply_to_id
    LEFT JOIN tweets_tweet original ON original.id = t.retweet_of_id
    LEFT JOIN tweets_tweet quoted ON quoted.id = coalesce(
        t.quote_of_id, t.revoked_quote_of_id, original.quote_of_id, original.revoked_quote_of_id
    )
"""
_SELECT = """
    SELECT {fields} FROM tweets_tweet t {joins}, LATERAL (
        SELECT sum(likes) likes, sum(retweets) retweets, sum(replies) replies, sum(quotes) quotes
        FROM tweets_countershard WHERE tweet_id = t.id {within}
    ) counts
    WHERE t.id = ANY(%(ids)s)
"""

_QUOTED = "coalesce(t.quote_of_id, t.revoked_quote_of_id)"
# Other tweets lie on other shards, and media on the coordinator, so those are read afterwards.
_OF_ONE_SHARD = _COMPUTED | {
    "reply_to": "t.reply_to_id",
    "retweet_of": "t.retweet_of_id",
    "quotes": _QUOTED,
    "media": "NULL",
}
_LINKED = f"SELECT id, author_id, {_QUOTED} quotes FROM tweets_tweet t WHERE id = ANY(%(ids)s)"


def for_cache(ids: Collection[int], fields: Iterable[str]) -> list[Any]:
    """Rows with these fields, each of which is a column or is in `_COMPUTED`."""
    if shards.are_on():
        return _from_shards(ids, fields)
    statement = _SELECT.format(fields=_selected(fields, _COMPUTED), joins=_JOINS, within="")
    return sql.named(sql.Prepared(statement), ids=ids)


def _selected(fields: Iterable[str], computed: Mapping[str, str]) -> str:
    return ", ".join(f"{computed.get(name, f't.{name}')} AS {name}" for name in fields)


def _from_shards(ids: Collection[int], fields: Iterable[str]) -> list[Any]:
    within = layout.only_shards_of("tweet_id", ids)
    computed = _OF_ONE_SHARD | {"poll": polls.counted_sql("t", within)}
    statement = _SELECT.format(fields=_selected(fields, computed), joins="", within=within)
    rows = sql.named(statement, ids=ids)
    known = {row.id: row for row in rows}

    def load(wanted: Iterable[int | None]) -> None:
        if missing := {each for each in wanted if each and each not in known}:
            known.update((row.id, row) for row in sql.named(_LINKED, ids=missing))

    def link(tweet_id: int | None) -> list[int] | None:
        return [tweet_id, known[tweet_id].author_id] if tweet_id and tweet_id in known else None

    def quoted_by(row: Any) -> int | None:
        quoted: int | None = known.get(row.retweet_of, row).quotes
        return quoted

    load(each for row in rows for each in (row.reply_to, row.retweet_of, row.quotes))
    load(map(quoted_by, rows))
    attached = media.of_tweets(ids)
    return [
        row._replace(
            reply_to=link(row.reply_to),
            retweet_of=link(row.retweet_of),
            quotes=link(quoted_by(row)),
            media=attached[row.id],
        )
        for row in rows
    ]
