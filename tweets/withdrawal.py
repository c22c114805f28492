"""Whether an upload may still be served to someone who knows its address."""

from msgspec.structs import replace

from accounts.access import is_open_to
from accounts.cache import ANONYMOUS, PROFILES
from tweets.hydration import Hydrator


def is_withdrawn(owner_id: int, tweet_id: int | None) -> bool:
    """A browser sends no token for a file, so the visibility rule is asked about a follower."""
    follower = replace(ANONYMOUS, following=frozenset([owner_id]))
    if tweet_id is not None:
        return not Hydrator(follower).visible([tweet_id])
    owner = PROFILES.get(owner_id)
    return owner is None or not is_open_to(follower, owner)
