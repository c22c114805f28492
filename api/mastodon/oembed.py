"""oEmbed, by which other sites turn a tweet's link into the tweet."""

from html import escape

from django.conf import settings
from django.http import HttpResponse
from rest_framework.request import Request

from accounts.cache import ANONYMOUS
from api.mastodon.answers import json
from api.mastodon.view import OpenView
from community.site import cache
from core.errors import invalid, not_found
from tweets import hydration
from tweets.html import profile_url
from tweets.hydration import ShownTweet
from tweets.links import tweet_id_in, tweet_url

WIDTH = 550
CACHE_SECONDS = 86_400

# In pixels, to guess a height: a frame cannot size itself without a script on the other site.
_AROUND_THE_TEXT = 190
_LINE, _CHARACTER, _MARGINS = 28, 11, 40
_MEDIA, _POLL_OPTION, _QUOTE = 340, 48, 170


class OEmbed(OpenView):
    def get(self, request: Request) -> HttpResponse:
        """A frame, and not a copy of the text, so that a delete or an edit holds there too."""
        if not (url := self.params.text("url")):
            raise invalid("url", "Give the link of a tweet.")
        if self.params.text("format") not in (None, "", "json"):
            return json({"error": "The only format is json."}, 501)
        if (tweet_id := tweet_id_in(url)) is None:
            raise not_found("tweet")
        shown = hydration.visible_original(ANONYMOUS, tweet_id)
        author = shown.author
        width = min(WIDTH, self.params.number("maxwidth") or WIDTH)
        height = _height(shown, width)
        height = min(height, self.params.number("maxheight") or height)
        title = f"A tweet by @{author.username}"
        frame = (
            f'<iframe src="{escape(tweet_url(shown.tweet.id))}/embed" title="{escape(title)}" '
            f'width="{width}" height="{height}" loading="lazy" '
            'style="max-width: 100%; border: 0" allowfullscreen></iframe>'
        )
        return json(
            {
                "version": "1.0",
                "type": "rich",
                "title": title,
                "author_name": author.display_name or author.username,
                "author_url": profile_url(author.username),
                "provider_name": cache.current().name,
                "provider_url": f"{settings.BASE_URL}/",
                "cache_age": CACHE_SECONDS,
                "html": frame,
                "width": width,
                "height": height,
            }
        )


def _height(shown: ShownTweet, width: int) -> int:
    tweet = shown.tweet
    in_a_line = max(1, (width - _MARGINS) // _CHARACTER)
    written = f"{tweet.content_warning}\n{tweet.text}".strip()
    lines = sum(1 + len(line) // in_a_line for line in written.splitlines())
    return (
        _AROUND_THE_TEXT
        + lines * _LINE
        + _MEDIA * bool(tweet.media)
        + _POLL_OPTION * (len(tweet.poll.options) + 1 if tweet.poll else 0)
        + _QUOTE * bool(tweet.quotes)
    )
