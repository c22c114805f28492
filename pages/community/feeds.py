"""RSS feeds of profiles and hashtags. They hold what a signed-out visitor sees, and public only."""

import hashlib
import re
from collections.abc import Sequence
from datetime import datetime

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.cache import get_conditional_response
from django.utils.encoding import escape_uri_path
from django.utils.feedgenerator import Rss201rev2Feed
from django.utils.html import escape
from django.utils.text import Truncator

from accounts import access
from accounts.audiences import Audience
from accounts.cache import ANONYMOUS
from community.site import cache
from core.paging.bounds import Bounds
from pages.frame import page
from search import results
from search.syntax import hashtag_name
from timelines import authors
from tweets.cache import CachedTweet
from tweets.html import as_html, profile_url, tag_url
from tweets.hydration import ShownTweet
from tweets.links import tweet_url

ITEMS = 20
_TITLE_LENGTH = 80
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@page
def of_profile(request: HttpRequest, username: str) -> HttpResponse:
    account = access.profile_named(username)
    return _feed(
        request,
        title=f"{account.display_name or account.username} (@{account.username})",
        link=profile_url(account.username),
        description=account.bio or f"Public tweets by @{account.username}.",
        tweets=authors.read(ANONYMOUS, account.id, Bounds(limit=ITEMS), _is_own_and_public).items,
    )


@page
def of_tag(request: HttpRequest, name: str) -> HttpResponse:
    name = hashtag_name(name)
    return _feed(
        request,
        title=f"#{name} on {cache.current().name}",
        link=tag_url(name.lower()),
        description=f"Public tweets tagged #{name}.",
        tweets=results.tagged(ANONYMOUS, name, ITEMS).items,
    )


def _is_own_and_public(tweet: CachedTweet) -> bool:
    """Not a retweet, nor a reply to someone else."""
    answers_another = tweet.reply_to and tweet.reply_to.author_id != tweet.author_id
    return tweet.audience is Audience.PUBLIC and not (tweet.retweet_of or answers_another)


def _feed(
    request: HttpRequest, *, title: str, link: str, description: str, tweets: Sequence[ShownTweet]
) -> HttpResponse:
    own_url = settings.BASE_URL + escape_uri_path(request.path_info)
    feed = Rss201rev2Feed(_valid(title), link, _valid(escape(description)), feed_url=own_url)
    for shown in tweets:
        tweet = shown.tweet
        context = {
            "shown": shown,
            "url": (url := tweet_url(tweet.id)),
            "text": as_html(tweet.text, tweet.entities),
            "quoted_url": tweet.quotes and tweet_url(tweet.quotes.id),
        }
        feed.add_item(
            title=_valid(_title(shown)),
            link=url,
            description=_valid(render_to_string("pages/community/feed_item.html", context).strip()),
            author_name=f"@{shown.author.username}",
            pubdate=datetime.fromisoformat(tweet.created_at),
            updateddate=datetime.fromisoformat(tweet.edited_at or tweet.created_at),
            unique_id=url,
            unique_id_is_permalink=True,
        )
    body = feed.writeString("utf-8").encode()
    # Readers poll. A date would not do: a delete makes the feed older.
    etag = f'"{hashlib.sha256(body).hexdigest()[:32]}"'
    response = HttpResponse(body, content_type=feed.content_type, headers={"ETag": etag})
    return get_conditional_response(request, etag, response=response) or response


def _title(shown: ShownTweet) -> str:
    warning = shown.tweet.content_warning
    words = " ".join((f"Content warning: {warning}" if warning else shown.tweet.text).split())
    return Truncator(words).chars(_TITLE_LENGTH) or f"A tweet by @{shown.author.username}"


def _valid(text: str) -> str:
    return _NOT_IN_XML.sub("", text)
