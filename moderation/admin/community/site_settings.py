"""The site's settings and documents, its rules, and announcements."""

from collections.abc import Callable
from typing import Any, TypeVar

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Model
from django.forms.models import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils import timezone

from community import models
from community.models import Announcement, Document, Rule, SiteSettings
from community.site import cache, logo
from core.errors import Problem
from core.forms import Text
from moderation.admin import labels
from moderation.admin.base import BaseAdmin
from moderation.admin.decisions import calling, explain, moderator_of
from moderation.admin.listing import column
from moderation.community import site

M = TypeVar("M", bound=Model)

_OPTIONAL = "Optional, for the audit log."
_MARKDOWN = "In Markdown: # Heading, **bold**, [a link](https://example.org) and lists."


def _text(label: str, most: int, rows: int, help_text: str, required: bool = False) -> Text:
    widget = forms.Textarea({"rows": rows, "dir": "auto"})
    return Text(label=label, max_length=most, required=required, widget=widget, help_text=help_text)


class SiteForm(forms.Form):
    name = forms.CharField(
        max_length=models.MAX_NAME,
        required=False,
        widget=forms.TextInput({"placeholder": cache.DEFAULT_NAME, "dir": "auto"}),
        help_text="On every page, in mail and in apps.",
    )
    description = _text(
        "Description", models.MAX_DESCRIPTION, 2, "A sentence or two, for the front page and apps."
    )
    logo = forms.FileField(
        required=False,
        widget=forms.FileInput({"accept": "image/*"}),
        help_text="Best square. Phone apps and link previews cannot show an SVG.",
    )
    remove_logo = forms.BooleanField(label="Remove the logo", required=False)
    accent = forms.CharField(
        label="Accent colour",
        max_length=20,
        required=False,
        widget=forms.TextInput({"placeholder": "#1565c0", "spellcheck": "false"}),
        help_text="For links and buttons. It is made darker or lighter where it is hard to read.",
    )
    contact_email = forms.EmailField(
        label="Contact address",
        max_length=254,
        required=False,
        help_text="It is public, and replies to the site's mail go to it.",
    )
    proof_of_work = forms.BooleanField(
        label="Ask for proof of work at sign-up",
        required=False,
        help_text="Against spam: the browser computes for a few seconds. It needs HTTPS. People "
        "without an invite must then sign up on the page, and not in a Mastodon app.",
    )
    about = _text("About", models.MAX_DOCUMENT, 8, _MARKDOWN)
    terms = _text("Terms of service", models.MAX_DOCUMENT, 8, "In Markdown. Sign-up links to them.")
    privacy_policy = _text(
        "Privacy policy",
        models.MAX_DOCUMENT,
        8,
        "In Markdown. While this is blank, the page says what the software stores.",
    )


class _Edited(BaseAdmin[M]):
    """A screen with forms of its own, which call a service as decisions do."""

    section = "The site"
    reason_help = _OPTIONAL

    def form_page(
        self,
        request: HttpRequest,
        title: str,
        form_class: type[forms.Form],
        initial: dict[str, Any],
        save: Callable[..., object],
        **context: Any,
    ) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        is_sent = request.method == "POST"
        form = form_class(request.POST, request.FILES) if is_sent else form_class(initial=initial)
        if form.is_valid():
            try:
                save(moderator_of(request), **form.cleaned_data)
            except Problem as problem:
                form.add_error(next(iter(problem.errors or ()), None), explain(problem))
            else:
                messages.success(request, "Saved.")
                return redirect(self.list_url())
        return self.show(request, "moderation/edit.html", title=title, form=form, **context)


class Settings(_Edited[SiteSettings]):
    title = "Settings"
    for_superusers = True

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        row = SiteSettings.objects.defer("logo").first() or SiteSettings()
        initial = model_to_dict(row) | dict(Document.objects.values_list("kind", "text"))
        logo_path = cache.current().logo_path
        return self.form_page(request, self.title, SiteForm, initial, _save, logo_path=logo_path)


