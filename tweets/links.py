from django.conf import settings

from idgen import base62


def tweet_url(tweet_id: int) -> str:
    """The short link to a tweet's page."""
    return f"{settings.BASE_URL}/t/{base62.encode(tweet_id)}"
