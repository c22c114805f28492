"""Signing in, for the API and for every page that asks for a password."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.hashers import check_password
from django.core import signing
from django.db import transaction
from django.db.models.functions import Now
from django.utils import timezone

from accounts import limits
from accounts.auth import tokens, totp
from accounts.mail import sending
from accounts.models import Letter, State, User
from core.errors import Code, Problem, invalid
from core.models import Tally
from core.ratelimit import tallies

KNOWN_FOR = timedelta(days=90)
TICKET_LASTS = timedelta(minutes=5)
VISIT_LASTS = timedelta(minutes=15)
STAND_IN_LASTS = timedelta(minutes=1)
_STAND_IN_SALT = "accounts.signin.stand_in"
_TICKET_SALT = "accounts.signin.ticket"
_VISIT_SALT = "accounts.signin.visit"


class OtpRequired(Problem):
    """The password was right. With `ticket`, `finish_sign_in` does not need it again."""

    def __init__(self, name: str, user: User) -> None:
        reason = totp.ASK_FOR_CODE
        super().__init__(Code.OTP_REQUIRED, f"otp: {reason}", errors={"otp": [reason]})
        self.ticket = signing.dumps([name, user.id, _password_fingerprint(user)], salt=_TICKET_SALT)


def sign_in(*, username: str, password: str, address: str, otp: str | None = None) -> User:
    """The account, active or suspended, of a username or e-mail address.

    `address` is the client's IP. Call this outside a transaction, or failures are not counted.
    """
    # Counted by the name as typed, so that the limits tell nothing about who has an account.
    name = username.lower()
    with _attempt(name, address):
        user = _by_password(username, password)
        needs_otp = totp.is_enabled(user.id)
        if needs_otp and otp:
            _check_otp(user, otp)
    if needs_otp and not otp:
        raise OtpRequired(name, user)
    return _admit(user, address)


def sign_in_vouched(user: User, address: str) -> User:
    """The same, when an identity provider has taken the place of the password."""
    if totp.is_enabled(user.id):
        raise OtpRequired(user.username.lower(), user)
    return _admit(user, address)


def ticket_for(user: User) -> str:
    """For `finish_sign_in`, when an identity provider has done the first step."""
    return OtpRequired(user.username.lower(), user).ticket


def finish_sign_in(*, ticket: str, otp: str, address: str) -> User:
    """The second step of a page's sign-in, under the same limits as the first."""
    too_late = Problem(Code.INVALID_CREDENTIALS, "That took too long. Sign in again.")
    try:
        name, user_id, mark = signing.loads(ticket, salt=_TICKET_SALT, max_age=TICKET_LASTS)
    except signing.BadSignature:
        raise too_late from None
    user = User.objects.get(id=user_id)
    if mark != _password_fingerprint(user):
        raise too_late
    with _attempt(name, address):
        _check_otp(user, otp)
    return _admit(user, address)


def identify(*, username: str, password: str, address: str) -> User:
    """Whose password it is, in any state, under the limits of a sign-in. It signs nobody in."""
    with _attempt(username.lower(), address):
        return _by_password(username, password)


def start_visit(user: User) -> str:
    """A value that carries a finished sign-in from one form to the next, with no session."""
    return signing.dumps([user.id, _password_fingerprint(user)], salt=_VISIT_SALT)


def visitor(visit: str) -> User:
    """The account, active or suspended, that `start_visit` was given."""
    over = Problem(Code.INVALID_CREDENTIALS, "Your sign-in has ended. Sign in again to go on.")
    try:
        user_id, mark = signing.loads(visit, salt=_VISIT_SALT, max_age=VISIT_LASTS)
    except signing.BadSignature:
        raise over from None
    user = User.objects.filter(id=user_id, state__in=[State.ACTIVE, State.SUSPENDED]).first()
    if user is None or mark != _password_fingerprint(user):
        raise over
    return user


