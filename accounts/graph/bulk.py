"""Many follows in one transaction, by the rules of `edges.follow` and in a few statements."""

from collections import Counter
from collections.abc import Callable, Sequence
from enum import StrEnum

from django.conf import settings
from django.db import transaction
from django.db.models import Count

import outbox
from accounts.events import Followed, FollowsAdded, RelationshipChanged
from accounts.graph import counts, edges
from accounts.models import Block, Edge, Follow, FollowRequest, User
from core import sql
from core.errors import Problem, not_found
from eventfeed import recording
from eventfeed.models import Type

MAX_PAIRS = 1000
_ANNOUNCED_A_BATCH = 20

Pair = tuple[int, int]

_IS_AMONG = """(source_id, target_id) IN (
    SELECT * FROM unnest(%(sources)s::bigint[], %(targets)s::bigint[])
)"""
_COUNT = """
    UPDATE accounts_user account SET following_count = following_count + following,
        follower_count = follower_count + followers
    FROM unnest(%(ids)s::bigint[], %(following)s::int[], %(followers)s::int[])
        AS gain(id, following, followers)
    WHERE account.id = gain.id
"""


class Outcome(StrEnum):
    FOLLOWING = "following"
    REQUESTED = "requested"


def follow(
    pairs: Sequence[Pair], *, check_follower: Callable[[User], None]
) -> list[Outcome | Problem]:
    """What became of each pair. One that is refused, also by `check_follower`, stops no other."""
    if not pairs:
        return []
    with transaction.atomic():
        batch = _Batch(pairs)
        outcomes: list[Outcome | Problem] = []
        for source_id, target_id in pairs:
            try:
                check_follower(batch.users[source_id])
                outcomes.append(batch.add(source_id, target_id))
            except Problem as refusal:
                outcomes.append(refusal)
        batch.save()
    return outcomes


def announce(event: FollowsAdded) -> FollowsAdded | None:
    """Give each its ordinary event, from which notifications and the rest follow."""
    size = _ANNOUNCED_A_BATCH
    with transaction.atomic():
        for kind, pairs in ((Followed, event.follows), (RelationshipChanged, event.requests)):
            for source_id, target_id in pairs[:size]:
                outbox.emit(kind(source_id=source_id, target_id=target_id))
    rest = FollowsAdded(follows=event.follows[size:], requests=event.requests[size:])
    return rest if rest.follows or rest.requests else None


class _Batch:
    """Locks the accounts, loads what decides their follows, and gathers the new ones."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        ids = {user_id for pair in pairs for user_id in pair}
        counts.lock(ids)
        self.users = User.objects.in_bulk(ids)
        self._follows, self._requests = _among(Follow, pairs), _among(FollowRequest, pairs)
        self._blocks = _among(Block, [*pairs, *((target, source) for source, target in pairs)])
        asking = FollowRequest.objects.filter(source_id__in=ids).values_list("source_id")
        self._used = Counter(dict(asking.annotate(Count("id"))))
        self._used.update({user.id: user.following_count for user in self.users.values()})
        self._new_follows: list[Pair] = []
        self._new_requests: list[Pair] = []

    def add(self, source_id: int, target_id: int) -> Outcome:
        pair = source_id, target_id
        source, target = self.users[source_id], self.users[target_id]
        if source_id == target_id:
            raise edges.self_target()
        if not (source.is_active and target.is_active):
            raise not_found("account")
        if pair in self._blocks or (target_id, source_id) in self._blocks:
            raise edges.blocked()
        if pair in self._follows:
            return Outcome.FOLLOWING
        if pair not in self._requests:
            if self._used[source_id] >= settings.FOLLOW_LIMIT:
                raise edges.over_follow_limit()
            self._used[source_id] += 1
        if not edges.needs_consent(source, target):
            self._follows.add(pair)
            self._new_follows.append(pair)
            return Outcome.FOLLOWING
        if pair not in self._requests:
            self._requests.add(pair)
            self._new_requests.append(pair)
        return Outcome.REQUESTED

    def save(self) -> None:
        follows, requests = self._new_follows, self._new_requests
        if not (follows or requests):
            # The request that made them may have died before it refreshed the cache.
            outbox.emit(FollowsAdded(follows=tuple(self._follows), requests=()), is_repeat=True)
            return
        sql.execute(f"DELETE FROM accounts_followrequest WHERE {_IS_AMONG}", **_columns(follows))
        Follow.objects.bulk_create(Follow(source_id=s, target_id=t) for s, t in follows)
        FollowRequest.objects.bulk_create(
            FollowRequest(source_id=s, target_id=t) for s, t in requests
        )
        following, followers = Counter(s for s, _ in follows), Counter(t for _, t in follows)
        ids = list(following.keys() | followers.keys())
        sql.execute(
            _COUNT,
            ids=ids,
            following=[following[i] for i in ids],
            followers=[followers[i] for i in ids],
        )
        recording.record_follows(Type.FOLLOW_CREATED, follows)
        outbox.emit(FollowsAdded(follows=tuple(follows), requests=tuple(requests)))


def _among(kind: type[Edge], pairs: Sequence[Pair]) -> set[Pair]:
    statement = f"SELECT source_id, target_id FROM {kind._meta.db_table} WHERE {_IS_AMONG}"
    return set(sql.rows(statement, **_columns(pairs)))


def _columns(pairs: Sequence[Pair]) -> dict[str, list[int]]:
    return {"sources": [source for source, _ in pairs], "targets": [target for _, target in pairs]}
