"""Keys, such as "x:20", by which archives and exports refer to an account's own tweets."""

from collections.abc import Collection
from typing import NamedTuple

from core import sql
from transfer.models import Origin
from tweets.store import lookups

# The id for each key: of a tweet that was imported, or else was exported from here.
_IDS = """
    SELECT key, coalesce(
        (SELECT tweet_id FROM transfer_origin WHERE user_id = %(user)s AND key = wanted.key),
        CASE WHEN starts_with(key, 'twite:')
            THEN least(substr(key, 7)::numeric, 9223372036854775807)::bigint END
    ) FROM unnest(%(keys)s::text[]) wanted(key)
"""


class OwnTweet(NamedTuple):
    id: int
    conversation_id: int
    is_live: bool = True


def find(user_id: int, keys: Collection[str]) -> dict[str, OwnTweet]:
    ids = {key: found for key, found in sql.rows(_IDS, user=user_id, keys=list(keys)) if found}
    own = lookups.own_among(user_id, list(ids.values())) if ids else {}
    return {key: OwnTweet(*own[found]) for key, found in ids.items() if found in own}


def keys_of(tweet_ids: Collection[int]) -> dict[int, str]:
    """A tweet that was imported keeps the key that it came with."""
    imported = dict(Origin.objects.filter(tweet_id__in=tweet_ids).values_list("tweet_id", "key"))
    return {each: imported.get(each, f"twite:{each}") for each in tweet_ids}
