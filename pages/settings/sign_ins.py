"""The browsers, apps and access tokens that can use an account, and ending their access."""

from typing import NamedTuple

from django import forms
from django.http import HttpRequest, HttpResponse

from accounts.auth import browsers, tokens
from accounts.models import Token
from accounts.oauth import scopes
from core.errors import Code, Problem
from core.paging.bounds import TOP
from core.paging.cursors import Kind, PageQuery
from pages import frame
from pages.forms import Form
from pages.session import Member


class Ending(Form):
    token_id = forms.IntegerField(min_value=1, max_value=TOP, required=False)
    others = forms.BooleanField(required=False)


class Row(NamedTuple):
    token: Token
    name: str
    kind: str
    permissions: list[str]


@frame.member_form
def show(request: HttpRequest, member: Member) -> HttpResponse:
    form = Ending.of(request)
    if form.is_valid():
        with form.attempt():
            if form.cleaned_data["others"]:
                tokens.revoke_all(member.id, except_id=member.token_id)
                return frame.redirect(request.path, "Everything else is signed out.")
            _revoke(member, form.cleaned_data["token_id"] or 0)
            return frame.redirect(request.get_full_path(), "Its access has ended.")
    asked = PageQuery(Kind.TOKENS, request.GET.get("cursor"))
    page = tokens.of(member.id, asked.bounds())
    return form.page(
        request,
        "pages/settings/sign_ins.html",
        rows=list(map(_row, page.items)),
        next_cursor=asked.cursor_at(page.next),
    )


def _revoke(member: Member, token_id: int) -> None:
    try:
        tokens.revoke(member.id, token_id)
    except Problem as problem:
        if problem.code is not Code.NOT_FOUND:  # If it is gone, that is what was asked for.
            raise


def _row(token: Token) -> Row:
    if token.scopes == browsers.SCOPES:
        return Row(token, token.name, "Browser", [])
    if token.app:
        return Row(token, token.app.name, "App", scopes.explain(token.scopes))
    return Row(token, token.name or "Unnamed", "Access token", scopes.explain(token.scopes))
