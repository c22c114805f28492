"""What a push says. The fields are Mastodon's, and its apps fail on any other shape."""

import msgspec

from accounts import pictures
from accounts.cache import Profile
from accounts.preferences.models import Context, FilterAction
from notifications.inbox import ShownNotification
from notifications.models import Type
from tweets import filter_contexts
from tweets.hydration import ShownTweet

MAX_BODY = 140

# For each type that is pushed: its alert, which is its type on the Mastodon API, and its title.
ALERTS = {
    Type.MENTION: ("mention", "{} mentioned you"),
    Type.REPLY: ("mention", "{} replied to you"),
    Type.QUOTE: ("quote", "{} quoted your post"),
    Type.RETWEET: ("reblog", "{} boosted your post"),
    Type.LIKE: ("favourite", "{} liked your post"),
    Type.POLL: ("poll", "A poll by {} has ended"),
    Type.EDIT: ("update", "{} edited a post"),
    Type.QUOTED_EDIT: ("quoted_update", "{} edited a post that you quoted"),
    Type.POST: ("status", "{} posted"),
    Type.FOLLOW: ("follow", "{} followed you"),
    Type.FOLLOW_REQUEST: ("follow_request", "{} asked to follow you"),
}
ALERT_NAMES = tuple(dict.fromkeys(alert for alert, _ in ALERTS.values()))


def compose(shown: ShownNotification, actor: Profile, token: str) -> bytes:
    alert, title = ALERTS[shown.type]
    body = _summary(shown.tweet) if shown.tweet else actor.bio
    return msgspec.json.encode(
        {
            "access_token": token,
            "preferred_locale": "en",
            "notification_id": shown.id,
            "notification_type": alert,
            "icon": pictures.avatar_url(actor),
            "title": title.format(actor.display_name or actor.username),
            "body": body if len(body) <= MAX_BODY else f"{body[: MAX_BODY - 1]}…",
        }
    )


def _summary(shown: ShownTweet) -> str:
    """A lock screen cannot fold a tweet away, so a warning takes the place of its text."""
    for match in filter_contexts.narrowed(Context.NOTIFICATIONS, shown).filtered:
        if match.filter.action == FilterAction.WARN:
            return f"Filtered: {match.filter.title}"
    return shown.tweet.content_warning or shown.tweet.text
