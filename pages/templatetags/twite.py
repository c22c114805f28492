"""Tags and filters that turn cached records into what a page shows."""

from datetime import datetime
from typing import Any

from django import template
from django.utils import dateformat, timezone
from django.utils.safestring import SafeString, mark_safe

from accounts import pictures
from idgen import base62
from pages.members.relationships import Row
from tweets import visibility
from tweets.cache import CachedTweet
from tweets.html import as_html, line_as_html
from tweets.hydration import Gone, ShownTweet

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
    return _shared(context) | {"shown": shown, "kind": kind, "note": note, "in_thread": in_thread}


@register.inclusion_tag("pages/account.html", takes_context=True, name="account")
def account_row(context: template.Context, row: Row, note: str = "") -> dict[str, Any]:
    return _shared(context) | {"row": row, "account": row.account, "note": note}


def _shared(context: template.Context) -> dict[str, Any]:
    """`here` is where a button leads back to when there is no script."""
    here = context.get("here") or context["request"].get_full_path()
    return {"member": context.get("member"), "here": here}


@register.inclusion_tag("pages/nav_link.html", takes_context=True)
def nav_link(context: template.Context, path: str, symbol: str, label: str) -> dict[str, Any]:
    is_current = f"{context['request'].path}/".startswith(f"{path}/")
    return {"path": path, "symbol": symbol, "label": label, "is_current": is_current}
