"""OAuth's authorization page. Signing in and consenting are one step, and leave no session."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.debug import sensitive_post_parameters

from accounts.auth import signin
from accounts.oauth import grants, redirects, scopes
from core import once
from core.errors import Problem
from pages import credentials, frame


@frame.form_page
def _allowed_again(request: HttpRequest) -> HttpResponse:
    """An app that exchanged its code a second time would lose its token."""
    response, code = once.first(request)
    return response if grants.is_unused(code) else render(request, "pages/allowed.html")


@once.if_repeated(_allowed_again)
@sensitive_post_parameters()
@frame.form_page
def authorize(request: HttpRequest) -> HttpResponse:
    response = _authorize(request)
    # No `form-action`: browsers apply it to every redirect that follows, the app's own too.
    response["Content-Security-Policy"] = frame.policy()
    # A web app that opened this page in a pop-up must still be able to hear back from it.
    response["Cross-Origin-Opener-Policy"] = "unsafe-none"
    return response


def _authorize(request: HttpRequest) -> HttpResponse:
    query = {name: request.GET.get(name, "") for name in request.GET}
    caller = grants.caller_of(query)
    try:
        requested = grants.authorization_request(caller, query)
    except grants.Refusal as refusal:
        # A link and not a redirect: anyone can register an app, and would have an open redirector.
        back = _redirect_url(request, caller, error=refusal.error, error_description=refusal.detail)
        return frame.refusal(request, refusal, back=back)
    if request.method != "POST":
        return _form(request, requested)
    if "deny" in request.POST:
        return _return_to_app(request, caller, error="access_denied")
    try:
        code = grants.consent(requested, credentials.signed_in(request))
        once.note(request, code)
        return _return_to_app(request, caller, code=code)
    except signin.OtpRequired as needs_code:
        return _form(request, requested, ticket=needs_code.ticket)
    except Problem as problem:
        ticket = credentials.ticket_to_retry(request, problem)
        errors, slug = frame.reasons(problem), problem.code.slug
        response = _form(request, requested, ticket=ticket, errors=errors, refusal=slug)
        return frame.refused(response, problem)


def _form(
    request: HttpRequest, requested: grants.AuthorizationRequest, **context: object
) -> HttpResponse:
    uri = requested.caller.redirect_uri
    context |= {
        "app": requested.caller.app,
        "permissions": scopes.explain(requested.scopes),
        "host": redirects.web_host(uri),
        "scheme": None if uri == redirects.OUT_OF_BAND else uri.partition(":")[0],
        "username": request.POST.get("username", ""),
        "may_sign_up": settings.SIGNUP != "closed",
        "here": f"/oauth/authorize?{request.GET.urlencode()}",
    }
    return render(request, "pages/consent.html", context)


def _return_to_app(request: HttpRequest, caller: grants.Caller, **answer: str) -> HttpResponse:
    if location := _redirect_url(request, caller, **answer):
        # By hand, as Django's redirects refuse custom schemes. A 303 never resends the password.
        return HttpResponse(status=303, headers={"Location": location})
    return render(request, "pages/code.html", {"app": caller.app, **answer})


def _redirect_url(request: HttpRequest, caller: grants.Caller, **answer: str) -> str | None:
    if caller.redirect_uri == redirects.OUT_OF_BAND:
        return None
    return redirects.with_query(caller.redirect_uri, **answer, state=request.GET.get("state"))
