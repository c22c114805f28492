"""The sign-up page, which phone apps open for people who have no account."""

import json
from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.debug import sensitive_post_parameters

from accounts import invites, signup
from accounts.models import USERNAME_PATTERN, USERNAME_RULE, User
from accounts.users import MAX_PASSWORD
from community.models import MAX_SIGN_UP_REASON
from community.signups import proof_of_work
from community.site import cache
from core.errors import Code, Problem
from core.forms import Text
from core.ratelimit import addresses
from pages import frame, session
from pages.community import explore
from pages.forms import Form


class Application(Form):
    """What every newcomer is asked, with or without a password."""

    username = forms.RegexField(
        rf"\A{USERNAME_PATTERN}\Z", strip=True, error_messages={"invalid": USERNAME_RULE}
    )
    invite_code = forms.CharField(max_length=100, required=False)
    reason = Text(max_length=MAX_SIGN_UP_REASON, required=False)
    agreement = forms.BooleanField(error_messages={"required": "Tick the box to agree."})

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if not cache.current().asks_agreement:
            del self.fields["agreement"]

    def clean_reason(self) -> str:
        """A form that release 1 drew has no such field."""
        reason: str = self.cleaned_data["reason"]
        is_asked = settings.SIGNUP == "approval" and "reason" in self.data
        if is_asked and not (reason or self.cleaned_data.get("invite_code")):
            raise forms.ValidationError("Say why you would like to join, or give an invite code.")
        return reason


class SignUp(Application):
    email = forms.EmailField(max_length=254)
    password = forms.CharField(max_length=MAX_PASSWORD, strip=False)
    proof = forms.CharField(max_length=proof_of_work.MAX_PROOF, required=False)


@frame.page
def invite(request: HttpRequest, code: str) -> HttpResponse:
    if settings.SIGNUP in ("open", "closed"):
        return frame.redirect("/auth/sign_up")
    invites.check(code)
    return frame.redirect(f"/auth/sign_up?invite={code}")


@sensitive_post_parameters()
@frame.form_page
def sign_up(request: HttpRequest) -> HttpResponse:
    if settings.SIGNUP == "closed":
        raise Problem(Code.SIGNUP_CLOSED, "This server is not taking new accounts.")
    if request.method != "POST":
        return _show(request, form=SignUp(initial={"invite_code": request.GET.get("invite")}))
    member = session.member_of(request)
    if member and member.profile.username == request.POST.get("username", "").strip():
        return frame.redirect("/welcome")  # A reload, by the browser that this signed in.
    form = SignUp(request.POST)
    if not form.is_valid():
        return _show(request, form=form, status=400)
    try:
        account = signup.sign_up(address=addresses.of(request.META), **form.cleaned_data)
    except Problem as problem:
        for reason in frame.reasons(problem):
            form.add_error(next(iter(problem.errors or ()), None), reason)
        return frame.refused(_show(request, form=form), problem)
    if account.is_active and not _consent_page(request):
        return _welcome(request, account)
    return _show(request, account=account)


def _welcome(request: HttpRequest, account: User) -> HttpResponse:
    response = session.begin(request, HttpResponse(), account)
    request.COOKIES |= {name: cookie.value for name, cookie in response.cookies.items()}
    member = session.identify(request)
    assert member
    response.content = explore.first_visit(request, member).content
    return response


def _consent_page(request: HttpRequest) -> str | None:
    after = request.GET.get("next", "")
    return after if after.startswith("/oauth/authorize?") else None


def _show(request: HttpRequest, status: int = 200, **context: object) -> HttpResponse:
    context |= {"mode": settings.SIGNUP, "consent": _consent_page(request)}
    if "form" in context and settings.SIGNUP != "invite" and cache.current().proof_of_work:
        context["challenge"] = json.dumps(proof_of_work.challenge())
    return render(request, "pages/sign_up.html", context, status=status)
