"""Small pieces of HTML for lists and pages. Whatever a user wrote is escaped here."""

from datetime import datetime, timedelta

from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.timesince import timesince

from accounts.models import State, User
from moderation.models import Case
from tweets.models import Tweet

_EXCERPT = 140
_SERIOUS = ("Suspended", "Taken down", "Illegal", "Deleted", "Limited")


def tags(*texts: object) -> str:
    styled = [("tag serious" if str(t).startswith(_SERIOUS) else "tag", t) for t in texts if t]
    return format_html_join(" ", '<span class="{}">{}</span>', styled) or " "


def shorten(text: str) -> str:
    return text if len(text) <= _EXCERPT else f"{text[:_EXCERPT]}…"


def excerpt(text: str) -> str:
    """Isolated, so that right-to-left text cannot reorder what stands beside it."""
    return format_html('<bdi class="excerpt">{}</bdi>', shorten(text))


def written(text: str) -> str:
    """An `excerpt` that is not shortened."""
    return format_html('<bdi class="excerpt written">{}</bdi>', text)


def account(user: User) -> str:
    url = reverse("admin:accounts_user_change", args=[user.id])
    return format_html('<a href="{}">@{}</a> {}', url, user.username, standing(user))


def standing(user: User) -> str:
    state = "" if user.state == State.ACTIVE else State(user.state).label
    if user.suspended_until:
        state = f"{state} until {user.suspended_until:%Y-%m-%d %H:%M}"
    return tags(
        state,
        user.limited and "Limited",
        user.verified and "Verified",
        user.protected and "Protected",
        user.is_staff and "Staff",
    )


def state(tweet: Tweet) -> str:
    return tags(
        tweet.deleted_at and "Deleted by its author",
        tweet.taken_down and "Taken down",
        (tweet.sensitive or tweet.marked_sensitive) and "Sensitive",
    )


def target(case: Case) -> str:
    return f"{'A tweet by' if case.tweet_id else 'The account'} @{case.account.username}"


def age(since: datetime | None) -> str:
    if since is None:
        return ""
    return (
        "Just now" if timezone.now() - since < timedelta(minutes=1) else timesince(since, depth=1)
    )
