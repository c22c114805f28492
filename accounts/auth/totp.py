"""Two-factor sign-in with an authenticator app, on django-otp's devices."""

import base64
import math
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils import timezone
from django_otp.plugins.otp_totp.models import TOTPDevice

from accounts.auth import recovery
from accounts.models import User
from core.errors import Code, Problem, invalid

MAX_CODE = 32  # As typed, with spaces.
ASK_FOR_CODE = "Give the code from your authenticator app, or a recovery code."
WRONG_CODE = "This code is wrong, or has been used."


@dataclass(frozen=True, slots=True)
class Enrolment:
    secret: str
    uri: str


def is_enabled(user_id: int) -> bool:
    return bool(_devices(user_id, confirmed=True).exists())


def enrol(user_id: int) -> Enrolment:
    """A new secret, which counts only once `confirm` has seen a code made from it."""
    with transaction.atomic():
        user = User.objects.locked(user_id)
        if is_enabled(user_id):
            raise Problem(Code.WRONG_STATE, "Two-factor sign-in is on already. Turn it off first.")
        reset(user_id)
        device = TOTPDevice.objects.create(user=user, name="authenticator", confirmed=False)
    return _enrolment(device)


def waiting(user_id: int) -> Enrolment | None:
    """The enrolment that still needs its first code."""
    device = _devices(user_id, confirmed=False).first()
    return _enrolment(device) if device else None


def confirm(user_id: int, code: str) -> list[str]:
    """Turn it on. Returns the recovery codes, which cannot be looked up later."""
    with transaction.atomic():
        device = _devices(user_id, confirmed=False).select_for_update().first()
        if device is None:
            raise Problem(Code.WRONG_STATE, "No enrolment is waiting for its first code.")
        if _accepts(device, code):
            device.confirmed = True
            device.save(update_fields=["confirmed"])
            return recovery.replace(device)
    raise invalid("otp", WRONG_CODE, code=Code.WRONG_OTP)  # After the commit, so it is counted.


def verify(user_id: int, code: str) -> bool:
    """Use up a code, or a recovery code. The lock lets only one of two requests have it."""
    with transaction.atomic():
        devices = _devices(user_id, confirmed=True).select_for_update()
        return any(_accepts(device, code) for device in devices)


def renew_recovery_codes(user_id: int, code: str) -> list[str]:
    with transaction.atomic():
        device = _devices(user_id, confirmed=True).select_for_update().first()
        if device is None:
            raise Problem(Code.WRONG_STATE, "Two-factor sign-in is off. Turn it on first.")
        if _accepts(device, code):
            return recovery.replace(device)
    raise invalid("otp", WRONG_CODE, code=Code.WRONG_OTP)


def disable(user_id: int, code: str) -> None:
    if is_enabled(user_id) and not verify(user_id, code):
        raise invalid("otp", WRONG_CODE, code=Code.WRONG_OTP)
    reset(user_id)


def reset(user_id: int) -> bool:
    """Turn it off without asking for a code. Returns whether there was a device to remove."""
    deleted, _ = _devices(user_id).delete()
    return bool(deleted)


def _devices(user_id: int, **only: bool) -> Any:
    return TOTPDevice.objects.filter(user_id=user_id, **only)


def _enrolment(device: TOTPDevice) -> Enrolment:
    return Enrolment(base64.b32encode(device.bin_key).decode(), device.config_url)


def _accepts(device: TOTPDevice, code: str) -> bool:
    is_allowed, refusal = device.verify_is_allowed()
    if not is_allowed:  # django-otp doubles the wait with each wrong code.
        wait = max(1, math.ceil((refusal["locked_until"] - timezone.now()).total_seconds()))
        raise Problem(Code.RATE_LIMITED, "Wait a little after a wrong code.", retry_after=wait)
    if recovery.redeem(device, code):
        device.throttle_reset()
        return True
    return bool(device.verify_token(code.replace(" ", "")))
