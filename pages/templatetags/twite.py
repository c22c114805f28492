"""Tags and filters that turn cached records into what a page shows."""

import zlib
from datetime import datetime
from typing import Any

from django import template
from django.utils import dateformat, timezone
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import Truncator

from accounts import pictures
from accounts.cache import Profile
from accounts.preferences.models import FilterAction
from idgen import base62
from pages.members import unread
from pages.members.relationships import Row
from tweets import visibility
from tweets.cache import CachedTweet
from tweets.html import as_html, line_as_html
from tweets.hydration import Gone, ShownTweet

HUES = 8  # The classes `hue-0` and on, in twite.css.

register = template.Library()
register.filter("avatar", pictures.avatar_url)
register.filter("header", pictures.header_url)
register.filter("moment", lambda rfc3339: datetime.fromisoformat(rfc3339))
register.filter("number", lambda count: f"{count:,}")


@register.filter
def initial(account: Profile) -> str:
    """On a coloured disc, it stands in for an avatar."""
    return next(filter(str.isalnum, account.display_name + account.username), "@").upper()[0]


@register.filter
def hue(account: Profile) -> int:
    return zlib.crc32(account.username.encode()) % HUES


@register.filter
def linked(tweet: CachedTweet) -> SafeString:
    return mark_safe(as_html(tweet.text, tweet.entities))


@register.filter
def linked_line(line: str) -> SafeString:
    return mark_safe(line_as_html(line))


@register.filter
def tweet_path(tweet_id: int) -> str:
    return f"/t/{base62.encode(tweet_id)}"


@register.filter
def ago(rfc3339: str) -> str:
    then, now = datetime.fromisoformat(rfc3339), timezone.now()
    minutes = int((now - then).total_seconds() // 60)
    if minutes < 60:
        return f"{minutes}m" if minutes > 0 else "now"
    if minutes < 24 * 60:
        return f"{minutes // 60}h"
    return dateformat.format(then, "j M" if then.year == now.year else "j M Y")


@register.filter
def gist(tweet: CachedTweet) -> str:
    """A line that stands for it, and shows nothing that a warning covers."""
    if tweet.content_warning:
        return f"Content warning: {tweet.content_warning}"
    return Truncator(tweet.text).chars(140) or "Media"


@register.filter
def may_share(shown: ShownTweet) -> bool:
    return visibility.may_share(shown.tweet, shown.author)


@register.inclusion_tag("pages/card.html", takes_context=True, name="tweet")
def tweet_card(
    context: template.Context,
    shown: ShownTweet | Gone,
    kind: str = "",
    note: str = "",
    in_thread: object = False,
) -> dict[str, Any]:
    if isinstance(shown, ShownTweet) and shown.original:
        shown, note = shown.original, f"Retweeted by @{shown.author.username}"
    card = _shared(context)
    card |= {"shown": shown, "kind": kind, "note": note, "in_thread": in_thread}
    if isinstance(shown, ShownTweet) and (member := card["member"]):
        card["is_own"] = shown.author.id == member.id
        card["may_quote"] = visibility.may_quote(member.viewer, shown.tweet, shown.author)
        matched = [] if card["is_own"] else [match.filter for match in shown.filtered]
        card["filters"] = [each.title for each in matched if each.action != FilterAction.BLUR]
        card["is_blurred"] = len(matched) > len(card["filters"])
    return card


@register.inclusion_tag("pages/account.html", takes_context=True, name="account")
def account_row(context: template.Context, row: Row, note: str = "") -> dict[str, Any]:
    return _shared(context) | {"row": row, "account": row.account, "note": note}


def _shared(context: template.Context) -> dict[str, Any]:
    """`here` is where a button leads back to when there is no script."""
    here = context.get("here") or context["request"].get_full_path()
    return {"member": context.get("member"), "here": here}


@register.inclusion_tag("pages/nav_link.html", takes_context=True)
def nav_link(
    context: template.Context, path: str, symbol: str, label: str, count: str | None = None
) -> dict[str, Any]:
    is_current = f"{context['request'].path}/".startswith(f"{path}/")
    return {
        "path": path,
        "symbol": symbol,
        "label": label,
        "is_current": is_current,
        "count": count,
    }


@register.simple_tag(takes_context=True, name="unread")
def unread_counts(context: template.Context) -> unread.Unread:
    return unread.of(context["member"].viewer)
