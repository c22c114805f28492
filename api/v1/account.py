"""The private side of one's own account: its state, password, address and second factor."""

from typing import Annotated, Any, Literal

from django.http import HttpResponse
from msgspec import Meta, Struct
from rest_framework.request import Request

from accounts import signup
from accounts.auth import credentials, recovery, signin, totp
from accounts.models import State, User
from api.http import parsing
from api.http.fields import Email, Text
from api.http.forms import PASSWORD_RULE, Form, otp_field, password_field
from api.http.responses import json, no_content
from api.v1.schema import operation
from api.v1.shapes import QuotePolicy, Time, Visibility
from api.v1.view import View
from core.times import rfc3339
from moderation import own_account


class Password(Form):
    password = password_field()


class PasswordChange(Password):
    new_password = password_field(PASSWORD_RULE)


class EmailChange(Password):
    email = Email(max_length=254)


class PasswordReset(Form):
    email = Email(max_length=254)


class AddressCorrection(EmailChange):
    username = Text(max_length=254)


class Otp(Form):
    otp = otp_field()


class PasswordAndOtp(Password):
    otp = otp_field()


class AccountDetails(Struct):
    state: Literal["active", "suspended"]
    suspended_until: Annotated[Time | None, Meta(description="Null if suspended for good.")]
    limited: bool
    in_directory: bool
    email: str | None
    unconfirmed_email: str | None
    otp_enabled: bool
    recovery_codes_left: int
    default_visibility: Visibility
    default_language: str | None
    default_quote_policy: QuotePolicy
    default_sensitive: bool


_Codes = Annotated[list[str], Meta(description="Each works once as an `otp`. Shown only here.")]


class OtpConfirmed(AccountDetails):
    recovery_codes: _Codes


class RecoveryCodeList(Struct):
    recovery_codes: _Codes


class OtpEnrolment(Struct):
    secret: Annotated[str, Meta(description="In base32. Shown only here.")]
    uri: Annotated[str, Meta(description="An `otpauth:` URI, to show as a QR code.")]


class Accepted(Struct):
    detail: str


class AccountView(View):
    def details(self, shape: type[AccountDetails] = AccountDetails, **more: Any) -> HttpResponse:
        user = User.objects.get(id=self.viewer.id)
        return json(
            shape(
                state="suspended" if user.state == State.SUSPENDED else "active",
                suspended_until=rfc3339(user.suspended_until) if user.suspended_until else None,
                limited=user.limited,
                in_directory=user.in_directory,
                email=user.email or None,
                unconfirmed_email=user.unconfirmed_email or None,
                otp_enabled=totp.is_enabled(user.id),
                recovery_codes_left=recovery.left(user.id),
                default_visibility=user.default_audience,
                default_language=user.default_language or None,
                default_quote_policy=user.default_quote_policy,
                default_sensitive=user.default_sensitive,
                **more,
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
        return json(Accepted(credentials.reset_outcome()), 202)


class Confirmations(View):
    by_password = ("POST",)

    @operation(
        "correct_address",
        "Have a new account's link mailed to a corrected address",
        Accepted,
        takes=AddressCorrection,
        status=202,
    )
    def post(self, request: Request) -> HttpResponse:
        signup.correct_address(address=self.address, **parsing.body(request, AddressCorrection))
        return json(Accepted("A link is on its way to this address."), 202)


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
        own_account.turn_off_two_factor(self.viewer.id, **parsing.body(request, PasswordAndOtp))
        return self.details()


class TwoFactorConfirmation(AccountView):
    @operation("confirm_otp", "Turn two-factor sign-in on", OtpConfirmed, takes=Otp)
    def post(self, request: Request) -> HttpResponse:
        codes = own_account.turn_on_two_factor(self.viewer.id, **parsing.body(request, Otp))
        return self.details(OtpConfirmed, recovery_codes=codes)


class RecoveryCodes(View):
    @operation(
        "renew_recovery_codes",
        "Replace your recovery codes",
        RecoveryCodeList,
        takes=PasswordAndOtp,
        status=201,
    )
    def post(self, request: Request) -> HttpResponse:
        fields = parsing.body(request, PasswordAndOtp)
        codes = own_account.renew_recovery_codes(self.viewer.id, **fields)
        return json(RecoveryCodeList(codes), 201)
