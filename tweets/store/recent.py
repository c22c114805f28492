"""Summaries of the newest public tweets, for trends and the directory. All are candidates only."""

from datetime import date
from typing import NamedTuple

from core import sql

AUTHORS_AMONG = 5_000
TAGS_AMONG = 50_000

_PUBLIC = """
    audience = 'public' AND deleted_at IS NULL AND retweet_of_id IS NULL
    AND NOT taken_down AND NOT imported
"""
_AUTHORS = f"""
    SELECT author_id FROM (SELECT * FROM tweets_tweet ORDER BY id DESC LIMIT %(among)s) newest
    WHERE {_PUBLIC} GROUP BY author_id ORDER BY max(id) DESC
"""
_TAG_USES = f"""
    WITH uses AS (
        SELECT tag ->> 'text' AS name, author_id,
            (newest.created_at AT TIME ZONE 'UTC')::date AS day,
            count(DISTINCT newest.id) AS tweets, max(newest.id) AS newest_id
        FROM (
            SELECT * FROM tweets_tweet WHERE id > %(above)s ORDER BY id DESC LIMIT %(among)s
        ) newest
        JOIN accounts_user author ON author.id = author_id,
            jsonb_array_elements(entities -> 'hashtags') tag
        WHERE {_PUBLIC} AND jsonb_array_length(entities -> 'hashtags') <= %(most_in_a_tweet)s
            AND author.is_active AND NOT (author.protected OR author.limited OR author.bot)
        GROUP BY 1, 2, 3
    )
    SELECT * FROM uses WHERE lower(name) IN (
        SELECT lower(name) FROM uses WHERE newest_id > %(fresh_above)s
        GROUP BY 1 ORDER BY count(DISTINCT author_id) DESC, min(newest_id) LIMIT %(tags)s
    )
"""


class TagUse(NamedTuple):
    """One account's uses of one spelling of a hashtag on one day."""

    name: str
    author_id: int
    day: date
    tweets: int
    newest_id: int


def public_authors() -> list[int]:
    """Whoever posted last comes first."""
    return sql.column(_AUTHORS, among=AUTHORS_AMONG)


def tag_uses(*, above: int, fresh_above: int, tags: int, most_in_a_tweet: int) -> list[TagUse]:
    """Since the id `above`, of the `tags` that most accounts have used since `fresh_above`."""
    found = sql.rows(
        _TAG_USES,
        above=above,
        fresh_above=fresh_above,
        among=TAGS_AMONG,
        tags=tags,
        most_in_a_tweet=most_in_a_tweet,
    )
    return [TagUse(*row) for row in found]
