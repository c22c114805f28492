"""Telling people what moderators did. Who made a report, or took an action, is never told."""

from django.db import transaction

from accounts.cache import Viewer
from accounts.models import State
from core.cursors import Page, PageRequest
from moderation.events import ReportsDismissed
from moderation.models import Action, Notice, Report
from notifications import delivery, rules

_BATCH = 100


def of(viewer: Viewer, request: PageRequest) -> Page[Notice]:
    mine = Notice.objects.filter(user_id=viewer.id, action_id__lt=request.before("notices"))
    newest = mine.select_related("action__case", "appeal").order_by("-action_id")
    return request.cut("notices", list(newest[: request.limit + 1]), lambda each: each.action_id)


def give(user_id: int, action: Action) -> None:
    """Only the first time has any effect."""
    with transaction.atomic():
        _, is_new = Notice.objects.get_or_create(user_id=user_id, action=action)
        if is_new:
            notify(user_id, action, action.kind, action.reason)


def notify(user_id: int, action: Action, kind: str, reason: str) -> None:
    delivery.notify_of_moderation(user_id, rules.Action(action.id, kind, reason))


def tell_reporters(event: ReportsDismissed) -> ReportsDismissed | None:
    """A dismissal affects those who reported. Their target need never know of it."""
    dismissed = Report.objects.filter(settled_by=event.action_id, id__gt=event.after_report_id)
    living = dismissed.exclude(reporter__state=State.DELETED)
    batch = list(living.select_related("settled_by").order_by("id")[:_BATCH])
    for report in batch:
        assert report.settled_by
        give(report.reporter_id, report.settled_by)
    if len(batch) < _BATCH:
        return None
    return ReportsDismissed(action_id=event.action_id, after_report_id=batch[-1].id)
