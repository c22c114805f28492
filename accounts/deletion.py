"""Deleting an account: it is hidden at once, and workers erase the rest in batches.

A request that was let in just before may still write after they have passed. What it wrote is
hidden with the account, and `sweep` has everything erased once more a little later.
"""

from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import F
from django.db.models.functions import Now

import outbox
from accounts.auth import tokens, totp
from accounts.events import AccountDeleted, ConnectionsErased, EverySweepDue, SweepDue, Unfollowed
from accounts.graph import counts
from accounts.mail import links
from accounts.models import Block, Edge, Follow, FollowRequest, Letter, Mute, State, User
from eventfeed import recording
from eventfeed.models import Type

SWEEP_AFTER = timedelta(minutes=10)
EDGES_A_BATCH = 1000
FOLLOWS_A_BATCH = 50  # Its own, each of which has an event.
_SWEEPS_A_BATCH = 100


def delete(user_id: int) -> None:
    """Nobody else gets the name of an account that has been public, so nobody can pose as it."""
    with transaction.atomic():
        user = User.objects.locked(user_id)
        was_public = user.state in (State.ACTIVE, State.SUSPENDED)
        User.objects.filter(id=user_id).update(
            state=State.DELETED,
            sweep_at=Now() + SWEEP_AFTER,
            username=user.username if was_public else f"-{user_id}",
            password=make_password(None),
            **dict.fromkeys(["email", "unconfirmed_email", "display_name", "bio"], ""),
            fields=[],
            featured_tags=[],
            older_pins=[],
            **dict.fromkeys(["avatar", "header", "metadata"], ""),
            **dict.fromkeys(["verified", "is_staff", "is_superuser"], False),
            **dict.fromkeys(["pinned_tweet_id", "suspended_until", "last_login"]),
        )
        user.groups.clear()
        user.user_permissions.clear()
        Letter.objects.filter(user=user).delete()
        if was_public:
            recording.record(Type.USER_DELETED, user_id=user_id)
        outbox.emit(AccountDeleted(user_id=user_id))


def sweep() -> None:
    due = User.objects.filter(sweep_at__lte=Now()).select_for_update(no_key=True, skip_locked=True)
    with transaction.atomic():
        for user_id in due.values_list("id", flat=True)[:_SWEEPS_A_BATCH]:
            User.objects.filter(id=user_id).update(sweep_at=None)
            outbox.emit(SweepDue(user_id=user_id))


def sweep_all(event: EverySweepDue) -> EverySweepDue | None:
    deleted = User.objects.filter(state=State.DELETED, id__gt=event.after_user_id).order_by("id")
    user_ids = list(deleted.values_list("id", flat=True)[:_SWEEPS_A_BATCH])
    with transaction.atomic():
        for user_id in user_ids:
            outbox.emit(SweepDue(user_id=user_id))
    return EverySweepDue(after_user_id=user_ids[-1]) if user_ids else None


def erase_account(event: AccountDeleted) -> AccountDeleted | None:
    """Its secrets, and one batch of its connections."""
    user_id = event.user_id
    User.objects.filter(id=user_id).update(fields=[], featured_tags=[])  # Release 1 leaves them.
    tokens.revoke_all(user_id)
    totp.reset(user_id)
    links.void(user_id)
    for kind in (Follow, FollowRequest, Block, Mute):
        for mine, theirs in (("source_id", "target_id"), ("target_id", "source_id")):
            if _erase_edges(kind, user_id, mine, theirs):
                return event
    return None


def _erase_edges(kind: type[Edge], user_id: int, mine: str, theirs: str) -> bool:
    is_own_follow = kind is Follow and mine == "source_id"
    edges = kind.objects.filter(**{mine: user_id})
    others = edges.order_by("id").values_list(theirs, flat=True)
    candidates = list(others[: FOLLOWS_A_BATCH if is_own_follow else EDGES_A_BATCH])
    if not candidates:
        return False
    batch = {f"{theirs}__in": candidates}
    with transaction.atomic():
        counts.lock([user_id, *candidates])
        # Read again under the lock: another run of this job may have been here.
        other_ids = list(others.filter(**batch))
        edges.filter(**batch).delete()
        if kind is Follow:
            count = {"source_id": "following_count", "target_id": "follower_count"}
            _lower([user_id], count[mine], by=len(other_ids))
            _lower(other_ids, count[theirs], by=1)
            pairs = ((user_id, i) if is_own_follow else (i, user_id) for i in other_ids)
            recording.record_follows(Type.FOLLOW_DELETED, pairs)
        if is_own_follow:
            for other_id in other_ids:
                outbox.emit(Unfollowed(source_id=user_id, target_id=other_id))
        else:
            outbox.emit(ConnectionsErased(user_ids=(user_id, *other_ids)))
    return True


def _lower(user_ids: list[int], count: str, *, by: int) -> None:
    User.objects.filter(id__in=user_ids).update(**{count: F(count) - by})
