"""Listing, making, changing and deleting filters."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.preferences import cache, expiry, filters
from accounts.preferences.filters import KeywordChange
from accounts.preferences.models import Context, FilterAction
from pages import frame
from pages.forms import Form, Text
from pages.session import Member
from pages.settings import fields

_LIST = "/settings/filters"
_AS_IT_IS = -1
_CONTEXTS = {
    Context.HOME: "Home and lists",
    Context.NOTIFICATIONS: "Notifications",
    Context.PUBLIC: "Search, hashtags and public timelines",
    Context.THREAD: "Threads",
    Context.ACCOUNT: "Profiles",
}
_ACTIONS = {
    FilterAction.WARN: "Fold the tweet behind a warning",
    FilterAction.BLUR: "Cover its pictures",
    FilterAction.HIDE: "Leave it out",
}
_NEW = {"contexts": Context.values, "action": FilterAction.WARN, "whole_words": True}


class Filter(Form):
    title = Text(label="Name", help_text="Shown in place of a folded tweet.")
    keywords = Text(
        label="Words and phrases",
        required=False,
        widget=forms.Textarea({"rows": 5}),
        help_text="One on each line. Case and accents make no difference.",
    )
    whole_words = forms.BooleanField(label="Match whole words only", required=False)
    contexts = forms.MultipleChoiceField(
        label="Where",
        choices=_CONTEXTS,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick at least one."},
    )
    action = forms.ChoiceField(label="What to do", choices=_ACTIONS, widget=forms.RadioSelect)
    lasts = fields.seconds("For how long", "Until I delete it")

    def offer_to_keep(self, label: str) -> None:
        lasts: Any = self.fields["lasts"]
        lasts.choices = [(_AS_IT_IS, label), *lasts.choices]

    def settings(self) -> filters.Settings:
        given = self.cleaned_data
        chosen = filters.Settings(
            title=given["title"], contexts=given["contexts"], action=given["action"]
        )
        if given["lasts"] != _AS_IT_IS:
            chosen["expires_at"] = expiry.after(given["lasts"])
        return chosen

    def keyword_changes(self, present: tuple[cache.Keyword, ...]) -> list[KeywordChange]:
        """An app can set `whole_word` for each keyword. That stays, unless the box is changed."""
        lines = self.cleaned_data["keywords"].splitlines()
        typed = dict.fromkeys(filter(None, map(_one_line, lines)))
        whole = self.cleaned_data["whole_words"]
        for_old = whole if "whole_words" in self.changed_data else None
        known = {_one_line(each.keyword) for each in present}
        return [
            *(
                KeywordChange(None, for_old, each.id, remove=_one_line(each.keyword) not in typed)
                for each in present
            ),
            *(KeywordChange(word, whole) for word in typed if word not in known),
        ]


@frame.member_page
def show(request: HttpRequest, member: Member) -> HttpResponse:
    found = reversed(cache.load_filters(member.id))
    rows = [(each, _ACTIONS[FilterAction(each.action)], _ending(each)) for each in found]
    return render(request, "pages/settings/filters.html", {"rows": rows})


@frame.member_form
def edit(request: HttpRequest, member: Member, filter_id: int | None = None) -> HttpResponse:
    present = None if filter_id is None else filters.get(member.id, filter_id)
    if present and "delete" in request.POST:
        filters.delete(member.id, present.id)
        return frame.redirect(_LIST, "The filter is deleted.")
    form = Filter.of(request, initial=_values(present) if present else _NEW)
    if present and present.expires_at:
        form.offer_to_keep(_ending(present))
    if form.is_valid():
        with form.attempt(keyword="keywords"):
            keywords = form.keyword_changes(tuple(present.keywords) if present else ())
            if present:
                filters.edit(member.id, present.id, form.settings(), keywords)
            else:
                filters.create(member.id, form.settings(), keywords)
            return frame.redirect(_LIST, "The filter is saved.")
    return form.page(request, "pages/settings/filter.html", filter=present)


def _values(present: cache.Filter) -> dict[str, object]:
    return {
        "title": present.title,
        "keywords": "\n".join(_one_line(each.keyword) for each in present.keywords),
        "whole_words": all(each.whole_word for each in present.keywords),
        "contexts": list(present.contexts),
        "action": present.action,
    }


def _one_line(keyword: str) -> str:
    return " ".join(keyword.split())


def _ending(found: cache.Filter) -> str:
    if not found.expires_at:
        return ""
    verb = "Ended" if expiry.has_passed(found.expires_at) else "Until"
    return f"{verb} {found.expires_at:%Y-%m-%d %H:%M} UTC"
