"""The pages of e-mailed links. A GET changes nothing, because mail scanners open links too."""

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt

from accounts.auth import credentials
from accounts.mail import links
from accounts.models import Letter
from accounts.users import MAX_PASSWORD
from core.errors import Problem
from core.ratelimit import addresses
from pages import frame


class AddressForm(forms.Form):
    email = forms.EmailField(max_length=254)


class PasswordForm(forms.Form):
    password = forms.CharField(max_length=MAX_PASSWORD, strip=False)


def _page(view: frame.Page) -> frame.Page:
    """These forms need no cookie. Their CSRF token is not checked, and is for `core.once`."""
    wrapped = frame.form_page(view)

    @csrf_exempt
    def page(request: HttpRequest) -> HttpResponse:
        response = wrapped(request)
        response["Referrer-Policy"] = "no-referrer"  # The address holds the key.
        return response

    return page


@_page
def confirm_email(request: HttpRequest) -> HttpResponse:
    key = request.GET.get("key", "")
    is_done = request.method == "POST"
    account = credentials.confirm_email(key) if is_done else links.owner(Letter.Kind.CONFIRM, key)
    return render(request, "pages/confirm_email.html", {"account": account, "is_done": is_done})


@_page
def reset_password(request: HttpRequest) -> HttpResponse:
    if "key" not in request.GET:
        return _ask_for_link(request)
    key = request.GET["key"]
    account = links.owner(Letter.Kind.RESET, key)
    form = PasswordForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            credentials.reset_password(key, address=addresses.of(request.META), **form.cleaned_data)
        except Problem as problem:
            if not problem.errors:
                raise
            for reason in problem.errors["password"]:
                form.add_error(None, reason)
    return _form(request, "pages/reset_password.html", form, account=account)


def _ask_for_link(request: HttpRequest) -> HttpResponse:
    form = AddressForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        credentials.request_reset(address=addresses.of(request.META), **form.cleaned_data)
    context = {"has_mail": settings.CONFIRM_EMAIL, "outcome": credentials.reset_outcome()}
    return _form(request, "pages/request_reset.html", form, **context)


def _form(request: HttpRequest, template: str, form: forms.Form, **context: object) -> HttpResponse:
    errors = [reason for reasons in form.errors.values() for reason in reasons]
    context |= {"form": form, "errors": errors, "is_done": form.is_valid()}
    return render(request, template, context, status=400 if errors else 200)
