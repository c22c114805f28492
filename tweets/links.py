import re
from urllib.parse import urlsplit

from django.conf import settings

from idgen import MAX_ID, base62

_TWEET_PATH = re.compile(r"/(?:@\w+/(?P<id>[0-9]{1,19})|t/(?P<short>\w+))/?(?:[?#].*)?")


def tweet_url(tweet_id: int) -> str:
    """The short link to a tweet's page."""
    return short_url(base62.encode(tweet_id))


def short_url(short_id: str) -> str:
    return f"{settings.BASE_URL}/t/{short_id}"


def tweet_id_in(url: str) -> int | None:
    """The id that either form of a link to a tweet on this server names."""
    path = url.removeprefix(settings.BASE_URL)
    if path == url or not (match := _TWEET_PATH.fullmatch(path)):
        return None
    if match["short"]:
        return base62.parse(match["short"])
    return int(match["id"]) if int(match["id"]) <= MAX_ID else None


def own_hosts() -> tuple[str, ...]:
    """What may follow `@name@` in a mention: this server's name, with its port or without."""
    base = urlsplit(settings.BASE_URL)
    return base.netloc, base.hostname or base.netloc
