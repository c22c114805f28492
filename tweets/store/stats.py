"""Reads of the tweet table as a whole, for statistics and for checking the counts."""

from collections.abc import Iterator

from core import sql, tables
from tweets.models import LIVE, MENTIONED_ONLY, Tweet

# A subquery, for the caller to bound by id.
CREATION_TIMES = "SELECT id, created_at FROM tweets_tweet"

_RECENT_AUTHORS = """
    SELECT count(DISTINCT author_id) FROM (
        SELECT author_id, created_at FROM tweets_tweet ORDER BY id DESC LIMIT %(count)s
    ) newest WHERE created_at > now() - interval '30 days'
"""


def count(exact_up_to: int) -> int:
    return tables.count(Tweet.objects.filter(LIVE, ~MENTIONED_ONLY), exact_up_to)


def count_recent_authors(among_newest: int) -> int:
    """Who has posted in the last 30 days, going by this many of the newest tweets."""
    return int(sql.column(_RECENT_AUTHORS, count=among_newest)[0])


def oldest_original_id() -> int | None:
    originals = Tweet.objects.filter(LIVE, retweet_of=None)
    return originals.order_by("id").values_list("id", flat=True).first()


def ids(sample: int | None = None) -> Iterator[int]:
    return tables.ids(Tweet.objects.all(), sample)
