"""A server's moderation. It may do what a moderator may, and the audit log names it."""

from datetime import timedelta

from accounts.models import User
from core.errors import invalid, not_found
from integrations.models import Server
from moderation import actions, cases
from moderation.audit import AppServer
from moderation.models import Action, Case, Kind
from tweets.store import for_staff


def act(
    server: Server,
    *,
    kind: str,
    reason: str,
    user_id: int | None = None,
    tweet_id: int | None = None,
    duration: int | None = None,
) -> Action:
    """`duration` is in seconds. Without one, a suspension is for good."""
    if duration and kind != Kind.SUSPEND:
        raise invalid("duration", "Only a suspension has one.")
    if tweet_id is None and kind in actions.FOR_TWEETS:
        raise invalid("tweet_id", f"The action {kind} is for a tweet.")
    lasts = timedelta(seconds=duration) if duration else None
    case = _case(user_id, tweet_id)
    return actions.take(AppServer(server.name), case, Kind(kind), reason, lasts=lasts)


def undo(server: Server, action_id: int, *, reason: str) -> Action:
    """Only one of its own: a server does not overrule the moderators."""
    own = Action.objects.filter(id=action_id, moderator=None, server_name=server.name)
    if (action := own.select_related("case").first()) is None:
        raise not_found("action")
    actions.undo(AppServer(server.name), action, reason)
    return action


def _case(user_id: int | None, tweet_id: int | None) -> Case:
    if tweet_id is not None:
        shown = for_staff.originals(cases.reported_tweet_ids())
        if (tweet := for_staff.with_ids(shown, [tweet_id]).first()) is None:
            raise not_found("tweet", field="tweet_id")
        if user_id not in (None, tweet.author_id):
            raise invalid("user_id", "This is not the tweet's author. The tweet_id is enough.")
        return cases.about(tweet.author_id, tweet.id)
    if user_id is None:
        raise invalid("user_id", "Give the user_id or the tweet_id of what you are acting on.")
    if not User.objects.filter(id=user_id).exists():
        raise not_found("account", field="user_id")
    return cases.about(user_id)