@contextmanager
def still_signed_in(user: User) -> Iterator[None]:
    """Lock the account in a transaction, and refuse if its password changed since `sign_in`."""
    with transaction.atomic():
        if User.objects.locked(user.id).password != user.password:
            raise _wrong_credentials()
        yield


def issue_token(
    user: User,
    *,
    scopes: Collection[str] = tokens.SCOPES,
    name: str = "",
    app_id: int | None = None,
) -> str:
    with still_signed_in(user):
        return tokens.issue(user.id, scopes=scopes, name=name, app_id=app_id)


def confirm_password(user_id: int, password: str) -> User:
    """Check the password before a sensitive change, so that a stolen token is not enough."""
    user = User.objects.get(id=user_id)
    if not user.has_usable_password():
        with suppress(signing.BadSignature):
            if signing.loads(password, salt=_STAND_IN_SALT, max_age=STAND_IN_LASTS) == user.id:
                return user
        reason = "This account has no password. The server's operator can set one."
        raise invalid("password", reason, code=Code.WRONG_PASSWORD)
    with limits.WRONG_PASSWORDS.attempt(user_id):
        if not check_password(password, user.password):
            raise invalid("password", "This is not your password.", code=Code.WRONG_PASSWORD)
    return user


def stand_in_for_password(user: User) -> str:
    """For `confirm_password`, when an account without one has just proved itself another way."""
    return signing.dumps(user.id, salt=_STAND_IN_SALT)


def recognize(user: User, address: str) -> None:
    """Remember that the owner has signed in from this IP address, and clear its failures."""
    for name in filter(None, (user.username.lower(), user.email.lower())):
        limits.FAILURES_BY_PAIR.clear(name, address)
        known = Tally(key=_known_key(name, address), used=0, expires_at=timezone.now() + KNOWN_FOR)
        Tally.objects.bulk_create(
            [known], update_conflicts=True, unique_fields=["key"], update_fields=["expires_at"]
        )


@contextmanager
def _attempt(name: str, address: str) -> Iterator[None]:
    # Strangers can use up an account's limit, so it spares addresses that have signed in before.
    is_known = Tally.objects.filter(key=_known_key(name, address), expires_at__gt=Now()).exists()
    with (
        limits.FAILURES_BY_ADDRESS.attempt(address),
        limits.FAILURES_BY_PAIR.attempt(name, address),
        nullcontext() if is_known else limits.FAILURES_BY_ACCOUNT.attempt(name),
    ):
        yield


def _by_password(name: str, password: str) -> User:
    found = User.objects.with_email(name) if "@" in name else User.objects.named(name)
    user = found.exclude(state=State.DELETED).first()
    # Without a usable hash Django still hashes, so that timing does not reveal the account.
    if not check_password(password, user.password if user else "!") or user is None:
        raise _wrong_credentials()
    return user


def _check_otp(user: User, otp: str) -> None:
    if not totp.verify(user.id, otp):
        raise invalid("otp", totp.WRONG_CODE, code=Code.INVALID_OTP)


def _admit(user: User, address: str) -> User:
    if user.state == State.PENDING:
        raise Problem(Code.ACCOUNT_PENDING, "This account is waiting for a moderator's approval.")
    if user.state == State.UNCONFIRMED:
        limits.CONFIRMATION_MAILS.spend(user.unconfirmed_email.lower())
        sending.queue(Letter.Kind.CONFIRM, user.unconfirmed_email, user)
        detail = (
            f"Confirm your e-mail address first. We have sent the link to {user.unconfirmed_email} "
            f"again. If that address is wrong, correct it at {settings.BASE_URL}/auth/setup"
        )
        raise Problem(Code.ACCOUNT_UNCONFIRMED, detail)
    recognize(user, address)
    return user


def _password_fingerprint(user: User) -> str:
    """Changes when the password does, and does not reveal it."""
    return tallies.key("password", user.password)


def _known_key(name: str, address: str) -> str:
    return tallies.key("known address", name, address)


def _wrong_credentials() -> Problem:
    return Problem(Code.INVALID_CREDENTIALS, "The username or the password is wrong.")
