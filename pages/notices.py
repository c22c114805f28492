"""Reading and appealing moderators' decisions. It has its own sign-in, for suspended accounts."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.debug import sensitive_post_parameters

from accounts.auth import signin
from accounts.cache import Viewer, viewer_of
from core import once
from core.errors import Code, Problem
from core.forms import Text
from core.paging.bounds import TOP
from core.paging.cursors import Kind, PageQuery
from moderation import appeals, notices
from moderation.models import MAX_APPEAL
from pages import credentials, frame, session


class NewAppeal(forms.Form):
    action_id = forms.IntegerField(min_value=1, max_value=TOP)
    text = Text(required=False)


@frame.form_page
def _show_again(request: HttpRequest) -> HttpResponse:
    """A reload shows the notices as they are now, for as long as the visit lasts."""
    visit = once.first(request).note
    try:
        return _list(request, viewer_of(signin.visitor(visit).id), visit, [])
    except Problem as problem:
        return _render(request, action_id="", errors=frame.reasons(problem))


@once.if_repeated(_show_again)
@sensitive_post_parameters()
@frame.form_page
def show(request: HttpRequest) -> HttpResponse:
    visit = request.POST.get("visit", "")
    if (member := session.member_of(request)) and not (visit or "password" in request.POST):
        return _for(request, member.viewer, "")
    if request.method != "POST":
        return _render(request)
    try:
        user = signin.visitor(visit) if visit else credentials.signed_in(request)
    except signin.OtpRequired as needs_code:
        return _render(request, ticket=needs_code.ticket)
    except Problem as problem:
        ticket = credentials.ticket_to_retry(request, problem)
        response = _render(request, ticket=ticket, errors=frame.reasons(problem))
        return frame.refused(response, problem)
    visit = visit or signin.start_visit(user)
    once.note(request, visit)
    return _for(request, viewer_of(user.id), visit)


def _for(request: HttpRequest, viewer: Viewer, visit: str) -> HttpResponse:
    """`visit` is empty for a member, whose cookie is enough."""
    if "action_id" in request.POST:
        try:
            _appeal(request, viewer)
        except Problem as problem:
            return frame.refused(_list(request, viewer, visit, frame.reasons(problem)), problem)
        if not visit:
            return frame.redirect(request.path, "Your appeal is sent.")
    return _list(request, viewer, visit, [])


def _appeal(request: HttpRequest, viewer: Viewer) -> None:
    if not (form := NewAppeal(request.POST)).is_valid():
        raise Problem(Code.INVALID_INPUT, "Choose a notice, and say why in plain text.")
    appeals.file(viewer, **form.cleaned_data)


def _list(request: HttpRequest, viewer: Viewer, visit: str, errors: list[str]) -> HttpResponse:
    asked = PageQuery(Kind.NOTICES, request.POST.get("cursor"))
    page = notices.of(viewer, asked.bounds())
    return _render(
        request,
        is_known=True,
        visit=visit,
        errors=errors,
        notices=page.items,
        next_cursor=asked.cursor_at(page.next),
        max_appeal=MAX_APPEAL,
    )


def _render(request: HttpRequest, **context: object) -> HttpResponse:
    # An appeal is kept through a refusal, and through signing in again.
    typed = {
        name: request.POST.get(name, "") for name in ("username", "action_id", "text", "cursor")
    }
    return render(request, "pages/notices.html", typed | context)
