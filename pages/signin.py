"""Signing in to the members' pages, and out."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.debug import sensitive_post_parameters

from accounts.auth import signin, tokens
from core import outages
from pages import credentials, frame, session, unsent


@sensitive_post_parameters()
@frame.form_page
def sign_in(request: HttpRequest) -> HttpResponse:
    onward = frame.next_path(request, "/home")
    if request.method != "POST":
        return frame.redirect(onward) if session.member_of(request) else _form(request)
    try:
        user = credentials.signed_in(request)
        if fields := unsent.unpack(request.POST.get("unsent", "")):
            context = {"username": user.username, "action": onward, "fields": fields}
            return session.begin(request, render(request, "pages/resume.html", context), user)
        return session.begin(request, frame.redirect(onward), user)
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


def _form(request: HttpRequest, **context: object) -> HttpResponse:
    context |= {
        "username": request.POST.get("username", ""),
        "next": frame.next_path(request, ""),
        "unsent": request.POST.get("unsent", ""),
        "may_sign_up": settings.SIGNUP != "closed",
    }
    return render(request, "pages/sign_in.html", context)
