"""Applying moderation actions to a tweet or an account.

The state is recomputed from all the actions that are not undone, so they may overlap and be undone
in any order. The caller holds the account's lock.
"""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts import standing, users
from accounts.models import State, User
from moderation import clearing, staff
from moderation.models import Action, Kind
from tweets.store import rows

# A suspension that ends sooner than this might be over before it is written.
_MIN_SUSPENSION = timedelta(seconds=1)


def apply(changed: Action, account: User) -> None:
    """Update the target after an action has been taken or undone."""
    if account.state == State.DELETED:
        return
    tweet_id = changed.case.tweet_id
    same_kind = Action.objects.filter(case__account=account, kind=changed.kind, undone_at=None)
    match changed.kind:
        case Kind.TAKE_DOWN if tweet_id:
            with rows.locked(account.id) as own:
                own.set_taken_down(tweet_id, same_kind.filter(case=changed.case).exists())
        case Kind.MARK_SENSITIVE if tweet_id:
            with rows.locked(account.id) as own:
                own.set_marked_sensitive(tweet_id, same_kind.filter(case=changed.case).exists())
        case Kind.LIMIT:
            users.update(account.id, limited=same_kind.exists())
        case Kind.SUSPEND:
            _suspend_for_longest(account, list(in_force(account.id).filter(kind=Kind.SUSPEND)))
        case kind if kind in clearing.PARTS:
            clearing.apply(changed, account)
        case Kind.VERIFY if not changed.undone_at:
            users.update(account.id, verified=True)
        case Kind.VERIFY if not same_kind.filter(username__iexact=account.username).exists():
            users.update(account.id, verified=False)


def in_force(account_id: int, tweet_id: int | None = None) -> QuerySet[Action]:
    """The actions that restrict an account now, and perhaps one of its tweets."""
    is_running = Q(until=None) | Q(until__gt=timezone.now() + _MIN_SUSPENSION)
    restricts = Q(kind__in=[Kind.LIMIT, Kind.SUSPEND])
    if tweet_id:
        restricts |= Q(kind__in=[Kind.MARK_SENSITIVE, Kind.TAKE_DOWN], case__tweet=tweet_id)
    found = Action.objects.filter(restricts, is_running, case__account=account_id, undone_at=None)
    return found.select_related("case").order_by("id")


def _suspend_for_longest(account: User, suspensions: list[Action]) -> None:
    if not suspensions:
        standing.reinstate(account.id)
        return
    ends = [each.until for each in suspensions if each.until]
    standing.suspend(account.id, until=max(ends) if len(ends) == len(suspensions) else None)
    if account.is_staff:
        staff.end_sessions(account.id)
