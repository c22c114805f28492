"""The private side of one's own account: its state, password, address and second factor."""

from typing import Annotated, Literal

from django.http import HttpResponse
from msgspec import Meta, Struct
from rest_framework.request import Request

from accounts.auth import credentials, signin, totp
from accounts.models import State, User
from api.http import parsing
from api.http.fields import Email
from api.http.forms import PASSWORD_RULE, Form, otp_field, password_field
from api.http.responses import json, no_content
from api.v1.schema import operation
from api.v1.shapes import Time, Visibility
from api.v1.view import View
from core.times import rfc3339


class Password(Form):
    password = password_field()


class PasswordChange(Password):
    new_password = password_field(PASSWORD_RULE)


class EmailChange(Password):
    email = Email(max_length=254)


class PasswordReset(Form):
    email = Email(max_length=254)


class Otp(Form):
    otp = otp_field()


class PasswordAndOtp(Password):
    otp = otp_field()


class AccountDetails(Struct):
    state: Literal["active", "suspended"]
    suspended_until: Annotated[Time | None, Meta(description="Null if suspended for good.")]
    limited: bool
    email: str | None
    unconfirmed_email: str | None
    otp_enabled: bool
    default_visibility: Visibility
    default_language: str | None


class OtpEnrolment(Struct):
    secret: Annotated[str, Meta(description="In base32. Shown only here.")]
    uri: Annotated[str, Meta(description="An `otpauth:` URI, to show as a QR code.")]


class Accepted(Struct):
    detail: str


class AccountView(View):
    def details(self) -> HttpResponse:
        user = User.objects.get(id=self.viewer.id)
        return json(
            AccountDetails(
                state="suspended" if user.state == State.SUSPENDED else "active",
                suspended_until=rfc3339(user.suspended_until) if user.suspended_until else None,
                limited=user.limited,
                email=user.email or None,
                unconfirmed_email=user.unconfirmed_email or None,
                otp_enabled=totp.is_enabled(user.id),
                default_visibility=user.default_audience,
                default_language=user.default_language or None,
            )
        )


class Account(AccountView):
    while_suspended = ("GET",)

    @operation("get_account", "What only you can see of your account", AccountDetails)
    def get(self, request: Request) -> HttpResponse:
        return self.details()


class AccountPassword(View):
    @operation(
        "change_password",
        "Change your password, which revokes your other tokens",
        None,
        takes=PasswordChange,
    )
    def post(self, request: Request) -> HttpResponse:
        fields = parsing.body(request, PasswordChange)
        credentials.change_password(self.viewer.id, token_id=self.token_id, **fields)
        return no_content()


class EmailAddress(AccountView):
    @operation("change_email", "Change your e-mail address", AccountDetails, takes=EmailChange)
    def post(self, request: Request) -> HttpResponse:
        credentials.change_email(self.viewer.id, **parsing.body(request, EmailChange))
        return self.details()


class PasswordResets(View):
    by_password = ("POST",)

    @operation(
        "request_password_reset",
        "Have a link for a new password mailed",
        Accepted,
        takes=PasswordReset,
        status=202,
    )
    def post(self, request: Request) -> HttpResponse:
        fields = parsing.body(request, PasswordReset)
        credentials.request_reset(address=self.address, **fields)
        return json(Accepted("If this address has an account, a link is on its way."), 202)


class TwoFactor(AccountView):
    @operation(
        "enrol_otp", "Get a secret for two-factor sign-in", OtpEnrolment, takes=Password, status=201
    )
    def post(self, request: Request) -> HttpResponse:
        signin.confirm_password(self.viewer.id, **parsing.body(request, Password))
        enrolment = totp.enrol(self.viewer.id)
        return json(OtpEnrolment(enrolment.secret, enrolment.uri), 201)

    @operation("disable_otp", "Turn two-factor sign-in off", AccountDetails, takes=PasswordAndOtp)
    def delete(self, request: Request) -> HttpResponse:
        fields = parsing.body(request, PasswordAndOtp)
        signin.confirm_password(self.viewer.id, fields["password"])
        totp.disable(self.viewer.id, fields["otp"])
        return self.details()


class TwoFactorConfirmation(AccountView):
    @operation("confirm_otp", "Turn two-factor sign-in on", AccountDetails, takes=Otp)
    def post(self, request: Request) -> HttpResponse:
        totp.confirm(self.viewer.id, parsing.body(request, Otp)["otp"])
        return self.details()
