"""A tweet's page: what it answers, and its replies."""

from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect
from django.shortcuts import render

from accounts.cache import Viewer
from accounts.preferences.models import Context
from core.errors import Code, Problem, not_found
from core.paging.cursors import Kind, PageQuery
from idgen import MAX_ID, base62
from pages import frame, previews, session
from pages.members import composing
from pages.members.addresses import tweet_id_of
from pages.previews import Preview
from tweets import filter_contexts, hydration
from tweets.hydration import ShownTweet
from tweets.links import tweet_url
from tweets.store import reply_tree
from tweets.threads import layout
from tweets.threads.reading import Entry, Placeholder, Reader

REPLIES_A_PAGE = 50
# Earlier ones are folded away, so that the tweet itself is on the first screen.
OPEN_ANCESTORS = 2


@frame.page
def tweet(request: HttpRequest, short_id: str) -> HttpResponse:
    viewer, member = session.viewer_of(request), session.member_of(request)
    reader = Reader(viewer, tweet_id_of(short_id))
    focus_id = reader.focus.id
    asked = PageQuery(Kind.THREAD.format(focus_id), request.GET.get("cursor"), REPLIES_A_PAGE)
    thread = reader.read(asked.limit, asked.position(reply_tree.Position))
    ancestors = [] if asked.cursor else _filtered(viewer, thread.ancestors)
    context: dict[str, object] = {
        "preview": Preview("A thread", "", tweet_url(focus_id), is_indexed=False),
        "focus": Placeholder(focus_id, None),  # The way up a long thread may pass a hidden tweet.
        "folded": ancestors[:-OPEN_ANCESTORS],
        "ancestors": ancestors[-OPEN_ANCESTORS:],
        "replies": layout.depth_first(focus_id, _filtered(viewer, thread.descendants)),
        "next_cursor": asked.cursor_at(thread.next),
    }
    if isinstance(shown := hydration.tweet_or_gone(viewer, focus_id), ShownTweet):
        context["preview"] = previews.of_tweet(shown)
        context["focus"] = filter_contexts.narrowed(Context.THREAD, shown)
        context |= composing.inline(member, shown) if member else {}
    if ancestors and (above_id := _parent_id(ancestors[0])):
        start_id = reader.focus.conversation_id
        context |= {"above_id": above_id, "start_id": _has_page(viewer, start_id) and start_id}
    return render(request, "pages/tweet.html", context)


@frame.page
def status(request: HttpRequest, tweet_id: str) -> HttpResponse:
    """Mastodon's form of a tweet's link. The name in it is not checked, so it tells nothing."""
    if int(tweet_id) > MAX_ID:
        raise not_found("tweet")
    return HttpResponsePermanentRedirect(f"/t/{base62.encode(int(tweet_id))}")


def _filtered(viewer: Viewer, entries: list[Entry]) -> list[Entry]:
    """A tweet that a filter hides leaves a placeholder, to keep its replies joined."""

    def filtered(entry: Entry) -> Entry:
        if isinstance(entry, Placeholder):
            return entry
        kept = filter_contexts.apply(viewer, Context.THREAD, [entry])
        return kept[0] if kept else Placeholder(entry.tweet.id, _parent_id(entry))

    return list(map(filtered, entries))


def _parent_id(entry: Entry) -> int | None:
    if isinstance(entry, Placeholder):
        return entry.reply_to
    return entry.tweet.reply_to.id if entry.tweet.reply_to else None


def _has_page(viewer: Viewer, tweet_id: int) -> bool:
    try:
        Reader(viewer, tweet_id)
    except Problem as problem:
        if problem.code is not Code.NOT_FOUND:
            raise
        return False
    return True
