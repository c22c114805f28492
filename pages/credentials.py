"""Reading pages/credentials.html: a password or a provider's word, and then perhaps a code."""

from django import forms
from django.http import HttpRequest

from accounts.auth import signin, totp
from accounts.models import User
from accounts.users import MAX_PASSWORD
from core.errors import Code, Problem
from core.ratelimit import addresses
from pages.sso import browser
from sso import trips
from sso.models import Purpose


class PasswordStep(forms.Form):
    username = forms.CharField(max_length=254)
    password = forms.CharField(max_length=MAX_PASSWORD, strip=False)


class OtpStep(forms.Form):
    ticket = forms.CharField()
    otp = forms.CharField(max_length=totp.MAX_CODE)


def signed_in(request: HttpRequest) -> User:
    address = addresses.of(request.META)
    if "ticket" in request.POST:
        if not (second := OtpStep(request.POST)).is_valid():
            raise Problem(Code.INVALID_INPUT, totp.ASK_FOR_CODE)
        user = signin.finish_sign_in(address=address, **second.cleaned_data)
        if proven := browser.proven(request, Purpose.SIGN_IN):
            trips.end(proven[0])
        return user
    if browser.PARAMETER in request.POST:
        if not (proven := browser.proven(request, Purpose.SIGN_IN)):
            raise trips.expired()
        trip, user = proven
        trips.end(trip)
        return signin.sign_in_vouched(user, address)
    if not (first := PasswordStep(request.POST)).is_valid():
        raise Problem(Code.INVALID_INPUT, "Give your username and your password.")
    name, password = first.cleaned_data["username"], first.cleaned_data["password"]
    return signin.sign_in(username=name.removeprefix("@"), password=password, address=address)


def ticket_to_retry(request: HttpRequest, problem: Problem) -> str | None:
    """After a wrong two-factor code, the password need not be typed again."""
    may_retry = problem.code in (Code.INVALID_OTP, Code.INVALID_INPUT, Code.RATE_LIMITED)
    return request.POST.get("ticket") if may_retry else None
