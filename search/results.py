"""Lists of tweets out of the index."""

from functools import partial

from accounts.cache import Viewer
from core.paging.cursors import Page, PageRequest
from search import engine, engines, ranking, scan, syntax
from search.query import Query
from tweets.hydration import ShownTweet


def latest(viewer: Viewer, typed: str, request: PageRequest) -> Page[ShownTweet]:
    return _newest_first(viewer, syntax.parse(typed), "search.latest", request)


def top(viewer: Viewer, typed: str, request: PageRequest) -> Page[ShownTweet]:
    kind = "search.top"
    start = ranking.Rank(*scan.resume(kind, request.cursor, ranking.START))
    find = partial(ranking.find, syntax.parse(typed))
    return scan.page(viewer, find, kind=kind, start=start, limit=request.limit)


def tagged(viewer: Viewer, tag: str, request: PageRequest) -> Page[ShownTweet]:
    return _newest_first(viewer, syntax.hashtag(tag), "search.tag", request)


def _newest_first(
    viewer: Viewer, query: Query, kind: str, request: PageRequest
) -> Page[ShownTweet]:
    start = engine.Place(*scan.resume(kind, request.cursor, engine.START))
    find = partial(engines.current().find, query)
    return scan.page(viewer, find, kind=kind, start=start, limit=request.limit)
