"""The request bodies of signing in and looking after an account."""

from typing import Any

from rest_framework import serializers

from accounts.oauth.scopes import MEANINGS
from api.http import forms
from api.http.fields import Choice, Email, Text
from api.http.forms import OPTIONAL, PASSWORD_RULE, Form, password_field, username_field


def _otp(**options: Any) -> Text:
    return Text(max_length=16, help_text="The code from your authenticator app.", **options)


class SignIn(Form):
    username = Text(max_length=254, help_text="Or the account's e-mail address.")
    password = password_field()
    otp = _otp(**OPTIONAL)
    scopes = serializers.ListField(
        child=Choice(list(MEANINGS)),
        required=False,
        allow_empty=False,
        help_text="By default, `read` and `write`.",
    )
    name = Text(
        max_length=100, required=False, allow_blank=True, help_text="Shown in the list of tokens."
    )


class ProfileEdit(forms.ProfileEdit):
    username = username_field(required=False, help_text="A new name ends `verified`.")


class Password(Form):
    password = password_field()


class PasswordChange(Password):
    new_password = password_field(PASSWORD_RULE)


class EmailChange(Password):
    email = Email(max_length=254)


class PasswordReset(Form):
    email = Email(max_length=254)


class Otp(Form):
    otp = _otp()


class PasswordAndOtp(Password):
    otp = _otp()
