"""Following, blocking and muting.

Each write locks both accounts first, so that writes to one pair happen one after another.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Unpack

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet

import outbox
from accounts.events import Followed, RelationshipChanged, Unfollowed
from accounts.models import Block, Edge, Follow, FollowRequest, Mute, State, User
from accounts.preferences import expiry, follows
from core.errors import Code, Problem, not_found
from eventfeed import recording
from eventfeed.models import Type

MUTE_LIMIT = 5_000  # Each request loads all of the viewer's mutes.


def follow(actor_id: int, target_id: int, **options: Unpack[follows.Options]) -> None:
    """Follow an account, or ask to if it is protected or the actor is limited."""
    with _locked(actor_id, target_id) as (actor, target):
        if not target.is_active:
            raise not_found("account")
        if _exists(Block, actor_id, target_id) or _exists(Block, target_id, actor_id):
            raise blocked()
        is_following = _exists(Follow, actor_id, target_id)
        if not is_following:
            _check_follow_limit(actor, target_id)
            if actor.preferences_version and not _exists(FollowRequest, actor_id, target_id):
                options = follows.DEFAULTS | options  # Release 1 leaves them when it unfollows.
        follows.set_options(actor, target_id, options)
        if needs_consent(actor, target) and not is_following:
            _change(_add, FollowRequest, actor_id, target_id)
        else:
            _start_following(actor_id, target_id)


def unfollow(actor_id: int, target_id: int) -> None:
    """Stop following an account, or withdraw the request to."""
    with _locked(actor_id, target_id) as (actor, _):
        _stop_following(actor, target_id)


def accept_request(actor_id: int, requester_id: int) -> None:
    with _locked(actor_id, requester_id):
        if not any(_exists(kind, requester_id, actor_id) for kind in (FollowRequest, Follow)):
            raise not_found("follow request")
        _start_following(requester_id, actor_id)


def reject_request(actor_id: int, requester_id: int) -> None:
    with _locked(actor_id, requester_id) as (_, requester):
        if _change(_remove, FollowRequest, requester_id, actor_id):
            follows.end(requester, actor_id)


def block(actor_id: int, target_id: int) -> None:
    """Block an account, which ends follows and requests in both directions."""
    with _locked(actor_id, target_id) as (actor, target):
        _change(_add, Block, actor_id, target_id)
        _stop_following(actor, target_id)
        _stop_following(target, actor_id)


def unblock(actor_id: int, target_id: int) -> None:
    with _locked(actor_id, target_id):
        _change(_remove, Block, actor_id, target_id)


def mute(
    actor_id: int, target_id: int, *, expires_at: datetime | None = None, notifications: bool = True
) -> None:
    """Muting an account again replaces the terms."""
    terms = {"expires_at": expires_at, "notifications": notifications}
    with _locked(actor_id, target_id):
        mutes = Mute.objects.filter(source_id=actor_id)
        _, is_new = mutes.update_or_create(source_id=actor_id, target_id=target_id, defaults=terms)
        if is_new and mutes.filter(expiry.unexpired()).count() > MUTE_LIMIT:
            raise Problem(Code.MUTE_LIMIT, f"You can mute at most {MUTE_LIMIT:,} accounts.")
        event = RelationshipChanged(source_id=actor_id, target_id=target_id)
        outbox.emit(event, is_repeat=not is_new)


def unmute(actor_id: int, target_id: int) -> None:
    with _locked(actor_id, target_id):
        _change(_remove, Mute, actor_id, target_id)


def needs_consent(follower: User, target: User) -> bool:
    return target.protected or follower.limited


def self_target() -> Problem:
    return Problem(Code.SELF_TARGET, "You cannot do this to your own account.")


def blocked() -> Problem:
    return Problem(Code.BLOCKED, "One of you has blocked the other.")


def over_follow_limit() -> Problem:
    detail = f"You can follow, or ask to follow, at most {settings.FOLLOW_LIMIT:,} accounts."
    return Problem(Code.FOLLOW_LIMIT, detail)


@contextmanager
def _locked(actor_id: int, target_id: int) -> Iterator[tuple[User, User]]:
    """A transaction that locks both accounts, in id order. Yields actor and target."""
    if actor_id == target_id:
        raise self_target()
    with transaction.atomic():
        pair = User.objects.filter(id__in=[actor_id, target_id]).exclude(state=State.DELETED)
        pair = pair.only(
            "protected", "limited", "is_active", "following_count", "preferences_version"
        )
        users = {user.id: user for user in pair.order_by("id").select_for_update(no_key=True)}
        if len(users) < 2:
            raise not_found("account")
        yield users[actor_id], users[target_id]


def _check_follow_limit(actor: User, target_id: int) -> None:
    requests = FollowRequest.objects.filter(source_id=actor.id)
    is_full = actor.following_count + requests.count() >= settings.FOLLOW_LIMIT
    if is_full and not _exists(FollowRequest, actor.id, target_id):
        raise over_follow_limit()


def _start_following(source_id: int, target_id: int) -> None:
    _remove(FollowRequest, source_id, target_id)
    if added := _add(Follow, source_id, target_id):
        _count_follow(source_id, target_id, +1)
        recording.record_follows(Type.FOLLOW_CREATED, [(source_id, target_id)])
    outbox.emit(Followed(source_id=source_id, target_id=target_id), is_repeat=not added)


def _stop_following(source: User, target_id: int) -> None:
    source_id = source.id
    follows.end(source, target_id)
    if _remove(FollowRequest, source_id, target_id):
        outbox.emit(RelationshipChanged(source_id=source_id, target_id=target_id))
    if removed := _remove(Follow, source_id, target_id):
        _count_follow(source_id, target_id, -1)
        recording.record_follows(Type.FOLLOW_DELETED, [(source_id, target_id)])
    outbox.emit(Unfollowed(source_id=source_id, target_id=target_id), is_repeat=not removed)


def _change(
    write: Callable[[type[Edge], int, int], bool], kind: type[Edge], source_id: int, target_id: int
) -> bool:
    changed = write(kind, source_id, target_id)
    event = RelationshipChanged(source_id=source_id, target_id=target_id)
    outbox.emit(event, is_repeat=not changed)
    return changed


def _count_follow(source_id: int, target_id: int, change: int) -> None:
    User.objects.filter(id=source_id).update(following_count=F("following_count") + change)
    User.objects.filter(id=target_id).update(follower_count=F("follower_count") + change)


def _edge(kind: type[Edge], source_id: int, target_id: int) -> QuerySet[Edge]:
    edge: QuerySet[Edge] = kind.objects.filter(source_id=source_id, target_id=target_id)
    return edge


def _exists(kind: type[Edge], source_id: int, target_id: int) -> bool:
    return _edge(kind, source_id, target_id).exists()


def _add(kind: type[Edge], source_id: int, target_id: int) -> bool:
    if _exists(kind, source_id, target_id):
        return False
    kind.objects.create(source_id=source_id, target_id=target_id)
    return True


def _remove(kind: type[Edge], source_id: int, target_id: int) -> bool:
    deleted, _ = _edge(kind, source_id, target_id).delete()
    return deleted > 0
