"""The request bodies of signing up, signing in and looking after an account."""

from typing import Any

from django.core.validators import RegexValidator
from rest_framework import serializers

from accounts.models import USERNAME_PATTERN, USERNAME_RULE
from accounts.oauth.scopes import MEANINGS
from accounts.users import MAX_PASSWORD
from api.v1 import forms
from api.v1.fields import Choice, Email, Text
from api.v1.forms import Form

_PASSWORD_RULE = "At least 8 characters, and not a common password."
_OPTIONAL: dict[str, Any] = {"required": False, "allow_blank": True, "allow_null": True}


def _username(**options: Any) -> Text:
    return Text(validators=[RegexValidator(rf"^{USERNAME_PATTERN}$", USERNAME_RULE)], **options)


def _password(help_text: str = "Your present password.") -> Text:
    return Text(max_length=MAX_PASSWORD, trim_whitespace=False, help_text=help_text)


def _otp(**options: Any) -> Text:
    return Text(max_length=16, help_text="The code from your authenticator app.", **options)


class SignUp(Form):
    username = _username()
    email = Email(max_length=254)
    password = _password(_PASSWORD_RULE)
    invite_code = Text(max_length=100, **_OPTIONAL)


class SignIn(Form):
    username = Text(max_length=254, help_text="Or the account's e-mail address.")
    password = _password()
    otp = _otp(**_OPTIONAL)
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
    username = _username(required=False, help_text="A new name ends `verified`.")


class Password(Form):
    password = _password()


class PasswordChange(Password):
    new_password = _password(_PASSWORD_RULE)


class EmailChange(Password):
    email = Email(max_length=254)


class PasswordReset(Form):
    email = Email(max_length=254)


class Otp(Form):
    otp = _otp()


class PasswordAndOtp(Password):
    otp = _otp()
