"""Taking an action and undoing it: effect, notice and audit entry commit together."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

import outbox
from accounts.models import State, User
from core.errors import Code, Problem, invalid
from moderation import audit, cases, clearing, effects, evidence, notices, staff
from moderation.audit import Actor, AppServer
from moderation.events import ReportsDismissed
from moderation.models import MAX_REASON, Action, Appeal, Case, Kind, Outcome, Report

FOR_TWEETS = (Kind.MARK_SENSITIVE, Kind.TAKE_DOWN)
FOR_ACCOUNTS = (Kind.WARN, Kind.LIMIT, Kind.SUSPEND, Kind.VERIFY)
ADMITTED = (State.ACTIVE, State.SUSPENDED)


def take(
    moderator: Actor,
    case: Case,
    kind: Kind,
    reason: str,
    *,
    lasts: timedelta | None = None,
    also: Sequence[Case] = (),
) -> Action:
    """Act on a target, which settles its open reports. `lasts` is for a suspension.

    An action on an account can settle the reports of `also`, which are other cases of that account.
    """
    settled = [] if kind == Kind.VERIFY else [case, *also]
    reason = checked_reason(reason)
    _check(moderator, case, kind, User.objects.get(id=case.account_id))
    copies = [evidence.capture(each) for each in settled]
    with cases.locked(case) as account:
        _check(moderator, case, kind, account)
        action = Action.objects.create(
            case=case,
            kind=kind,
            reason=reason,
            until=timezone.now() + lasts if lasts and kind == Kind.SUSPEND else None,
            username=account.username,
            evidence_id=copies[0] if copies else None,
            moderator=moderator if isinstance(moderator, User) else None,
            server_name=moderator.name if isinstance(moderator, AppServer) else "",
        )
        effects.apply(action, account)
        for each in settled:
            cases.open_reports(each).update(settled_by=action)
            cases.update_summary(each)
        if kind == Kind.DISMISS:
            outbox.emit(ReportsDismissed(action_id=action.id))
        elif account.state != State.DELETED:
            notices.give(account.id, action)
        audit.record(moderator, describe(action), account, reason)
    return action


def undo(moderator: Actor, action: Action, reason: str) -> None:
    """This grants the appeals against it. Undoing a dismissal opens its reports again."""
    reason = checked_reason(reason)
    with cases.locked(action.case) as account:
        staff.check(moderator, account)
        action.refresh_from_db(fields=["undone_at"])
        if action.undone_at:
            raise Problem(Code.WRONG_STATE, "This action has been undone already.")
        _undo(moderator, account, [action], reason)


def lift(moderator: User, user_id: int, kind: Kind, reason: str) -> None:
    """Undo every suspension, or every limit, that holds on an account."""
    reason = checked_reason(reason)
    with transaction.atomic():
        account = User.objects.locked(user_id)
        staff.check(moderator, account)
        holding = list(effects.in_force(user_id).filter(kind=kind))
        if not holding:
            raise Problem(Code.WRONG_STATE, "None holds. Someone may have got there first.")
        _undo(moderator, account, holding, reason)


def describe(action: Action) -> str:
    what = str(Kind(action.kind).label)
    if action.kind == Kind.SUSPEND:
        what += f" until {action.until:%Y-%m-%d %H:%M} UTC" if action.until else " for good"
    return f"{what} (tweet {action.case.tweet_id})" if action.case.tweet_id else what


def checked_reason(reason: str) -> str:
    reason = reason.strip()
    if not 0 < len(reason) <= MAX_REASON:
        raise invalid("reason", f"Give a reason of at most {MAX_REASON} characters.")
    return reason


def _undo(moderator: Actor, account: User, undone: Sequence[Action], reason: str) -> None:
    """All are marked first, so that no notice names one of them as still holding."""
    for action in undone:
        action.undone_at = timezone.now()
        action.save(update_fields=["undone_at"])
    for action in undone:
        effects.apply(action, account)
        appeals = Appeal.objects.filter(notice__action=action, state=Outcome.PENDING)
        notified = set(appeals.values_list("notice__user_id", flat=True))
        appeals.update(state=Outcome.GRANTED, answer=reason)
        if action.kind == Kind.DISMISS:
            Report.objects.filter(settled_by=action).update(settled_by=None)
            cases.update_summary(action.case)
        else:
            notified.add(account.id)
        recipients = User.objects.filter(id__in=notified).exclude(state=State.DELETED)
        for user in recipients.order_by("id"):
            notices.notify(user.id, action, "undo", reason)
        audit.record(moderator, f"Undo: {describe(action)}", account, reason)


def _check(moderator: Actor, case: Case, kind: Kind, account: User) -> None:
    staff.check(moderator, account)
    if kind in FOR_TWEETS and case.tweet_id is None:
        raise Problem(Code.WRONG_STATE, "This is an account, and that is an action for tweets.")
    if kind == Kind.SUSPEND and account == moderator:
        raise Problem(Code.SELF_TARGET, "You cannot suspend yourself.")
    if kind in clearing.PARTS:
        clearing.check(kind, case, account)
    if kind == Kind.DISMISS and not cases.open_reports(case).exists():
        raise Problem(Code.WRONG_STATE, "No report is open. Someone may have got there first.")
    if account.state in (State.PENDING, State.UNCONFIRMED):
        raise Problem(Code.WRONG_STATE, f"This account is still {account.state}.")
    if account.state == State.DELETED and kind not in (Kind.DISMISS, Kind.TAKE_DOWN):
        raise Problem(Code.WRONG_STATE, "This account is deleted. Its reports can be dismissed.")
