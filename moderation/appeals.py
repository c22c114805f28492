"""Appealing an action, once, and deciding the appeal."""

from accounts.cache import Viewer
from accounts.models import State, User
from core.errors import Code, Problem, invalid, not_found
from moderation import actions, audit, cases, notices, staff
from moderation.models import MAX_APPEAL, Action, Appeal, Notice, Outcome


def file(viewer: Viewer, *, action_id: int, text: str) -> Appeal:
    if not 0 < len(text.strip()) <= MAX_APPEAL:
        raise invalid("text", f"Say why, in at most {MAX_APPEAL:,} characters.")
    mine = Notice.objects.filter(user_id=viewer.id).select_related("action__case")
    notice = mine.filter(action_id=action_id).first()
    if notice is None:
        raise not_found("action", field="action_id")
    if notice.action.kind not in notices.APPEALABLE:
        raise Problem(Code.WRONG_STATE, "This is in your favour, so there is nothing to appeal.")
    with cases.locked(notice.action.case):
        if Appeal.objects.filter(notice=notice).exists():
            raise Problem(Code.WRONG_STATE, "An action can be appealed once, and this has been.")
        if not Action.objects.filter(id=action_id, undone_at=None).exists():
            raise Problem(Code.WRONG_STATE, "This action has been undone already.")
        return Appeal.objects.create(notice=notice, text=text.strip())


def decide(moderator: User, appeal: Appeal, reason: str, *, grant: bool) -> None:
    """Granting undoes the action."""
    reason = actions.checked_reason(reason)
    action, appellant = appeal.notice.action, appeal.notice.user
    with cases.locked(action.case) as account:
        staff.check(moderator, account)
        staff.check(moderator, appellant)
        pending = Appeal.objects.filter(id=appeal.id, state=Outcome.PENDING)
        if not pending.exists():
            raise Problem(Code.WRONG_STATE, "This appeal has been decided already.")
        verb = f"{'Grant' if grant else 'Deny'} appeal: {actions.describe(action)}"
        # Logged under the target, since the appellant may be a reporter and all staff read the log.
        audit.record(moderator, verb, account, reason)
        if grant:
            actions.undo(moderator, action, reason)
            return
        pending.update(state=Outcome.DENIED, answer=reason)
        if appellant.state != State.DELETED:
            notices.notify(appellant.id, action, "appeal_denied", reason)
