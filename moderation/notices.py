"""Telling people what moderators did. Who made a report, or took an action, is never told."""

import textwrap
from dataclasses import dataclass

from django.db import transaction

from accounts.cache import Viewer
from accounts.mail import sending
from accounts.models import Letter, State, User
from core.paging.bounds import Bounds, Page, page_of_rows
from moderation import effects, subjects
from moderation.events import ReportsDismissed
from moderation.models import Action, Appeal, Kind, Notice, Report
from notifications import delivery, rules

APPEALABLE = frozenset(Kind) - {Kind.VERIFY}

_BATCH = 100
_SUMMARIES = {
    Kind.DISMISS: "Your report was dismissed",
    Kind.WARN: "You were given a warning",
    Kind.MARK_SENSITIVE: "Your tweet was marked sensitive",
    Kind.TAKE_DOWN: "Your tweet was taken down",
    Kind.LIMIT: "Your account was limited",
    Kind.SUSPEND: "Your account was suspended",
    Kind.VERIFY: "Your account was verified",
    Kind.CLEAR_AVATAR: "Your profile picture was removed",
    Kind.CLEAR_HEADER: "Your header picture was removed",
    Kind.CLEAR_BIO: "Your bio was removed",
}
_ENDINGS = {"undo": "This has been undone: ", "appeal_denied": "Your appeal of this was denied: "}


@dataclass(frozen=True, slots=True)
class ShownNotice:
    action: Action
    appeal: Appeal | None
    summary: str
    tweet_text: str | None
    may_appeal: bool
    still_in_force: list[Action]  # After an undo.

    @property
    def what_holds(self) -> str:
        return " ".join(map(summary, self.still_in_force))


def of(viewer: Viewer, bounds: Bounds) -> Page[ShownNotice, int]:
    mine = Notice.objects.filter(user_id=viewer.id).select_related("action__case", "appeal")
    page = page_of_rows(mine, bounds, key="action_id")
    texts = subjects.of(viewer, [notice.action for notice in page.items])
    shown = [_shown(notice, texts.get(notice.action_id)) for notice in page.items]
    return page.with_items(shown)


def give(user_id: int, action: Action) -> None:
    """Tell an account of an action. Repeating this has no effect."""
    with transaction.atomic():
        _, is_new = Notice.objects.get_or_create(user_id=user_id, action=action)
        if is_new:
            notify(user_id, action, action.kind, action.reason)


def notify(user_id: int, action: Action, kind: str, reason: str) -> None:
    delivery.notify_of_moderation(user_id, rules.Action(action.id, kind, reason))
    # Mastodon's apps have no place for that notification.
    user = User.objects.get(id=user_id)
    is_own = action.kind != Kind.DISMISS
    tweet = subjects.as_judged([action]).get(action.id, "") if is_own else ""
    sending.queue(
        Letter.Kind.MODERATION,
        user.email,
        user,
        summary=_ENDINGS.get(kind, "") + summary(action),
        reason=reason,
        tweet=textwrap.indent(tweet, "> ", lambda line: True),
        in_force=" ".join(map(summary, _still_in_force(action))),
        appealable="yes" if kind in APPEALABLE else "",
    )


def summary(action: Action) -> str:
    """A sentence for whoever has a notice of the action."""
    said = _SUMMARIES[Kind(action.kind)]
    if action.kind == Kind.SUSPEND:
        said += f" until {action.until:%Y-%m-%d %H:%M} UTC" if action.until else " for good"
    tweet_id = action.case.tweet_id
    return (
        f"{said}. The tweet was posted on {subjects.posted(tweet_id)}." if tweet_id else f"{said}."
    )


def tell_reporters(event: ReportsDismissed) -> ReportsDismissed | None:
    """Tell those who reported that it was dismissed. The reported account is not told."""
    dismissed = Report.objects.filter(settled_by=event.action_id, id__gt=event.after_report_id)
    living = dismissed.exclude(reporter__state=State.DELETED)
    batch = list(living.select_related("settled_by").order_by("id")[:_BATCH])
    for report in batch:
        assert report.settled_by
        give(report.reporter_id, report.settled_by)
    if len(batch) < _BATCH:
        return None
    return ReportsDismissed(action_id=event.action_id, after_report_id=batch[-1].id)


def _shown(notice: Notice, tweet_text: str | None) -> ShownNotice:
    action, appeal = notice.action, getattr(notice, "appeal", None)
    may_appeal = action.kind in APPEALABLE and not (appeal or action.undone_at)
    holding = _still_in_force(action)
    return ShownNotice(action, appeal, summary(action), tweet_text, may_appeal, holding)


def _still_in_force(undone: Action) -> list[Action]:
    """None after a dismissal, whose readers are reporters and may not learn of other actions."""
    if not undone.undone_at or undone.kind == Kind.DISMISS:
        return []
    return list(effects.in_force(undone.case.account_id, undone.case.tweet_id))
