"""Staff picks, and the trends with the hashtags that are hidden from them."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from accounts.cache import ANONYMOUS
from community.discovery import trends
from community.models import HiddenTag, StaffPick
from moderation.admin import labels
from moderation.admin.base import BaseAdmin
from moderation.admin.decisions import calling, moderator_of
from moderation.admin.listing import column
from moderation.community import curation
from moderation.models import MAX_REASON

_OPTIONAL = "Optional, for the audit log."


class PickForm(forms.Form):
    username = forms.CharField(max_length=31)
    reason = forms.CharField(max_length=MAX_REASON, required=False, help_text=_OPTIONAL)


class StaffPicks(BaseAdmin[StaffPick]):
    title = "Staff picks"
    section = "The site"
    introduction = (
        "These accounts are suggested first, in this order, to those who do not follow them."
    )
    when_empty = "Nobody has been picked."
    reason_help = _OPTIONAL
    ordering = ["id"]
    list_display = [
        column("Account", lambda pick: labels.account(pick.user)),
        column("Suggested", lambda pick: curation.why_not_suggested(pick.user) or "Yes"),
        column("Picked", lambda pick: pick.created_at),
    ]
    add_form = PickForm
    add_label = "Pick an account"
    decisions = [calling(curation.unpick, "Remove", "Stop suggesting them.", needs_reason=False)]

    def get_queryset(self, request: HttpRequest) -> QuerySet[StaffPick]:
        return StaffPick.objects.select_related("user")

    def describe(self, row: StaffPick) -> str:
        return f"@{row.user.username}"

    def create(self, request: HttpRequest, **fields: Any) -> HttpResponse:
        curation.pick(moderator_of(request), **fields)
        messages.success(request, "Picked.")
        return redirect(self.list_url())


class TagForm(forms.Form):
    tag = forms.CharField(label="Hashtag", help_text="It need not be trending yet.")
    reason = forms.CharField(max_length=MAX_REASON, required=False, help_text=_OPTIONAL)


class Trends(BaseAdmin[HiddenTag]):
    title = "Trends"
    section = "The site"
    introduction = "A hidden hashtag never trends. Its page and its tweets stay."
    when_empty = "No hashtag is hidden."
    reason_help = _OPTIONAL
    change_list_template = "moderation/trends.html"
    list_display = [
        column("Hidden", lambda hidden: labels.excerpt(f"#{hidden.name}")),
        column("Since", lambda hidden: hidden.created_at),
    ]
    add_form = TagForm
    add_label = "Hide a hashtag"
    decisions = [calling(curation.allow_tag, "Allow", "Let them trend.", needs_reason=False)]

    def trending(self) -> list[trends.Trend]:
        return trends.tags(ANONYMOUS, trends.MAX_TRENDS)

    def describe(self, row: HiddenTag) -> str:
        return f"#{row.name}"

    def create(self, request: HttpRequest, **fields: Any) -> HttpResponse:
        curation.hide_tag(moderator_of(request), **fields)
        messages.success(request, "It is hidden from the trends.")
        return redirect(self.list_url())
