"""Making lists, and choosing who is in them. Their timelines are in `feeds`."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts import access
from accounts.preferences import lists
from accounts.preferences.models import RepliesPolicy
from accounts.preferences.writing import MAX_TITLE
from core.paging.cursors import Kind, PageQuery
from idgen import MAX_ID
from pages import frame
from pages.forms import Form, Text
from pages.session import Member

REPLIES = {
    RepliesPolicy.FOLLOWED: "Replies to anyone whom you follow",
    RepliesPolicy.LIST: "Replies to the list's members",
    RepliesPolicy.NONE: "No replies to others",
}


class NewList(Form):
    title = Text(max_length=MAX_TITLE, label="Name")


class ListEdit(NewList):
    replies_policy = forms.ChoiceField(choices=list(REPLIES.items()), label="Show")
    exclusive = forms.BooleanField(required=False, label="Leave its members out of your home")


class NewMember(Form):
    username = Text(max_length=31, label="Add someone by username")


class Removal(Form):
    remove = forms.IntegerField(min_value=1, max_value=MAX_ID)


class Memberships(Form):
    chosen = forms.TypedMultipleChoiceField(
        coerce=int, required=False, widget=forms.CheckboxSelectMultiple, label="Your lists"
    )

    def __init__(self, *args: object, choices: list[tuple[int, str]], **kwargs: object) -> None:
        super().__init__(*args, **kwargs)  # type: ignore[arg-type]
        self.fields["chosen"].choices = choices  # type: ignore[attr-defined]


@frame.member_form
def index(request: HttpRequest, member: Member) -> HttpResponse:
    form = NewList.of(request)
    if form.is_valid():
        with form.attempt():
            made = lists.create(member.id, **form.cleaned_data)
            return frame.redirect(f"/lists/{made.id}/members", "Your list is made.")
    return form.page(request, "pages/members/lists.html", lists=lists.of(member.id))


@frame.member_form
def edit(request: HttpRequest, member: Member, list_id: int) -> HttpResponse:
    found = lists.get(member.id, list_id)
    initial = {name: getattr(found, name) for name in ListEdit.base_fields}
    form = ListEdit.of(request, initial=initial)
    if form.is_valid():
        with form.attempt():
            lists.edit(member.id, list_id, **form.cleaned_data)
            return frame.redirect(f"/lists/{list_id}", "Your list is saved.")
    return form.page(request, "pages/members/list_edit.html", list=found)


@frame.member_form
def delete(request: HttpRequest, member: Member, list_id: int) -> HttpResponse:
    if request.method != "POST":
        context = {"list": lists.get(member.id, list_id)}
        return render(request, "pages/members/list_delete.html", context)
    lists.delete(member.id, list_id)
    return frame.redirect("/lists", "Your list is deleted.")


@frame.member_form
def members(request: HttpRequest, member: Member, list_id: int) -> HttpResponse:
    found, form = lists.get(member.id, list_id), NewMember.of(request)
    if (removal := Removal.of(request)).is_valid():
        lists.remove(member.id, list_id, [removal.cleaned_data["remove"]])
        return frame.redirect(request.get_full_path(), "Removed from the list.")
    if form.is_valid():
        with form.attempt():
            account = access.profile_named(form.cleaned_data["username"].removeprefix("@"))
            lists.add(member.id, list_id, [account.id])
            return frame.redirect(request.path, f"@{account.username} is in the list.")
    asked = PageQuery(Kind.PREFERENCES.format("members"), request.GET.get("cursor"))
    page = lists.members(member.viewer, list_id, asked.bounds())
    context = {"list": found, "accounts": page.items, "next_cursor": asked.cursor_at(page.next)}
    return form.page(request, "pages/members/list_members.html", **context)


@frame.member_form
def of_account(request: HttpRequest, member: Member, username: str) -> HttpResponse:
    account = access.profile_named(username)
    choices = [(each.id, each.title) for each in lists.of(member.id)]
    before = {each.id for each in lists.containing(member.id, account.id)}
    form = Memberships.of(request, choices=choices, initial={"chosen": list(before)})
    if form.is_valid():
        with form.attempt():
            for list_id in before.symmetric_difference(form.cleaned_data["chosen"]):
                change = lists.remove if list_id in before else lists.add
                change(member.id, list_id, [account.id])
            return frame.redirect(f"/@{account.username}", "Your lists are saved.")
    context = {"account": account, "has_lists": bool(choices)}
    return form.page(request, "pages/members/memberships.html", **context)
