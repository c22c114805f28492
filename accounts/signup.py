"""Signing up (open, by invite, by approval or closed), and approving pending accounts."""

from functools import partial

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.db import transaction

from accounts import deletion, invites, limits, users
from accounts.auth import signin
from accounts.mail import sending
from accounts.models import Invite, Letter, State, User
from blocklist import terms as blocklist
from community.signups import blocks, proof_of_work, records
from community.site import cache
from core.errors import Code, Problem, invalid


def sign_up(
    *,
    username: str,
    email: str,
    password: str,
    address: str,
    invite_code: str | None = None,
    agreement: bool | None = None,
    reason: str | None = None,
    proof: str | None = None,
) -> User:
    """Create an account, whose `state` says what it waits for. `address` is the client's IP.

    An `agreement` of None is from a client that does not ask for one.
    """
    _check(username, email, address, invite_code, agreement)
    nonce = proof_of_work.verify(proof) if needs_proof(invite_code) else ""
    if earlier := _own_earlier_try(username, email, password, address):
        confirm_again(earlier.id, email)
        return User.objects.get(id=earlier.id)
    password = users.hashed(password)
    limits.SIGN_UPS.spend(address)
    if settings.CONFIRM_EMAIL:
        limits.CONFIRMATION_MAILS.spend(email.lower())
    with transaction.atomic():
        invite = _redeem(invite_code)
        insert = partial(users.insert, username, password=password, invite=invite)
        if settings.CONFIRM_EMAIL:
            # The address is not checked for an account, so the answer cannot reveal one.
            user = insert(unconfirmed_email=email, state=State.UNCONFIRMED)
            sending.queue(Letter.Kind.CONFIRM, email, user)
        else:
            user = insert(email=email, state=state_once_confirmed(invite))
        _record(user, address, agreement, reason, nonce)
    return user


def sign_up_vouched(
    *,
    username: str,
    email: str,
    address: str,
    invite_code: str | None = None,
    agreement: bool | None = None,
    reason: str | None = None,
) -> User:
    """The same with no password, for someone whom an identity provider has signed in.

    `email` is one that it has verified, or empty. If another account has it, this one gets none.
    """
    _check(username, email, address, invite_code, agreement)
    limits.SIGN_UPS.spend(address)
    with transaction.atomic():
        invite = _redeem(invite_code)
        user = users.insert(
            username,
            password=make_password(None),
            email="" if User.objects.with_email(email).exists() else email,
            invite=invite,
            state=state_once_confirmed(invite),
        )
        _record(user, address, agreement, reason, nonce="")
    return user


def needs_proof(invite_code: str | None) -> bool:
    """An invite does instead, where sign-up checks one."""
    return cache.current().proof_of_work and not (invite_code and settings.SIGNUP != "open")


def confirm_again(user_id: int, email: str | None = None) -> None:
    """Mail a new account its link once more, perhaps to a corrected address."""
    user = _unconfirmed(user_id)
    limits.CONFIRMATION_MAILS.spend((email or user.unconfirmed_email).lower())
    if email:
        blocks.check_email(email)
        limits.EMAIL_CHANGES.spend(user_id)
    with transaction.atomic():
        user = _unconfirmed(user_id)
        if email:
            users.update(user_id, unconfirmed_email=email)
        sending.queue(Letter.Kind.CONFIRM, email or user.unconfirmed_email, user)


def correct_address(*, username: str, password: str, email: str, address: str) -> None:
    """For a new account whose link went astray, and which so has nothing but its password."""
    user = signin.identify(username=username, password=password, address=address)
    if user.state != State.UNCONFIRMED:
        detail = "This account has no address left to confirm. Sign in to change its address."
        raise Problem(Code.WRONG_STATE, detail)
    confirm_again(user.id, email)


def state_once_confirmed(invite: Invite | None) -> State:
    return State.ACTIVE if invite or settings.SIGNUP == "open" else State.PENDING


def approve(user_id: int) -> None:
    with transaction.atomic():
        user = _pending(user_id)
        users.update(user_id, state=State.ACTIVE)
        sending.queue(Letter.Kind.APPROVED, user.email, user)


def reject(user_id: int) -> None:
    """Delete a pending account, which frees its name and address."""
    with transaction.atomic():
        user = _pending(user_id)
        deletion.delete(user_id)
        sending.queue(Letter.Kind.REJECTED, user.email)


def _check(
    username: str, email: str, address: str, invite_code: str | None, agreement: bool | None
) -> None:
    if settings.SIGNUP == "closed":
        raise Problem(Code.SIGNUP_CLOSED, "This server is not taking new accounts.")
    if settings.SIGNUP == "invite" and not invite_code:
        raise invalid("invite_code", "This server needs an invite.", code=Code.INVITE_REQUIRED)
    if agreement is False:
        raise invalid("agreement", "You must agree to this server's rules.")
    blocklist.check(username=username)
    blocks.check_network(address)
    if email:
        blocks.check_email(email)


def _redeem(code: str | None) -> Invite | None:
    return invites.redeem(code) if code and settings.SIGNUP != "open" else None


def _record(
    user: User, address: str, agreement: bool | None, reason: str | None, nonce: str
) -> None:
    said = (reason or "") if settings.SIGNUP == "approval" else ""
    records.add(user.id, reason=said, agreed=bool(agreement), address=address, nonce=nonce)


def _own_earlier_try(username: str, email: str, password: str, address: str) -> User | None:
    """Who has mistyped their address is likely to sign up again, with the same password."""
    waiting = User.objects.named(username).filter(state=State.UNCONFIRMED)
    if not waiting.exclude(unconfirmed_email=email).exists():
        return None
    try:
        return signin.identify(username=username, password=password, address=address)
    except Problem as problem:
        if problem.code is not Code.INVALID_CREDENTIALS:
            raise
        return None


def _unconfirmed(user_id: int) -> User:
    with transaction.atomic():
        user = User.objects.locked(user_id)
    if user.state != State.UNCONFIRMED:
        raise Problem(Code.INSUFFICIENT_SCOPE, "This account has no address left to confirm.")
    return user


def _pending(user_id: int) -> User:
    user = User.objects.locked(user_id)
    if user.state != State.PENDING:
        raise Problem(Code.WRONG_STATE, f"This account is {user.state}, not pending.")
    return user
