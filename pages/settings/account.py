"""The list of settings, and an account's name, password, address and deletion."""

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.debug import sensitive_post_parameters

from accounts import names
from accounts.auth import credentials, totp
from accounts.models import USERNAME_PATTERN, USERNAME_RULE, User
from moderation import own_account
from pages import frame, session
from pages.forms import Form
from pages.session import Member
from pages.settings import fields
from pages.sso.confirming import ConfirmedForm
from tweets import profiles


class Username(Form):
    username = forms.RegexField(
        rf"\A@?{USERNAME_PATTERN}\Z",
        strip=True,
        error_messages={"invalid": USERNAME_RULE},
        help_text="Up to 30 letters from A to Z, digits and underscores.",
        widget=forms.TextInput({"autocomplete": "off", **fields.VERBATIM}),
    )


class Password(ConfirmedForm):
    password = fields.password("Present password")
    new_password = fields.password(
        "New password",
        autocomplete="new-password",
        help_text="At least 8 characters, and not a common password.",
    )


class Email(ConfirmedForm):
    email = forms.EmailField(
        label="New address", max_length=254, widget=forms.EmailInput({"autocomplete": "email"})
    )
    password = fields.password()


class Deletion(ConfirmedForm):
    password = fields.password()
    is_sure = forms.BooleanField(
        label="I understand that this cannot be undone.",
        error_messages={"required": "Tick this to delete your account."},
    )


@frame.member_page
def overview(request: HttpRequest, member: Member) -> HttpResponse:
    context = {"user": User.objects.get(id=member.id), "has_otp": totp.is_enabled(member.id)}
    return render(request, "pages/settings/overview.html", context)


@frame.member_form
def username(request: HttpRequest, member: Member) -> HttpResponse:
    form = Username.of(request, initial={"username": member.profile.username})
    if form.is_valid():
        with form.attempt():
            name = form.cleaned_data["username"].removeprefix("@")
            profiles.edit(member.viewer, username=name)
            return frame.redirect("/settings", f"You are now @{name}.")
    limits = {"days": names.HELD_FOR.days, "times": names.MOST_HELD}
    return form.page(request, "pages/settings/username.html", **limits)


@sensitive_post_parameters()
@frame.member_form
def password(request: HttpRequest, member: Member) -> HttpResponse:
    form = Password.of(request)
    if form.is_valid():
        with form.attempt():
            # This browser's cookie ends too, as it may have been copied. It gets a new one.
            user = credentials.change_password(member.id, token_id=None, **form.cleaned_data)
            said = "Your password is changed. Every other app and browser is signed out."
            return session.begin(request, frame.redirect("/settings", said), user)
    return form.page(request, "pages/settings/password.html")


@sensitive_post_parameters()
@frame.member_form
def email(request: HttpRequest, member: Member) -> HttpResponse:
    user = User.objects.get(id=member.id)
    form = Email.of(request, initial={"email": user.unconfirmed_email})
    if form.is_valid():
        with form.attempt():
            credentials.change_email(member.id, **form.cleaned_data)
            user.refresh_from_db()
            said = "A link is on its way." if user.unconfirmed_email else "Your address is saved."
            return frame.redirect(request.path, said)
    context = {"user": user, "has_mail": settings.CONFIRM_EMAIL}
    return form.page(request, "pages/settings/email.html", **context)


@sensitive_post_parameters()
@frame.member_form
def delete(request: HttpRequest, member: Member) -> HttpResponse:
    form = Deletion.of(request)
    if form.is_valid():
        with form.attempt():
            own_account.delete(member.id, password=form.cleaned_data["password"])
            return session.forget(frame.redirect("/", "Your account is deleted."))
    return form.page(request, "pages/settings/delete.html")
