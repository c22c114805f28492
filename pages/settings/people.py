"""Follow requests, blocks and mutes. Their buttons go to `pages.members.relationships`."""

from collections.abc import Callable

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts import access
from accounts.cache import Profile, Viewer
from accounts.graph import edges, lists
from accounts.preferences import expiry
from core.paging.bounds import Bounds, Page
from core.paging.cursors import Kind, PageQuery
from pages import frame
from pages.forms import Form
from pages.members import relationships
from pages.session import Member
from pages.settings import fields

Listing = Callable[[Viewer, Bounds], Page[Profile, int]]


class Someone(Form):
    username = forms.CharField(widget=forms.TextInput({"autocomplete": "off", **fields.VERBATIM}))

    def account(self) -> Profile:
        return access.profile_named(self.cleaned_data["username"].removeprefix("@"))


class Muting(Someone):
    lasts = fields.seconds("For how long", "Until I unmute")
    notifications = forms.BooleanField(
        label="Mute their notifications too", initial=True, required=False
    )


@frame.member_page
def follow_requests(request: HttpRequest, member: Member) -> HttpResponse:
    listed = _listed(request, member, lists.follow_requests, Kind.FOLLOW_REQUESTS)
    return render(request, "pages/settings/follow_requests.html", listed)


@frame.member_form
def blocks(request: HttpRequest, member: Member) -> HttpResponse:
    form = Someone.of(request)
    if form.is_valid():
        with form.attempt():
            account = form.account()
            edges.block(member.id, account.id)
            return frame.redirect(request.path, f"You have blocked @{account.username}.")
    listed = _listed(request, member, lists.blocked, Kind.BLOCKS)
    return form.page(request, "pages/settings/blocks.html", **listed)


@frame.member_form
def mutes(request: HttpRequest, member: Member) -> HttpResponse:
    form = Muting.of(request)
    if form.is_valid():
        with form.attempt():
            account, given = form.account(), form.cleaned_data
            until, is_whole = expiry.after(given["lasts"]), given["notifications"]
            edges.mute(member.id, account.id, expires_at=until, notifications=is_whole)
            return frame.redirect(request.path, f"You have muted @{account.username}.")
    listed = _listed(request, member, lists.muted, Kind.MUTES)
    return form.page(request, "pages/settings/mutes.html", **listed)


def _listed(request: HttpRequest, member: Member, read: Listing, kind: Kind) -> dict[str, object]:
    asked = PageQuery(kind, request.GET.get("cursor"))
    page = read(member.viewer, asked.bounds())
    rows = relationships.rows(member.viewer, page.items)
    return {"rows": rows, "next_cursor": asked.cursor_at(page.next)}
