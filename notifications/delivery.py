"""Writing notifications, one recipient at a time.

Under the recipient's lock each new id is above the last, so ids are in the order of delivery.
Nothing can turn up below one that a client has seen, and "read up to here" is a single number.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from django.db import transaction
from django.db.models import QuerySet

import outbox
from accounts.cache import PROFILES, VIEWERS, viewer_of
from core import sql
from idgen import IdUnavailable, Snowflake, next_id
from notifications import policy
from notifications.events import Notified
from notifications.models import Notification, State, Type
from notifications.rules import Action, Candidate, Filter

# How long to wait for this clock to pass that of the server that delivered last.
MAX_CLOCK_WAIT_MS = 2_000

_LOCK = sql.Prepared("""
    INSERT INTO notifications_inbox AS inbox (user_id)
    SELECT id FROM accounts_user WHERE id = %(id)s AND state <> 'deleted'
    ON CONFLICT (user_id) DO UPDATE SET newest_id = inbox.newest_id
    RETURNING newest_id, policy::text
""")
_ADD = sql.Prepared("""
    WITH inbox AS (
        UPDATE notifications_inbox SET newest_id = %(id)s WHERE user_id = %(recipient)s
        RETURNING user_id
    )
    INSERT INTO notifications_notification
        (id, recipient_id, type, state, actor_id, tweet_id, action)
    SELECT %(id)s, user_id, %(type)s, %(state)s, %(actor)s, %(tweet)s, %(action)s::jsonb FROM inbox
""")
_FIND = """
    SELECT id FROM notifications_notification
    WHERE actor_id = %(actor)s AND recipient_id = %(recipient)s AND type = %(type)s AND tweet_id {}
"""
_FIND_WITH_TWEET = sql.Prepared(_FIND.format("= %(tweet)s"))
_FIND_WITHOUT_TWEET = sql.Prepared(_FIND.format("IS NULL"))


class Recipient:
    """One account's notifications, locked for writing. Get one from `locked`."""

    def __init__(self, user_id: int, newest_id: int = 0, chosen: str | None = None) -> None:
        self._id = user_id
        self._newest_id = newest_id
        self._policy = msgspec.json.decode(chosen, type=policy.Policy) if chosen else None

    def give(self, kind: Type, actor_id: int, tweet_id: int | None = None) -> None:
        """Notify of an action. If it was undone and redone, restore the old notification."""
        find = _FIND_WITHOUT_TWEET if tweet_id is None else _FIND_WITH_TWEET
        if sql.rows(find, recipient=self._id, type=kind.value, actor=actor_id, tweet=tweet_id):
            known = self._rows(kind, actor_id, tweet_id)
            known.filter(state=State.WITHDRAWN).update(state=self._state(kind, actor_id, tweet_id))
            return
        viewer, actor = VIEWERS.get(self._id), PROFILES.get(actor_id)
        # Store nothing if either account is inactive: its rows may already have been erased.
        if viewer and viewer.is_active and actor and actor.is_active:
            is_welcome = Filter(viewer).passed([Candidate(0, kind, actor_id, tweet_id)])
            state = self._state(kind, actor_id, tweet_id) if is_welcome else State.DISMISSED
            self.add(kind, actor_id, tweet_id, state=state)

    def give_again(self, kind: Type, actor_id: int, tweet_id: int, *, since_id: int) -> None:
        """For an action that can recur: replace a notification that is older than `since_id`."""
        self._rows(kind, actor_id, tweet_id).filter(id__lt=since_id).delete()
        self._newest_id = max(self._newest_id, since_id)  # Even if this clock is behind.
        self.give(kind, actor_id, tweet_id)

    def withdraw(self, kind: Type, actor_id: int, tweet_id: int | None = None) -> None:
        rows = self._rows(kind, actor_id, tweet_id)
        rows.filter(state__in=[State.STANDING, State.FILTERED]).update(state=State.WITHDRAWN)

    def turn_request_into_follow(self, actor_id: int) -> None:
        """Update it in place: whoever accepts a request needs no second notification."""
        if not self._rows(Type.FOLLOW, actor_id).exists():
            request = self._rows(Type.FOLLOW_REQUEST, actor_id)
            request.exclude(state=State.WITHDRAWN).update(type=Type.FOLLOW)

    def add(
        self,
        kind: Type,
        actor_id: int | None = None,
        tweet_id: int | None = None,
        *,
        state: State = State.STANDING,
        action: Action | None = None,
    ) -> int:
        new_id = self._newest_id = _id_above(self._newest_id)
        is_added = sql.execute(  # Unless the account is deleted, and so has no inbox.
            _ADD,
            id=new_id,
            recipient=self._id,
            type=kind.value,
            state=state.value,
            actor=actor_id,
            tweet=tweet_id,
            action=action and msgspec.json.encode(action).decode(),
        )
        if is_added and state == State.STANDING:
            outbox.emit(Notified(recipient_id=self._id, notification_id=new_id))
        return new_id

    def _state(self, kind: Type, actor_id: int, tweet_id: int | None) -> State:
        if self._policy and (actor := PROFILES.get(actor_id)):
            return policy.state_for(self._policy, viewer_of(self._id), kind, actor, tweet_id)
        return State.STANDING

    def _rows(
        self, kind: Type, actor_id: int, tweet_id: int | None = None
    ) -> QuerySet[Notification]:
        return Notification.objects.filter(
            recipient_id=self._id, type=kind, actor_id=actor_id, tweet=tweet_id
        )


@contextmanager
def locked(user_id: int) -> Iterator[Recipient]:
    """A transaction in which nobody else notifies this account."""
    with transaction.atomic():
        yield Recipient(user_id, *next(iter(sql.rows(_LOCK, id=user_id)), ()))


def notify_of_moderation(user_id: int, action: Action) -> int:
    """Tell an account, active or not, what a moderator did. Call it in the action's transaction."""
    with locked(user_id) as recipient:
        return recipient.add(Type.MODERATION, action=action)


def _id_above(floor: int) -> int:
    while (drawn := next_id()) <= floor:
        behind_ms = Snowflake.from_int(floor).unix_ms - Snowflake.from_int(drawn).unix_ms
        if behind_ms > MAX_CLOCK_WAIT_MS:
            raise IdUnavailable(f"This server's clock is {behind_ms} ms behind another's.")
        time.sleep((behind_ms + 1) / 1000)
    return drawn
