"""Reporting a tweet or an account to the moderators."""

from accounts import access
from accounts.cache import Viewer
from accounts.limits import HOUR, ActionLimit, enforce
from core.errors import Code, Problem, invalid, naming
from core.outages import is_outage
from eventfeed import recording
from eventfeed.models import Type
from moderation import cases, evidence
from moderation.models import MAX_COMMENT, Reason, Report
from tweets import hydration

REPORTING = ActionLimit("reports", limit=60, if_new=20, seconds=HOUR)


def file(
    viewer: Viewer,
    *,
    user_id: int | None = None,
    tweet_id: int | None = None,
    reason: str,
    comment: str = "",
) -> Report:
    """Report a tweet, or else an account. A repeat of an open report returns that report."""
    if reason not in Reason.values:
        raise invalid("reason", f"This must be one of: {', '.join(Reason.values)}.")
    if len(comment) > MAX_COMMENT:
        raise invalid("comment", f"A comment has at most {MAX_COMMENT:,} characters.")
    account_id, tweet_id = _target(viewer, user_id, tweet_id)
    if account_id == viewer.id:
        raise Problem(Code.SELF_TARGET, "You cannot report yourself.")
    limit = REPORTING.of(viewer)
    enforce(limit, viewer.id, REPORTING.what)
    try:
        return _store(viewer, account_id, tweet_id, reason, comment)
    except Exception as error:
        if is_outage(error):
            limit.refund(viewer.id)
        raise


def _store(
    viewer: Viewer, account_id: int, tweet_id: int | None, reason: str, comment: str
) -> Report:
    case = cases.about(account_id, tweet_id)
    evidence.capture(case)
    fields = {"reporter_id": viewer.id, "reason": reason, "comment": comment}
    with cases.locked(case):
        report = cases.open_reports(case).filter(**fields).first()
        if report is None:
            report = Report.objects.create(case=case, **fields)
            recording.record(
                Type.REPORT_CREATED,
                report_id=report.id,
                user_id=viewer.id,
                target_id=account_id,
                tweet_id=tweet_id,
            )
        cases.update_summary(case)
    return report


def _target(viewer: Viewer, user_id: int | None, tweet_id: int | None) -> tuple[int, int | None]:
    """Only what the reporter can see. A profile is visible even across a block."""
    if tweet_id is not None:
        with naming("tweet_id"):
            tweet = hydration.visible_original(viewer, tweet_id).tweet
        if user_id not in (None, tweet.author_id):
            raise invalid("user_id", "This is not the tweet's author. The tweet_id is enough.")
        return tweet.author_id, tweet.id
    if user_id is None:
        raise invalid("user_id", "Give the user_id or the tweet_id of what you are reporting.")
    with naming("user_id"):
        return access.profile(user_id).id, None
