"""The domains, addresses and networks that may not sign up."""

from collections import Counter
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from community.models import SignUpBlock
from core.forms import Text
from moderation.admin import labels
from moderation.admin.base import BaseAdmin
from moderation.admin.decisions import calling, moderator_of
from moderation.admin.listing import choice, column
from moderation.community import sign_up_blocks
from moderation.models import MAX_REASON

_OPTIONAL = "Optional, for the audit log."


class EntriesForm(forms.Form):
    entries = Text(
        label="Block",
        widget=forms.Textarea({"rows": 8, "spellcheck": "false"}),
        help_text="One on each line: a domain (spam.example), an e-mail address, an IP address or "
        f"a range (192.0.2.0/24). Up to {sign_up_blocks.MAX_ENTRIES:,} at a time.",
    )
    reason = forms.CharField(max_length=MAX_REASON, required=False, help_text=_OPTIONAL)


class SignUpBlocks(BaseAdmin[SignUpBlock]):
    title = "Sign-up blocks"
    section = "Community"
    introduction = (
        "Nobody can sign up from these, or change to such an e-mail address. A domain covers its "
        "subdomains, and an address its +tags. Accounts that exist are not affected."
    )
    when_empty = "Nothing is blocked."
    reason_help = _OPTIONAL
    list_display = [
        column("Blocked", lambda entry: labels.excerpt(entry.key)),
        "kind",
        column("Added", lambda entry: entry.created_at),
    ]
    list_filter = [choice("kind", {str(each.label): Q(kind=each) for each in SignUpBlock.Kind})]
    search_help_text = "Part of a domain or an address."
    add_form = EntriesForm
    add_label = "Block domains or addresses"
    decisions = [
        calling(sign_up_blocks.unblock, "Unblock", "Allow these again.", needs_reason=False)
    ]

    def search(self, rows: QuerySet[SignUpBlock], typed: str) -> QuerySet[SignUpBlock]:
        return rows.filter(key__icontains=typed)

    def describe(self, row: SignUpBlock) -> str:
        return row.key

    def create(self, request: HttpRequest, **fields: Any) -> HttpResponse:
        lines = fields.pop("entries").splitlines()
        added = sign_up_blocks.block(moderator_of(request), lines=lines, **fields)
        kinds = Counter(entry.get_kind_display() for entry in added)
        counted = "".join(f" {kind}: {count:,}." for kind, count in kinds.items())
        messages.success(request, f"Added {len(added):,} to the list.{counted}")
        return redirect(self.list_url())
