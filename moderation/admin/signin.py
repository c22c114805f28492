"""Signing in to the admin, by the API's own service and limits, and enrolling a second factor."""

from typing import Any, cast

import segno
from django import forms
from django.conf import settings
from django.contrib import auth
from django.contrib.admin import AdminSite
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_POST

from accounts.auth import signin, totp
from accounts.models import User
from accounts.users import MAX_PASSWORD
from core.errors import Code, Problem
from core.ratelimit import addresses
from moderation import own_account, staff
from moderation.admin.decisions import explain

_GAVE_CODE = "gave_code"
_ENROLMENT = "enrolment"


def _password() -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "current-password"})
    return forms.CharField(max_length=MAX_PASSWORD, strip=False, widget=widget)


def _code(**options: Any) -> forms.CharField:
    widget = forms.TextInput({"autocomplete": "one-time-code", "autocapitalize": "none"})
    return forms.CharField(
        label="Two-factor code", max_length=totp.MAX_CODE, widget=widget, **options
    )


class SignInForm(forms.Form):
    username = forms.CharField(
        max_length=254, widget=forms.TextInput({"autocomplete": "username", "autofocus": True})
    )
    password = _password()
    otp = _code(required=False, help_text="If you have turned it on. A recovery code works too.")


class PasswordForm(forms.Form):
    password = _password()


class CodeForm(forms.Form):
    otp = _code()


def is_current(request: HttpRequest) -> bool:
    """A session that began without a code ends when two-factor sign-in is turned on elsewhere."""
    return _GAVE_CODE in request.session or not totp.is_enabled(cast(User, request.user).id)


def must_enrol(request: HttpRequest) -> bool:
    return settings.STAFF_OTP_REQUIRED and not totp.is_enabled(cast(User, request.user).id)


def sign_in(site: AdminSite, request: HttpRequest) -> HttpResponse:
    form = SignInForm(request.POST if request.method == "POST" else None)
    refusal = None
    if form.is_valid():
        try:
            _begin_session(request, **form.cleaned_data)
        except Problem as problem:
            refusal = problem
            form.add_error(None, explain(problem))
        else:
            wanted, home = request.GET.get("next", ""), reverse("admin:index")
            return redirect(wanted if wanted.startswith(home) and wanted.isprintable() else home)
    context = {"site_header": site.site_header, "site_title": site.site_title, "title": "Sign in"}
    response = render(request, "moderation/sign_in.html", {**context, "form": form})
    if refusal and refusal.retry_after:
        response.status_code, response["Retry-After"] = refusal.code.status, refusal.retry_after
    return response


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("admin:login")


def two_factor(site: AdminSite, request: HttpRequest) -> HttpResponse:
    """First the password, then a QR code and the first code made from it."""
    user = cast(User, request.user)
    if request.method != "POST":
        request.session.pop(_ENROLMENT, None)
    is_confirming = "otp" in request.POST and _ENROLMENT in request.session
    form = (CodeForm if is_confirming else PasswordForm)(request.POST or None)
    codes = None
    try:
        if is_confirming and form.is_valid():
            codes = own_account.turn_on_two_factor(user.id, **form.cleaned_data)
            del request.session[_ENROLMENT]
            request.session[_GAVE_CODE] = True
        elif form.is_valid():
            signin.confirm_password(user.id, form.cleaned_data["password"])
            enrolment = totp.enrol(user.id)
            request.session[_ENROLMENT] = [enrolment.secret, enrolment.uri]
            form = CodeForm()
    except Problem as problem:
        form.add_error(None, explain(problem))
    context = {
        **site.each_context(request),
        "title": "Two-factor sign-in",
        "form": form,
        "codes": codes,
        "is_enabled": totp.is_enabled(user.id),
        "is_required": settings.STAFF_OTP_REQUIRED,
    }
    if isinstance(form, CodeForm) and not codes:
        context["secret"], uri = request.session[_ENROLMENT]
        context["qr"] = mark_safe(segno.make(uri).svg_inline(scale=5, light="#fff"))
    return render(request, "moderation/two_factor.html", context)


def _begin_session(request: HttpRequest, *, username: str, password: str, otp: str) -> None:
    address = addresses.of(request.META)
    user = signin.sign_in(username=username, password=password, otp=otp, address=address)
    if not staff.is_moderator(user):
        why = "is not a moderator's" if user.is_active else "is suspended"
        raise Problem(Code.NOT_OWNER, f"This account {why}.")
    SessionStore.clear_expired()
    request.session.flush()
    auth.login(request, user)
    if otp and totp.is_enabled(user.id):
        request.session[_GAVE_CODE] = True
