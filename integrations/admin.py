"""The admin's screens for apps' servers. Only superusers see them."""

from typing import Any

import msgspec
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from eventfeed.models import Entry, Type
from integrations import keys
from integrations.models import Attempt, ServerKey, Webhook
from integrations.webhooks import registry, sending
from moderation.admin import labels
from moderation.admin.base import BaseAdmin
from moderation.admin.decisions import calling
from moderation.admin.listing import choice, column, parse_id
from moderation.admin.site import Site

_MOST_COUNTED = 1000
_MOST_SHOWN = 100
_DELIVERED = Q(status__range=(200, 299))

_OPTIONAL = "Optional, for the audit log."
_DELETING = "Nothing more is sent to it, not even what is waiting."
_REVOKING = (
    "It stops working at once, with the user tokens and webhooks that were made with it. "
    "The accounts stay, and a new key of the same name reaches them."
)


class ServerKeys(BaseAdmin[ServerKey]):
    title = "Server keys"
    section = "Apps"
    introduction = "With a key, an app's server makes accounts, moderates and reads all events."
    when_empty = "There is no key. The operator makes one with: twite server_key NAME"
    reason_help = _OPTIONAL
    for_superusers = True
    list_display = [
        column("Key", str),
        column("Made", lambda key: key.created_at),
        column("State", lambda key: labels.tags("Revoked") if key.revoked_at else "In use"),
    ]
    decisions = [calling(keys.revoke, "Revoke", _REVOKING, needs_reason=False)]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ServerKey]:
        return ServerKey.objects.select_related("server")

    def describe(self, row: ServerKey) -> str:
        return str(row)


def _result(attempt: Attempt | None) -> str:
    if attempt is None:
        return "None yet"
    if 200 <= (attempt.status or 0) < 300:
        return f"Delivered ({attempt.status})"
    cause = attempt.error or f"It answered {attempt.status}."
    return format_html('<span class="tag serious">Failed</span> {}', cause)


def _waiting(webhook: Webhook) -> str:
    count = sending.waiting_for(webhook.id)[: _MOST_COUNTED + 1].count()
    return f"Over {_MOST_COUNTED:,}" if count > _MOST_COUNTED else f"{count:,}"


def _last_attempt(webhook: Webhook) -> str:
    last = Attempt.objects.filter(webhook=webhook).order_by("id").last()
    url = reverse("admin:integrations_attempt_changelist", query={"q": webhook.id})
    return format_html('{}<br><a href="{}">All attempts</a>', _result(last), url)


class Webhooks(BaseAdmin[Webhook]):
    title = "Webhooks"
    section = "Apps"
    introduction = "Where events are sent. One that fails is tried again for 3 days."
    when_empty = "No server has added a webhook."
    reason_help = _OPTIONAL
    for_superusers = True
    list_display = [
        column("URL", lambda webhook: labels.excerpt(webhook.url)),
        column("Key", lambda webhook: str(webhook.key)),
        column("Events", lambda w: "All" if {*w.types} == {*Type} else labels.tags(*w.types)),
        column("Waiting", _waiting),
        column("Last attempt", _last_attempt),
    ]
    decisions = [calling(registry.remove, "Delete", _DELETING, needs_reason=False)]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Webhook]:
        return Webhook.objects.select_related("key__server")

    def describe(self, row: Webhook) -> str:
        return registry.describe(row)


class Attempts(BaseAdmin[Attempt]):
    title = "Webhook attempts"
    section = "Apps"
    introduction = "Each request to a webhook in the last 7 days. Open one to send its event again."
    when_empty = "Nothing has been sent."
    reason_help = _OPTIONAL
    for_superusers = True
    page_template = "integrations/attempt.html"
    list_display = [
        column("Event", lambda attempt: f"{attempt.event_type} {attempt.event_id}"),
        column("To", lambda attempt: labels.excerpt(attempt.webhook.url)),
        column("Result", _result),
        column("Try", lambda attempt: attempt.number),
        column("When", lambda attempt: attempt.created_at),
    ]
    list_filter = [choice("result", {"Failed": ~_DELIVERED, "Delivered": _DELIVERED})]
    search_help_text = "The id of an event or of a webhook."
    decisions = [
        calling(
            sending.resend,
            "Resend",
            "Send the event now, with the same id, and retry for 3 days if that fails.",
            needs_reason=False,
            group_by=lambda attempt: (attempt.webhook_id, attempt.event_id),
        )
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Attempt]:
        return Attempt.objects.select_related("webhook")

    def search(self, rows: QuerySet[Attempt], typed: str) -> QuerySet[Attempt]:
        wanted = parse_id(typed) or 0
        is_webhook = Webhook.objects.filter(id=wanted).exists()
        return rows.filter(webhook_id=wanted) if is_webhook else rows.filter(event_id=wanted)

    def describe(self, row: Attempt) -> str:
        return f"Event {row.event_id}, {row.event_type}"

    def page_context(self, request: HttpRequest, row: Attempt) -> dict[str, Any]:
        entry = Entry.objects.filter(id=row.event_id).first()
        same = Attempt.objects.filter(webhook=row.webhook, event_id=row.event_id).order_by("-id")
        return {
            "may_act": entry is not None,
            "body": entry and msgspec.json.format(sending.body_of(entry)).decode(),
            "attempts": [(each, _result(each)) for each in same[:_MOST_SHOWN]],
            "next": sending.waiting_for(row.webhook_id, row.event_id).first(),
        }


def register(site: Site) -> None:
    site.register(ServerKey, ServerKeys)
    site.register(Webhook, Webhooks)
    site.register(Attempt, Attempts)
