"""Turning two-factor sign-in on and off, and recovery codes."""

import secrets
import textwrap
from urllib.parse import quote

import segno
from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import mark_safe
from django.views.decorators.debug import sensitive_post_parameters

from accounts.auth import recovery, signin, totp
from moderation import own_account
from pages import frame
from pages.forms import Form
from pages.session import Member
from pages.settings import fields
from pages.sso.confirming import ConfirmedForm

_HERE = "/settings/two-factor"


class Start(ConfirmedForm):
    password = fields.password()


class FirstCode(Form):
    # Shows that the password was given, so that the cookie alone never gets the secret.
    secret = forms.CharField(widget=forms.HiddenInput)
    otp = fields.otp("The 6-digit code that the app shows", inputmode="numeric")


class Proof(Start):
    otp = fields.otp("A code from your app, or a recovery code")


@sensitive_post_parameters()
@frame.member_form
def show(request: HttpRequest, member: Member) -> HttpResponse:
    return (_change if totp.is_enabled(member.id) else _start)(request, member)


@sensitive_post_parameters()
@frame.member_form
def confirm(request: HttpRequest, member: Member) -> HttpResponse:
    if request.method != "POST" or totp.is_enabled(member.id):
        return frame.redirect(_HERE)
    enrolment, sent = totp.waiting(member.id), request.POST.get("secret", "")
    if not (enrolment and secrets.compare_digest(enrolment.secret.encode(), sent.encode())):
        return frame.redirect(_HERE, "That QR code has been replaced. Start again.")
    form = FirstCode.of(request)
    if form.is_valid():
        with form.attempt():
            codes = own_account.turn_on_two_factor(member.id, otp=form.cleaned_data["otp"])
            return _recovery_codes(request, codes, is_new=True)
    return _scan(request, form, enrolment)


def _start(request: HttpRequest, member: Member) -> HttpResponse:
    if "do" in request.POST:  # From a page that was opened while it was on.
        return frame.redirect(_HERE, "Two-factor sign-in is off.")
    form = Start.of(request)
    if form.is_valid():
        with form.attempt():
            signin.confirm_password(member.id, **form.cleaned_data)
            enrolment = totp.enrol(member.id)
            return _scan(request, FirstCode(initial={"secret": enrolment.secret}), enrolment)
    return form.page(request, "pages/settings/two_factor_off.html")


def _change(request: HttpRequest, member: Member) -> HttpResponse:
    form = Proof.of(request)
    if form.is_valid():
        with form.attempt():
            if request.POST.get("do") == "turn_off":
                own_account.turn_off_two_factor(member.id, **form.cleaned_data)
                return frame.redirect(_HERE, "Two-factor sign-in is off.")
            codes = own_account.renew_recovery_codes(member.id, **form.cleaned_data)
            return _recovery_codes(request, codes, is_new=False)
    return form.page(request, "pages/settings/two_factor_on.html", left=recovery.left(member.id))


def _scan(request: HttpRequest, form: FirstCode, enrolment: totp.Enrolment) -> HttpResponse:
    drawing = segno.make(enrolment.uri).svg_inline(light="#fff", omitsize=True)
    return form.page(
        request,
        "pages/settings/two_factor_scan.html",
        qr=mark_safe(drawing),
        uri=enrolment.uri,
        key=" ".join(textwrap.wrap(enrolment.secret, 4)),
    )


def _recovery_codes(request: HttpRequest, codes: list[str], *, is_new: bool) -> HttpResponse:
    text = "".join(f"{code}\n" for code in codes)
    context = {"codes": codes, "file": f"data:text/plain,{quote(text)}", "is_new": is_new}
    return render(request, "pages/settings/recovery_codes.html", context)
