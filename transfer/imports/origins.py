"""Keys, such as "x:20", by which archives and exports refer to an account's own tweets."""

from collections.abc import Collection
from typing import NamedTuple

from core import sql
from transfer.models import Origin
from tweets.store import lookups

# The id for the key `wanted.key`: of a tweet that was imported, or else was exported from here.
_ID = """coalesce(
    (SELECT tweet_id FROM transfer_origin WHERE user_id = %(user)s AND key = wanted.key),
    CASE WHEN starts_with(wanted.key, 'twite:')
        THEN least(substr(wanted.key, 7)::numeric, 9223372036854775807)::bigint END
)"""
OWN_TWEET = lookups.own_tweet_sql(_ID, "%(user)s")
_FIND = f"SELECT * FROM unnest(%(keys)s::text[]) wanted(key), LATERAL ({OWN_TWEET}) own"


class OwnTweet(NamedTuple):
    id: int
    conversation_id: int
    is_live: bool = True


def find(user_id: int, keys: Collection[str]) -> dict[str, OwnTweet]:
    rows = sql.named(_FIND, user=user_id, keys=list(keys))
    return {row.key: OwnTweet(row.id, row.conversation_id, row.is_live) for row in rows}


def keys_of(tweet_ids: Collection[int]) -> dict[int, str]:
    """A tweet that was imported keeps the key that it came with."""
    imported = dict(Origin.objects.filter(tweet_id__in=tweet_ids).values_list("tweet_id", "key"))
    return {each: imported.get(each, f"twite:{each}") for each in tweet_ids}
