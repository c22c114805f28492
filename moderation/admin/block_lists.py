"""The block lists."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from blocklist.models import BlockedTerm
from core.forms import Text
from moderation import blocked_terms
from moderation.admin import labels
from moderation.admin.base import BaseAdmin
from moderation.admin.decisions import calling, moderator_of
from moderation.admin.listing import choice, column
from moderation.models import MAX_REASON

_OPTIONAL = "Optional, for the audit log."


class TermsForm(forms.Form):
    kind = forms.ChoiceField(label="Block", choices=BlockedTerm.Kind.choices)
    terms = Text(
        widget=forms.Textarea({"rows": 8}),
        help_text=f"One on each line, and up to {blocked_terms.MAX_TERMS:,} at a time.",
    )
    whole_domains = forms.BooleanField(
        required=False, help_text="For a link to one page, block every link to its domain."
    )
    reason = forms.CharField(max_length=MAX_REASON, required=False, help_text=_OPTIONAL)


class BlockLists(BaseAdmin[BlockedTerm]):
    title = "Block lists"
    section = "Community"
    introduction = (
        "New tweets and profiles that hold one of these are refused. Words match whole, whatever "
        "their case or accents. A domain covers its subdomains."
    )
    when_empty = "Nothing is blocked."
    reason_help = _OPTIONAL
    list_display = [
        column("Blocked", lambda term: labels.excerpt(term.text)),
        "kind",
        column("Added", lambda term: term.created_at),
    ]
    list_filter = [choice("kind", {str(each.label): Q(kind=each) for each in BlockedTerm.Kind})]
    search_help_text = "Part of a word or domain."
    add_form = TermsForm
    add_label = "Block words or domains"
    decisions = [
        calling(blocked_terms.unblock, "Unblock", "Allow these again.", needs_reason=False)
    ]

    def search(self, rows: QuerySet[BlockedTerm], typed: str) -> QuerySet[BlockedTerm]:
        return rows.filter(text__icontains=typed)

    def describe(self, row: BlockedTerm) -> str:
        return row.text

    def create(self, request: HttpRequest, **fields: Any) -> HttpResponse:
        lines = fields.pop("terms").splitlines()
        added = blocked_terms.block(moderator_of(request), lines=lines, **fields)
        messages.success(request, f"Added {len(added):,} to the list.")
        if added and fields["kind"] == BlockedTerm.Kind.DOMAIN:
            named = labels.shorten(", ".join(term.text for term in added))
            messages.info(request, f"Now blocked, with every page and subdomain: {named}")
        return redirect(self.list_url())
