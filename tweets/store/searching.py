"""What search reads from the tweets and their counts."""

from collections.abc import Collection, Iterable
from typing import Any

from core import sql
from tweets.models import Tweet

_TO_INDEX = sql.Prepared("""
    SELECT id, author_id, created_at, text, content_warning, entities::text,
        (SELECT author_id FROM tweets_tweet WHERE id = t.reply_to_id) AS answered_id,
        (SELECT true FROM attachments_attachment WHERE tweet_id = t.id AND use = 'tweet' LIMIT 1)
            AS has_media
    FROM tweets_tweet t
    WHERE id = ANY(%(ids)s) AND deleted_at IS NULL AND retweet_of_id IS NULL ORDER BY id
""")
_WITH_PREFIX = """
    SELECT id FROM (SELECT id, entities FROM tweets_tweet ORDER BY id DESC LIMIT %(recent)s) recent
    WHERE entities IS NOT NULL AND EXISTS (
        SELECT FROM jsonb_array_elements(entities -> 'hashtags') tag
        WHERE starts_with(lower(tag ->> 'text'), lower(%(prefix)s))
    ) ORDER BY id DESC LIMIT %(count)s
"""
_SCORES = """
    SELECT tweet_id, greatest(0, sum(likes + replies + 2 * (retweets + quotes))) score
    FROM tweets_countershard WHERE tweet_id = ANY(%(ids)s) GROUP BY tweet_id
"""


def to_index(tweet_ids: Collection[int]) -> Iterable[Any]:
    """Those that are neither deleted nor retweets. `answered_id` is the parent's author."""
    return sql.named(_TO_INDEX, ids=tweet_ids)


def ids_below(before: int, count: int) -> list[int]:
    ids = Tweet.objects.filter(id__lt=before).order_by("-id").values_list("id", flat=True)
    return list(ids[:count])


def count_below(before: int) -> int:
    return Tweet.objects.filter(id__lt=before).count()


def with_hashtag_prefix(prefix: str, *, among_newest: int, count: int) -> list[int]:
    return sql.column(_WITH_PREFIX, prefix=prefix, recent=among_newest, count=count)


def engagement(tweet_ids: Collection[int]) -> dict[int, int]:
    """A score for each of the tweets that has any counts."""
    return {row.tweet_id: row.score for row in sql.named(_SCORES, ids=tweet_ids)}
