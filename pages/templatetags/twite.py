"""Filters that turn cached records into what a page shows."""

from datetime import datetime

from django import template
from django.utils.safestring import SafeString, mark_safe

from accounts import pictures
from idgen import base62
from tweets.cache import CachedTweet
from tweets.html import as_html, line_as_html

register = template.Library()
register.filter("avatar", pictures.avatar_url)
register.filter("header", pictures.header_url)
register.filter("moment", lambda rfc3339: datetime.fromisoformat(rfc3339))
register.filter("number", lambda count: f"{count:,}")


@register.filter
def linked(tweet: CachedTweet) -> SafeString:
    return mark_safe(as_html(tweet.text, tweet.entities))


@register.filter
def linked_line(line: str) -> SafeString:
    return mark_safe(line_as_html(line))


@register.filter
def tweet_path(tweet_id: int) -> str:
    return f"/t/{base62.encode(tweet_id)}"
