"""Appeals, past actions, the audit log and parked jobs."""

from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from moderation import actions, appeals, blocked_terms, staff
from moderation.admin import context, labels
from moderation.admin.decisions import Decision, moderator_of
from moderation.admin.listing import choice, typed_account
from moderation.admin.screen import Screen
from moderation.models import Action, Appeal, AuditEntry, Kind, Outcome
from outbox import running
from outbox.models import Job


def _about(request: HttpRequest, action: Action) -> dict[str, Any]:
    case = action.case
    return {"action": action, **context.of(moderator_of(request), case.account, case.tweet_id)}


def _answer(name: str, explanation: str, *, grant: bool) -> Decision[Appeal]:
    return Decision(
        name.lower(),
        f"{name} the appeal",
        explanation,
        lambda said, rows: appeals.decide(said.moderator, rows[0], said.reason, grant=grant),
        suits=lambda appeal: appeal.state == Outcome.PENDING,
    )


class Appeals(Screen[Appeal]):
    title = "Appeals"
    section = "Waiting for you"
    introduction = "The oldest first."
    when_empty = "No appeal is waiting."
    page_template = "moderation/target.html"
    ordering = ["id"]
    list_display = ["appeal", "who", "against", "filed"]
    list_filter = [
        choice("state", {str(each.label): Q(state=each) for each in Outcome}, default="Pending")
    ]
    decisions = [
        _answer("Grant", "Undo the action.", grant=True),
        _answer("Deny", "The action stands, and cannot be appealed again.", grant=False),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Appeal]:
        account = "notice__action__case__account"
        allowed = Appeal.objects.filter(staff.within_reach(moderator_of(request), account))
        return allowed.select_related(account, "notice__user", "notice__action__moderator")

    def describe(self, row: Appeal) -> str:
        return f"An appeal by @{row.notice.user.username}"

    def page_context(self, request: HttpRequest, row: Appeal) -> dict[str, Any]:
        return {"appeal": row, **_about(request, row.notice.action)}

    def after_decision(self, request: HttpRequest) -> str:
        return self.list_url()

    def appeal(self, appeal: Appeal) -> str:
        return labels.excerpt(appeal.text)

    @admin.display(description="From")
    def who(self, appeal: Appeal) -> str:
        return labels.account(appeal.notice.user)

    def against(self, appeal: Appeal) -> str:
        return appeal.notice.action.get_kind_display()

    def filed(self, appeal: Appeal) -> Any:
        return appeal.created_at


class Actions(Screen[Action]):
    title = "Actions"
    section = "Records"
    introduction = "What moderators have done to tweets and accounts. Any of it can be undone."
    page_template = "moderation/target.html"
    list_display = ["what", "who", "why", "by", "when", "state"]
    list_filter = [choice("action", {str(each.label): Q(kind=each) for each in Kind})]
    search_help_text = "The username of the account affected."
    decisions = [
        Decision(
            "undo",
            "Undo",
            "Other actions on the same tweet or account still hold.",
            lambda said, rows: actions.undo(said.moderator, rows[0], said.reason),
            suits=lambda action: action.undone_at is None,
        )
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Action]:
        allowed = Action.objects.filter(staff.within_reach(moderator_of(request), "case__account"))
        return allowed.select_related("case__account", "moderator")

    def search(self, rows: QuerySet[Action], typed: str) -> QuerySet[Action]:
        return rows.filter(case__account_id=typed_account(typed))

    def describe(self, row: Action) -> str:
        return f"{row.get_kind_display()}: {labels.target(row.case)}"

    def page_context(self, request: HttpRequest, row: Action) -> dict[str, Any]:
        return _about(request, row)

    @admin.display(description="Action")
    def what(self, action: Action) -> str:
        return action.get_kind_display()

    @admin.display(description="Account")
    def who(self, action: Action) -> str:
        return labels.account(action.case.account)

    @admin.display(description="Reason")
    def why(self, action: Action) -> str:
        return labels.excerpt(action.reason)

    def by(self, action: Action) -> str:
        return f"@{action.moderator.username}"

    def when(self, action: Action) -> Any:
        return action.created_at

    def state(self, action: Action) -> str:
        return labels.tags(action.undone_at and "Undone")


class AuditLog(Screen[AuditEntry]):
    title = "Audit log"
    section = "Records"
    introduction = "All that staff have done. Nobody can change it or delete from it."
    list_display = ["created_at", "who", "what", "whom", "why"]
    search_help_text = "A username: who acted, or who was acted on."

    def search(self, rows: QuerySet[AuditEntry], typed: str) -> QuerySet[AuditEntry]:
        user_id = typed_account(typed)
        return rows.filter(Q(actor_id=user_id) | Q(account_id=user_id))

    def who(self, entry: AuditEntry) -> str:
        return f"@{entry.actor_name}" if entry.actor_id else "The operator"

    def what(self, entry: AuditEntry) -> str:
        return entry.verb

    @admin.display(description="Target")
    def whom(self, entry: AuditEntry) -> str:
        if entry.account_id is None:
            return labels.excerpt(entry.target)
        url = reverse("admin:accounts_user_change", args=[entry.account_id])
        return format_html('<a href="{}">{}</a>', url, entry.target)

    @admin.display(description="Reason")
    def why(self, entry: AuditEntry) -> str:
        return format_html('<bdi class="excerpt">{}</bdi>', entry.reason)


class ParkedJobs(Screen[Job]):
    title = "Parked jobs"
    section = "Records"
    introduction = "Background work that kept failing. Retry it once the cause is mended."
    when_empty = "No job is parked."
    reason_help = "Optional, for the audit log."
    for_superusers = True
    list_display = ["id", "handler", "last_error", "parked_at"]
    decisions = [
        Decision(
            "retry",
            "Retry",
            "Give each a fresh set of attempts.",
            lambda said, jobs: blocked_terms.retry_job(said.moderator, jobs[0], said.reason),
            needs_reason=False,
        )
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Job]:
        return running.parked()

    def describe(self, row: Job) -> str:
        return f"Job {row.id}, {row.handler}"