def _save(by: Any, *, remove_logo: bool, **fields: Any) -> None:
    file = fields.pop("logo")
    chosen = logo.of_upload(file) if file else logo.NONE if remove_logo else None
    texts = {kind: fields.pop(kind) for kind in Document.Kind.values}
    with transaction.atomic():
        site.configure(by, logo=chosen, **fields)
        site.write(by, texts)


class _Rows(_Edited[M]):
    """A list whose rows are added and edited with one form."""

    noun: str
    page_template = "moderation/edit.html"
    add: Callable[..., None]
    edit: Callable[..., None]

    def get_urls(self) -> list[URLPattern]:
        name, guard = f"{self.opts.app_label}_{self.opts.model_name}", self.admin_site.admin_view
        return [
            path("", guard(self.changelist_view), name=f"{name}_changelist"),
            path("add/", guard(self._adding), name=f"{name}_add"),
            path("<int:pk>/", guard(self._editing), name=f"{name}_change"),
        ]

    def _adding(self, request: HttpRequest) -> HttpResponse:
        assert self.add_form
        return self.form_page(request, self.add_label, self.add_form, {}, self.add)

    def _editing(self, request: HttpRequest, pk: int) -> HttpResponse:
        assert self.add_form
        if (row := self.get_queryset(request).filter(pk=pk).first()) is None:
            messages.warning(request, f"That {self.noun} has been removed.")
            return redirect(self.list_url())

        def save(by: Any, **fields: Any) -> None:
            self.edit(by, pk, **fields)

        return self.form_page(request, f"Edit {self.noun}", self.add_form, model_to_dict(row), save)


class RuleForm(forms.Form):
    text = forms.CharField(
        label="Rule", max_length=models.MAX_RULE, widget=forms.TextInput({"dir": "auto"})
    )
    hint = _text("Explanation", models.MAX_HINT, 3, "Optional. It is shown under the rule.")
    position = forms.IntegerField(
        label="Number",
        min_value=1,
        max_value=models.MAX_RULES,
        required=False,
        help_text="Optional. The rules from here on move down.",
    )


class Rules(_Rows[Rule]):
    title = "Rules"
    noun = "rule"
    introduction = "People agree to these when they sign up, and can cite them in a report."
    when_empty = "The site has no rules yet."
    for_superusers = True
    ordering = ["position", "id"]
    list_display = [
        column("Rule", lambda rule: labels.excerpt(f"{rule.position}. {rule.text}")),
        column("Explanation", lambda rule: labels.excerpt(rule.hint)),
    ]
    add_form = RuleForm
    add_label = "Add a rule"
    add = staticmethod(site.add_rule)
    edit = staticmethod(site.edit_rule)
    decisions = [calling(site.remove_rule, "Remove", "Reports keep its words.", needs_reason=False)]

    def describe(self, row: Rule) -> str:
        return row.text


class AnnouncementForm(forms.Form):
    text = _text("Text", models.MAX_ANNOUNCEMENT, 6, _MARKDOWN, required=True)
    ends_at = forms.DateTimeField(
        label="Show until",
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M"),
        help_text="Optional, in UTC.",
    )


def _state(announcement: Announcement) -> str:
    has_ended = announcement.ends_at and announcement.ends_at <= timezone.now()
    return "Ended" if has_ended else "Showing"


class Announcements(_Rows[Announcement]):
    title = "Announcements"
    noun = "announcement"
    introduction = "Shown on the front page, above each member's home until dismissed, and in apps."
    when_empty = "Nothing has been announced."
    list_display = [
        column("Announcement", lambda each: labels.excerpt(each.text)),
        column("State", _state),
        "published_at",
        "ends_at",
    ]
    add_form = AnnouncementForm
    add_label = "Make an announcement"
    add = staticmethod(site.announce)
    edit = staticmethod(site.edit_announcement)
    decisions = [
        calling(site.remove_announcement, "Remove", "Stop showing it.", needs_reason=False)
    ]

    def describe(self, row: Announcement) -> str:
        return labels.shorten(row.text)
