"""The sign-up page, which phone apps open for people who have no account."""

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.debug import sensitive_post_parameters

from accounts import signup
from accounts.models import USERNAME_PATTERN, USERNAME_RULE
from accounts.users import MAX_PASSWORD
from core.errors import Code, Problem
from core.ratelimit import addresses
from pages import frame


class SignUp(forms.Form):
    username = forms.RegexField(
        rf"\A{USERNAME_PATTERN}\Z", strip=True, error_messages={"invalid": USERNAME_RULE}
    )
    email = forms.EmailField(max_length=254)
    password = forms.CharField(max_length=MAX_PASSWORD, strip=False)
    invite_code = forms.CharField(max_length=100, required=False)


@sensitive_post_parameters()
@frame.form_page
def sign_up(request: HttpRequest) -> HttpResponse:
    if settings.SIGNUP == "closed":
        raise Problem(Code.SIGNUP_CLOSED, "This server is not taking new accounts.")
    if request.method != "POST":
        return _show(request, form=SignUp(initial={"invite_code": request.GET.get("invite")}))
    form = SignUp(request.POST)
    if not form.is_valid():
        return _show(request, form=form, status=400)
    try:
        account = signup.sign_up(address=addresses.of(request.META), **form.cleaned_data)
    except Problem as problem:
        for reason in frame.reasons(problem):
            form.add_error(next(iter(problem.errors or ()), None), reason)
        return frame.refused(_show(request, form=form), problem)
    return _show(request, account=account)


def _show(request: HttpRequest, status: int = 200, **context: object) -> HttpResponse:
    after = request.GET.get("next", "")
    context |= {
        "mode": settings.SIGNUP,
        "consent": after if after.startswith("/oauth/authorize?") else None,
    }
    return render(request, "pages/sign_up.html", context, status=status)
