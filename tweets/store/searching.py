"""What search reads from the tweets and their counts."""

from collections.abc import Collection, Iterable
from typing import Any

from attachments import media
from core import shards, sql
from core.text.words import fold
from tweets.models import Tweet
from tweets.store import lookups

_INDEXED = """
    SELECT id, author_id, created_at, text, content_warning, entities::text,
        {} AS answered_id, {} AS has_media
    FROM tweets_tweet t
    WHERE id = ANY(%(ids)s) AND deleted_at IS NULL AND retweet_of_id IS NULL ORDER BY id
"""
_TO_INDEX = sql.Prepared(
    _INDEXED.format(
        "(SELECT author_id FROM tweets_tweet WHERE id = t.reply_to_id)",
        "(SELECT true FROM attachments_attachment WHERE tweet_id = t.id AND use = 'tweet' LIMIT 1)",
    )
)
# Only Python can fold a tag that is not ASCII.
_TAGS = """
    SELECT tag, (array_agg(id ORDER BY id DESC))[:%(count)s]
    FROM (SELECT id, entities FROM tweets_tweet ORDER BY id DESC LIMIT %(recent)s) recent,
        jsonb_to_recordset(entities -> 'hashtags') found(text text), lower(text COLLATE "C") tag
    WHERE entities IS NOT NULL AND (starts_with(tag, %(prefix)s) OR octet_length(tag) > length(tag))
    GROUP BY tag
"""
_BEYOND_ASCII = """
    SELECT id, CASE WHEN octet_length(words) > length(words) THEN words END
    FROM tweets_tweet, concat(content_warning, ' ', text) words
    WHERE id < %(before)s ORDER BY id DESC LIMIT %(count)s
"""
_SCORES = """
    SELECT tweet_id, greatest(0, sum(likes + replies + 2 * (retweets + quotes))) score
    FROM tweets_countershard WHERE tweet_id = ANY(%(ids)s) GROUP BY tweet_id
"""


def to_index(tweet_ids: Collection[int]) -> Iterable[Any]:
    """Those that are neither deleted nor retweets. `answered_id` is the parent's author."""
    if not shards.are_on():
        return sql.named(_TO_INDEX, ids=tweet_ids)
    rows = sql.named(_INDEXED.format("reply_to_id", "false"), ids=tweet_ids)
    parent_ids = {row.answered_id for row in rows} - {None}
    authors = lookups.author_ids(parent_ids) if parent_ids else {}
    attached = media.of_tweets(tweet_ids)
    return [
        row._replace(answered_id=authors.get(row.answered_id), has_media=bool(attached[row.id]))
        for row in rows
    ]


def ids_below(before: int, count: int) -> list[int]:
    ids = Tweet.objects.filter(id__lt=before).order_by("-id").values_list("id", flat=True)
    return list(ids[:count])


def count_below(before: int) -> int:
    return Tweet.objects.filter(id__lt=before).count()


def with_hashtag_prefix(prefix: str, *, among_newest: int, count: int) -> list[int]:
    """The newest with a hashtag that begins so, once both are folded."""
    folded = fold(prefix)
    tags = sql.rows(_TAGS, prefix=folded, recent=among_newest, count=count)
    found = {tweet_id for tag, ids in tags if fold(tag).startswith(folded) for tweet_id in ids}
    return sorted(found, reverse=True)[:count]


def texts_beyond_ascii(before: int, count: int) -> list[tuple[int, str | None]]:
    """Ids, newest first, each with its content warning and text unless they are all ASCII."""
    return sql.rows(_BEYOND_ASCII, before=before, count=count)


def engagement(tweet_ids: Collection[int]) -> dict[int, int]:
    """A score for each of the tweets that has any counts."""
    return {row.tweet_id: row.score for row in sql.named(_SCORES, ids=tweet_ids)}
