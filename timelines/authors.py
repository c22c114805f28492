"""User timelines: one account's tweets, replies and retweets."""

from accounts import access
from accounts.cache import Viewer
from core.paging import cursors
from core.paging.cursors import Page, PageRequest
from timelines.candidates import Candidates
from timelines.scan import Scan, sparing_postgres
from tweets.hydration import ShownTweet


def read(viewer: Viewer, author_id: int, request: PageRequest) -> Page[ShownTweet]:
    before = request.before("author")
    access.open_profile(viewer, author_id)
    scan = Scan(viewer, Candidates.of_author(author_id), before=before, expected=request.limit)
    with sparing_postgres():
        is_full = scan.reach(request.limit - 1)
        entries = scan.entries[: request.limit]
        items = scan.show(entries)
    if not scan.has_more(len(entries)):
        return Page(items, None)
    return Page(items, cursors.encode("author", entries[-1].id if is_full else scan.before))
