"""The base of every part of the admin: a list, perhaps a page for each row, and decisions.

Django's forms for changing and deleting rows have no route, so every write goes through a service.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any, Generic, TypeVar

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path, reverse

from core.errors import Problem
from moderation.admin.decisions import Decision, DecisionForm, explain, moderator_of
from moderation.admin.listing import KeysetChangeList, parse_id

M = TypeVar("M", bound=Model)


class BaseAdmin(admin.ModelAdmin, Generic[M]):  # type: ignore[type-arg]
    title: str  # Slugified, it is also the URL.
    section: str
    introduction = ""
    when_empty = "There is nothing here."
    decisions: Sequence[Decision[M]] = ()
    reason_help = "The person affected reads this, but is not told who wrote it."
    # The template of a row's own page. None if rows have no page.
    page_template: str | None = None
    # If set, the list has an add button, and `create` receives the form's cleaned data.
    add_form: type[forms.Form] | None = None
    add_label = ""
    for_superusers = False
    is_queue = False  # If so, a decision on a row's page leads back to the list.

    change_list_template = "moderation/list.html"
    ordering = ["-id"]
    list_per_page = 50
    sortable_by = ()
    show_facets = admin.ShowFacets.NEVER
    preserve_filters = False

    def describe(self, row: M) -> str:
        raise NotImplementedError

    def text_of(self, row: M) -> str:
        """What a row says, for the confirmation of a bulk decision."""
        return ""

    def page_context(self, request: HttpRequest, row: M) -> dict[str, Any]:
        """For `page_template`. Its `may_act` says whether decisions are offered."""
        raise NotImplementedError

    def search(self, rows: QuerySet[M], typed: str) -> QuerySet[M]:
        return rows

    def create(self, request: HttpRequest, **fields: Any) -> HttpResponse:
        raise NotImplementedError

    def list_url(self) -> str:
        return reverse(f"admin:{self._url_name}_changelist")

    def show(self, request: HttpRequest, template: str, **context: Any) -> HttpResponse:
        shared = {**self.admin_site.each_context(request), "model_admin": self}
        return render(request, template, shared | context)

    # What Django asks of a ModelAdmin

    def get_urls(self) -> list[URLPattern]:
        routes: list[tuple[str, Any, str]] = [("", self.changelist_view, "changelist")]
        if self.add_form:
            routes.append(("add/", self._add_page, "add"))
        if self.page_template:
            routes.append(("<int:pk>/", self._row_page, "change"))
        guard = self.admin_site.admin_view
        return [path(at, guard(view), name=f"{self._url_name}_{name}") for at, view, name in routes]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return moderator_of(request).is_superuser or not self.for_superusers

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        # By default any column can be filtered on, and a password's hash guessed a letter a time.
        return any(lookup == getattr(each, "parameter_name", None) for each in self.list_filter)

    def to_field_allowed(self, request: HttpRequest, to_field: str) -> bool:
        return False

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[KeysetChangeList]:
        return KeysetChangeList

    def get_list_display_links(self, request: HttpRequest, list_display: Any) -> Any:
        return list_display[:1] if self.page_template else None

    def get_search_fields(self, request: HttpRequest) -> list[str]:
        return ["id"] if self.search_help_text else []  # Any field makes Django draw the box.

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[M], search_term: str
    ) -> tuple[QuerySet[M], bool]:
        typed = search_term.strip()
        try:
            return self.search(queryset, typed) if typed else queryset, False
        except Problem as problem:
            messages.warning(request, explain(problem))
            return queryset.none(), False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": self.title, "model_admin": self})

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        return {each.name: (None, each.name, each.label) for each in self._offered(request)}

    def response_action(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        """Ask for the reason, then decide on each of the rows that were ticked."""
        chosen = [
            each for each in self._offered(request) if each.name == request.POST.get("action")
        ]
        ids = [parse_id(each) or 0 for each in request.POST.getlist(ACTION_CHECKBOX_NAME)]
        rows = list(self.get_queryset(request).filter(pk__in=ids[: self.list_per_page]))
        if not chosen or not rows or len(ids) > self.list_per_page:
            messages.warning(request, f"Tick 1 to {self.list_per_page} rows, and choose an action.")
            return None
        form = DecisionForm(chosen, None if "index" in request.POST else request.POST)
        if form.is_valid():
            self._decide(request, form, rows)
            return redirect(request.get_full_path())
        listed = [(row.pk, self.describe(row), self.text_of(row)) for row in rows]
        return self.show(
            request, "moderation/bulk.html", title=chosen[0].label, form=form, rows=listed
        )

    # Pages

    def _row_page(self, request: HttpRequest, pk: int) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        row = self.get_queryset(request).filter(pk=pk).first()
        if row is None:
            messages.warning(request, "That does not exist, or only a superuser may see it.")
            return redirect(self.list_url())
        context = {"title": self.describe(row), **self.page_context(request, row)}
        # A posted action need not apply: the page may be stale, and the service will say why not.
        asked, may_act = request.POST.get("action"), context["may_act"]
        offered = self._offered(request)
        decisions = [d for d in offered if d.name == asked or (may_act and d.applies_to(row))]
        form = DecisionForm(decisions, request.POST if request.method == "POST" else None)
        if form.is_valid() and self._decide(request, form, [row]):
            return redirect(self.list_url() if self.is_queue else request.path)
        assert self.page_template
        return self.show(request, self.page_template, row=row, form=form, **context)

    def _add_page(self, request: HttpRequest) -> HttpResponse:
        assert self.add_form
        form = self.add_form(request.POST if request.method == "POST" else None)
        if form.is_valid():
            try:
                return self.create(request, **form.cleaned_data)
            except Problem as problem:
                form.add_error(None, explain(problem))
        return self.show(request, "moderation/add.html", title=self.add_label, form=form)

    def _offered(self, request: HttpRequest) -> list[Decision[M]]:
        is_superuser = moderator_of(request).is_superuser
        return [each for each in self.decisions if is_superuser or not each.for_superusers]

    def _decide(self, request: HttpRequest, form: DecisionForm, rows: list[M]) -> int:
        """Returns how many rows succeeded. Each group has its own transaction."""
        decision, submission = form.chosen, form.submission(request)
        groups: dict[Hashable, list[M]] = defaultdict(list)
        for row in rows:
            groups[decision.group_by(row)].append(row)
        done: list[M] = []
        for group in groups.values():
            try:
                decision.run(submission, group)
                done += group
            except Problem as problem:
                messages.error(request, f"{self.describe(group[0])}: {explain(problem)}")
        if done:
            share = f" for {len(done)} of {len(rows)}" if len(rows) > 1 else ""
            messages.success(request, f"{decision.label}: done{share}.")
        for caveat in dict.fromkeys(filter(None, map(decision.caveat, done))):
            messages.warning(request, caveat)
        return len(done)

    @property
    def _url_name(self) -> str:
        return f"{self.opts.app_label}_{self.opts.model_name}"
