"""Appeals, past actions, the audit log and parked jobs."""

from functools import partial
from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from moderation import actions, appeals, parked_jobs, staff
from moderation.admin import context, labels
from moderation.admin.base import BaseAdmin
from moderation.admin.decisions import Decision, calling, moderator_of, still_in_force
from moderation.admin.listing import account_id_named, choice, column
from moderation.models import Action, Appeal, AuditEntry, Kind, Outcome
from outbox import running
from outbox.models import Job

_UNDOING = "You will be told if another action still holds."
_RETRYING = "Give each a fresh set of attempts."


def _action_context(request: HttpRequest, action: Action) -> dict[str, Any]:
    case = action.case
    return {"action": action, **context.of(moderator_of(request), case.account, case.tweet_id)}


def _appeal_decision(verb: str, explanation: str, *, grant: bool) -> Decision[Appeal]:
    return calling(
        partial(appeals.decide, grant=grant),
        f"{verb} the appeal",
        explanation,
        applies_to=lambda appeal: appeal.state == Outcome.PENDING,
        caveat=lambda appeal: still_in_force(appeal.notice.action.case) if grant else "",
    )


class Appeals(BaseAdmin[Appeal]):
    title = "Appeals"
    section = "Waiting for you"
    introduction = "The oldest first."
    when_empty = "No appeal is waiting."
    page_template = "moderation/target.html"
    is_queue = True
    ordering = ["id"]
    list_display = [
        column("Appeal", lambda appeal: labels.excerpt(appeal.text)),
        column("From", lambda appeal: labels.account(appeal.notice.user)),
        column("Against", lambda appeal: appeal.notice.action.get_kind_display()),
        column("Filed", lambda appeal: appeal.created_at),
    ]
    list_filter = [
        choice("state", {str(each.label): Q(state=each) for each in Outcome}, default="Pending")
    ]
    decisions = [
        _appeal_decision("Grant", "Undo the action.", grant=True),
        _appeal_decision("Deny", "The action stands, and cannot be appealed again.", grant=False),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Appeal]:
        account = "notice__action__case__account"
        allowed = Appeal.objects.filter(staff.may_act_filter(moderator_of(request), account))
        return allowed.select_related(account, "notice__user", "notice__action__moderator")

    def describe(self, row: Appeal) -> str:
        return f"An appeal by @{row.notice.user.username}"

    def text_of(self, row: Appeal) -> str:
        return row.text

    def page_context(self, request: HttpRequest, row: Appeal) -> dict[str, Any]:
        return {"appeal": row, **_action_context(request, row.notice.action)}


class Actions(BaseAdmin[Action]):
    title = "Actions"
    section = "Records"
    introduction = "What moderators have done to tweets and accounts. Any of it can be undone."
    page_template = "moderation/target.html"
    list_display = [
        column("Action", lambda action: action.get_kind_display()),
        column("Account", lambda action: labels.account(action.case.account)),
        column("Reason", lambda action: labels.excerpt(action.reason)),
        column("By", lambda action: action.taken_by),
        column("When", lambda action: action.created_at),
        column("State", lambda action: labels.tags(action.undone_at and "Undone")),
    ]
    list_filter = [choice("action", {str(each.label): Q(kind=each) for each in Kind})]
    search_help_text = "The username of the account affected."
    decisions = [
        calling(
            actions.undo,
            "Undo",
            _UNDOING,
            applies_to=lambda action: not action.undone_at,
            caveat=lambda action: still_in_force(action.case),
        )
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Action]:
        allowed = staff.may_act_filter(moderator_of(request), "case__account")
        return Action.objects.filter(allowed).select_related("case__account", "moderator")

    def search(self, rows: QuerySet[Action], typed: str) -> QuerySet[Action]:
        return rows.filter(case__account_id=account_id_named(typed))

    def describe(self, row: Action) -> str:
        return f"{row.get_kind_display()}: {labels.target(row.case)}"

    def text_of(self, row: Action) -> str:
        return row.reason

    def page_context(self, request: HttpRequest, row: Action) -> dict[str, Any]:
        return _action_context(request, row)


def _linked_target(entry: AuditEntry) -> str:
    if entry.account_id is None:
        return labels.excerpt(entry.target)
    url = reverse("admin:accounts_user_change", args=[entry.account_id])
    return format_html('<a href="{}">{}</a>', url, entry.target)


class AuditLog(BaseAdmin[AuditEntry]):
    title = "Audit log"
    section = "Records"
    introduction = "What staff and the operator have done. Nobody can change or delete it."
    list_display = [
        "created_at",
        column("Who", lambda entry: entry.actor),
        column("What", lambda entry: entry.verb),
        column("Target", _linked_target),
        column("Reason", lambda entry: format_html('<bdi class="excerpt">{}</bdi>', entry.reason)),
    ]
    search_help_text = "A username, of who acted or was acted on, or part of another target."

    def search(self, rows: QuerySet[AuditEntry], typed: str) -> QuerySet[AuditEntry]:
        user_id, name = account_id_named(typed), typed.removeprefix("@")
        by_account = Q(actor_id=user_id) | Q(account_id=user_id)
        # The account may have had another name since, or none, as after a rejected sign-up.
        by_name_then = Q(actor_name__iexact=name) | Q(target__iexact=f"@{name}")
        return rows.filter(by_account | by_name_then | Q(account_id=None, target__icontains=typed))


class ParkedJobs(BaseAdmin[Job]):
    title = "Parked jobs"
    section = "Records"
    introduction = "Background work that kept failing. Retry it once the cause is mended."
    when_empty = "No job is parked."
    reason_help = "Optional, for the audit log."
    for_superusers = True
    list_display = ["id", "handler", "last_error", "parked_at"]
    decisions = [calling(parked_jobs.retry, "Retry", _RETRYING, needs_reason=False)]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Job]:
        return running.parked()

    def describe(self, row: Job) -> str:
        return f"Job {row.id}, {row.handler}"

    def text_of(self, row: Job) -> str:
        return row.last_error
