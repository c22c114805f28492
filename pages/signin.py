"""Signing in to the members' pages, and out."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.debug import sensitive_post_parameters

from accounts.auth import signin, tokens
from accounts.models import User
from core import outages
from pages import credentials, frame, session, unsent
from pages.sso import browser
from sso.models import Purpose


@sensitive_post_parameters()
@frame.form_page
def sign_in(request: HttpRequest) -> HttpResponse:
    onward = frame.next_path(request, "/home")
    if request.method != "POST":
        return frame.redirect(onward) if session.member_of(request) else _form(request)
    try:
        return let_in(request, credentials.signed_in(request), onward, _unsent(request))
    except signin.OtpRequired as needs_code:
        return _form(request, ticket=needs_code.ticket)
    except Exception as error:
        problem = outages.as_problem(error)
        response = _form(
            request,
            ticket=credentials.ticket_to_retry(request, problem),
            errors=frame.reasons(problem),
            refusal=problem.code.slug,
        )
        return frame.refused(response, problem)


@frame.form_page
def sign_out(request: HttpRequest) -> HttpResponse:
    member = session.member_of(request)
    if member and request.method != "POST":
        return render(request, "pages/sign_out.html")
    if member:
        tokens.revoke(member.id, member.token_id)
    return session.forget(frame.redirect("/", "You are signed out."))


def let_in(request: HttpRequest, user: User, onward: str, kept: str) -> HttpResponse:
    """Sign the browser in, and offer to send the form that was `kept` for that."""
    if fields := unsent.unpack(kept):
        context = {"username": user.username, "action": onward, "fields": fields}
        return session.begin(request, render(request, "pages/resume.html", context), user)
    return session.begin(request, frame.redirect(onward), user)


def _unsent(request: HttpRequest) -> str:
    proven = browser.proven(request, Purpose.SIGN_IN)
    return request.POST.get("unsent") or (proven[0].unsent if proven else "")


def _form(request: HttpRequest, **context: object) -> HttpResponse:
    context |= {
        "username": request.POST.get("username", ""),
        "next": frame.next_path(request, ""),
        "unsent": _unsent(request),
        "may_sign_up": settings.SIGNUP != "closed",
    }
    return render(request, "pages/sign_in.html", context)
