from django.conf import settings

from idgen import base62


def tweet_url(tweet_id: int) -> str:
    """The short link to a tweet's page."""
    return short_url(base62.encode(tweet_id))


def short_url(short_id: str) -> str:
    return f"{settings.BASE_URL}/t/{short_id}"
