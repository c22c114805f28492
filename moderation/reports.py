"""Reporting a tweet or an account to the moderators."""

from collections.abc import Sequence
from typing import Any

from accounts import access
from accounts.cache import Viewer
from accounts.limits import HOUR, ActionLimit, enforce
from community.site import cache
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
    rule_ids: Sequence[int] = (),
) -> Report:
    """Report a tweet, or else an account. A repeat of an open report returns that report."""
    if reason not in Reason.values:
        raise invalid("reason", f"This must be one of: {', '.join(Reason.values)}.")
    if len(comment) > MAX_COMMENT:
        raise invalid("comment", f"A comment has at most {MAX_COMMENT:,} characters.")
    said = {"reason": reason, "comment": comment, "rules": _cited(rule_ids)}
    account_id, tweet_id = _target(viewer, user_id, tweet_id)
    if account_id == viewer.id:
        raise Problem(Code.SELF_TARGET, "You cannot report yourself.")
    limit = REPORTING.of(viewer)
    enforce(limit, viewer.id, REPORTING.what)
    try:
        return _store(viewer, account_id, tweet_id, said)
    except Exception as error:
        if is_outage(error):
            limit.refund(viewer.id)
        raise


def _cited(rule_ids: Sequence[int]) -> list[dict[str, str]]:
    rules = [rule for rule in cache.current().rules if rule.id in rule_ids] if rule_ids else []
    if len(rules) < len(set(rule_ids)):
        raise invalid("rule_ids", "This is not one of the site's rules. They may have changed.")
    return [{"id": str(rule.id), "text": rule.text} for rule in rules]


def _store(viewer: Viewer, account_id: int, tweet_id: int | None, said: dict[str, Any]) -> Report:
    case = cases.about(account_id, tweet_id)
    evidence.capture(case)
    fields = {"reporter_id": viewer.id, **said}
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
