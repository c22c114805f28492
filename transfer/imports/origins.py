"""Finding an account's own tweets by the keys that files know them by."""

from collections.abc import Collection
from typing import NamedTuple

from core import sql

# The tweet of the key `wanted.key`: one that was imported, or else one that was exported from here.
OWN_TWEET = """
    SELECT id, conversation_id, deleted_at FROM tweets_tweet
    WHERE id = coalesce(
        (SELECT tweet_id FROM transfer_origin WHERE user_id = %(user)s AND key = wanted.key),
        CASE WHEN starts_with(wanted.key, 'twite:')
            THEN least(substr(wanted.key, 7)::numeric, 9223372036854775807)::bigint END
    ) AND author_id + 0 = %(user)s AND retweet_of_id IS NULL LIMIT 1
"""
_FIND = f"""
    SELECT key, id, conversation_id, deleted_at IS NULL
    FROM unnest(%(keys)s::text[]) wanted(key), LATERAL ({OWN_TWEET}) own
"""


class OwnTweet(NamedTuple):
    id: int
    conversation_id: int
    is_live: bool = True


def find(user_id: int, keys: Collection[str]) -> dict[str, OwnTweet]:
    return {key: OwnTweet(*rest) for key, *rest in sql.rows(_FIND, user=user_id, keys=list(keys))}


def key_sql(tweet_id: str) -> str:
    """The key of the tweet in this column. One that was imported keeps the key it came with."""
    return f"""coalesce(
        (SELECT key FROM transfer_origin WHERE tweet_id = {tweet_id}), 'twite:' || {tweet_id}
    )"""
