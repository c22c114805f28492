"""The public timeline. It reads the tweets themselves, so it needs neither index nor workers."""

from accounts.cache import Profile, Viewer
from core import sql
from core.paging.cursors import Page, PageRequest
from search import scan
from search.engine import Found
from tweets.hydration import ShownTweet

STRIDE = 10_000
_KIND = "search.public"

# The candidates among the next rows, and the last of those rows whether it is one or not.
_STEP = """
    SELECT id, belongs, number = %(stride)s FROM (
        SELECT id, deleted_at IS NULL AND retweet_of_id IS NULL AND NOT imported belongs,
            row_number() OVER (ORDER BY id DESC ROWS UNBOUNDED PRECEDING) number
        FROM tweets_tweet WHERE id < %(before)s ORDER BY id DESC LIMIT %(stride)s
    ) stride
    WHERE belongs OR number = %(stride)s ORDER BY id DESC LIMIT %(count)s
"""


def timeline(viewer: Viewer, request: PageRequest) -> Page[ShownTweet]:
    return below(viewer, request.before(_KIND), request.limit, kind=_KIND)


def below(viewer: Viewer, tweet_id: int, limit: int, *, kind: str) -> Page[ShownTweet]:
    """The page that starts under an id, with a cursor of the caller's kind."""
    return scan.page(viewer, _find, kind=kind, start=(tweet_id,), limit=limit, admits=_is_public)


def _find(before: tuple[int], count: int) -> Found[tuple[int]]:
    rows = sql.rows(_STEP, before=before[0], stride=STRIDE, count=count)
    has_more = bool(rows) and (len(rows) == count or rows[-1][2])
    places = [(tweet_id,) for tweet_id, belongs, _ in rows if belongs]
    return Found(places, (rows[-1][0],) if has_more else None)


def _is_public(viewer: Viewer, author: Profile) -> bool:
    return not author.protected and scan.is_discoverable(viewer, author)
