"""A member's notifications. Opening the full list marks as read all that it shows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.cache import Profile
from accounts.preferences.models import Context
from core.paging.cursors import Kind, PageQuery
from notifications import inbox
from notifications.inbox import ShownNotification
from notifications.models import Type
from pages import frame
from pages.session import Member
from tweets import filter_contexts
from tweets.hydration import ShownTweet

A_PAGE = 40
MENTIONS = (Type.MENTION, Type.REPLY, Type.QUOTE)
# An icon, and what follows the names.
_WORDING = {
    Type.MENTION: ("reply", "mentioned you"),
    Type.REPLY: ("reply", "replied to you"),
    Type.QUOTE: ("reply", "quoted your tweet"),
    Type.RETWEET: ("retweet", "retweeted your tweet"),
    Type.LIKE: ("heart", "liked your tweet"),
    Type.FOLLOW: ("person", "followed you"),
    Type.FOLLOW_REQUEST: ("person", "asked to follow you"),
    Type.MODERATION: ("warning", "The moderators have made a decision that concerns you"),
    Type.POST: ("bell", "posted"),
    Type.POLL: ("poll", "ran a poll, which has ended"),
    Type.EDIT: ("pen", "edited a tweet that you retweeted"),
    Type.QUOTED_EDIT: ("pen", "edited a tweet that you quoted"),
}
_GROUPED = (Type.LIKE, Type.RETWEET)


@dataclass(frozen=True)
class Entry:
    """One notification, or a page's likes or retweets of one tweet."""

    newest: ShownNotification
    symbol: str
    words: str
    shown: ShownTweet | None
    actors: list[Profile] = field(default_factory=list)

    @property
    def is_brief(self) -> bool:
        return self.newest.type in _GROUPED


@frame.member_page
def show(request: HttpRequest, member: Member) -> HttpResponse:
    asked = PageQuery(Kind.NOTIFICATIONS, request.GET.get("cursor"), A_PAGE)
    only_mentions = request.GET.get("only") == "mentions"
    page = inbox.page(member.viewer, asked.bounds(), MENTIONS if only_mentions else inbox.ALL_TYPES)
    if page.items and not page.items[0].read and not only_mentions:
        inbox.mark_read(member.viewer, page.items[0].id)
    context = {
        "entries": _entries(page.items),
        "only_mentions": only_mentions,
        "next_cursor": asked.cursor_at(page.next),
    }
    return render(request, "pages/members/notifications.html", context)


def _entries(notifications: Sequence[ShownNotification]) -> list[Entry]:
    entries: dict[object, Entry] = {}
    for each in notifications:
        shown = each.tweet and filter_contexts.narrowed(Context.NOTIFICATIONS, each.tweet)
        key = (each.type, each.read, shown.tweet.id) if shown and each.type in _GROUPED else each.id
        entry = entries.setdefault(key, Entry(each, *_WORDING[each.type], shown))
        if each.actor:
            entry.actors.append(each.actor)
    return list(entries.values())
