"""Correcting the address of a new account, which cannot sign in until it has confirmed one."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.debug import sensitive_post_parameters

from accounts import signup
from core.errors import Problem
from core.ratelimit import addresses
from pages import credentials, frame


class Correction(credentials.PasswordStep):
    email = forms.EmailField(max_length=254)

    def clean_username(self) -> str:
        return str(self.cleaned_data["username"]).removeprefix("@")


@sensitive_post_parameters()
@frame.form_page
def correct_address(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _show(request)
    if not (form := Correction(request.POST)).is_valid():
        errors = ["Give your username, your password and a valid e-mail address."]
        return _show(request, status=400, errors=errors)
    try:
        signup.correct_address(address=addresses.of(request.META), **form.cleaned_data)
    except Problem as problem:
        return frame.refused(_show(request, errors=frame.reasons(problem)), problem)
    return _show(request, is_done=True)


def _show(request: HttpRequest, status: int = 200, **context: object) -> HttpResponse:
    typed = request.POST or request.GET
    context |= {name: typed.get(name, "") for name in ("username", "email")}
    return render(request, "pages/correct_address.html", context, status=status)
