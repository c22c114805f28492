"""The public pages of tweets, profiles and hashtags."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect
from django.shortcuts import redirect, render

from accounts import access
from core.errors import not_found
from core.paging.cursors import Kind, PageQuery
from idgen import MAX_ID, base62
from pages import previews, session
from pages.frame import page
from pages.previews import Preview
from search import engine, results
from timelines import authors
from tweets import hydration
from tweets.html import tag_url
from tweets.store import reply_tree
from tweets.threads import layout, reading

TWEETS_A_PAGE = 20
REPLIES_A_PAGE = 50
# Earlier ones are folded away, so that the tweet itself is on the first screen.
OPEN_ANCESTORS = 2


@page
def tweet(request: HttpRequest, short_id: str) -> HttpResponse:
    if (tweet_id := base62.parse(short_id)) is None:
        raise not_found("tweet")
    viewer = session.viewer_of(request)
    shown = hydration.visible_original(viewer, tweet_id)
    asked = PageQuery(Kind.THREAD.format(shown.tweet.id), request.GET.get("cursor"), REPLIES_A_PAGE)
    start = asked.position(reply_tree.Position)
    thread = reading.Reader(viewer, shown.tweet.id).read(asked.limit, start)
    ancestors = [] if asked.cursor else thread.ancestors
    context = {
        "preview": previews.of_tweet(shown),
        "focus": shown,
        "folded": ancestors[:-OPEN_ANCESTORS],
        "ancestors": ancestors[-OPEN_ANCESTORS:],
        "replies": layout.depth_first(shown.tweet.id, thread.descendants),
        "next_cursor": asked.cursor_at(thread.next),
    }
    return render(request, "pages/tweet.html", context)


@page
def status(request: HttpRequest, tweet_id: str) -> HttpResponse:
    """Mastodon's form of a tweet's link. The name in it is not checked, so it tells nothing."""
    if int(tweet_id) > MAX_ID:
        raise not_found("tweet")
    return HttpResponsePermanentRedirect(f"/t/{base62.encode(int(tweet_id))}")


@page
def profile(request: HttpRequest, username: str) -> HttpResponse:
    viewer = session.viewer_of(request)
    name = username.removesuffix(f"@{urlsplit(settings.BASE_URL).netloc}")
    account = access.profile_named(name)
    if account.username.lower() != name.lower():  # Not for good: the old name will be free again.
        return redirect(f"/@{account.username}")
    context: dict[str, object] = {"preview": previews.of_profile(account), "account": account}
    if access.is_open_to(viewer, account):
        asked = PageQuery(Kind.AUTHOR, request.GET.get("cursor"), TWEETS_A_PAGE)
        found = authors.read(viewer, account.id, asked.bounds())
        pinned_ids = account.pins
        context |= {
            "is_open": True,
            "pinned": [] if asked.cursor else hydration.hydrate(viewer, pinned_ids),
            "tweets": [each for each in found.items if each.tweet.id not in pinned_ids],
            "next_cursor": asked.cursor_at(found.next),
        }
    return render(request, "pages/profile.html", context)


@page
def tag(request: HttpRequest, name: str) -> HttpResponse:
    asked = PageQuery(Kind.TAG, request.GET.get("cursor"), TWEETS_A_PAGE)
    found = results.tagged(
        session.viewer_of(request), name, asked.limit, asked.position(engine.Position)
    )
    name = name.removeprefix("#")
    context = {
        "preview": Preview(f"#{name}", f"Public tweets tagged #{name}.", tag_url(name.lower())),
        "tweets": found.items,
        "next_cursor": asked.cursor_at(found.next),
    }
    return render(request, "pages/tag.html", context)
