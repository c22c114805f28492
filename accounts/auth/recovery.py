"""Recovery codes, for two-factor sign-in without the authenticator. Only their hashes are kept."""

import re
import secrets

from django_otp.plugins.otp_totp.models import TOTPDevice

from accounts.auth import keys
from accounts.models import RecoveryCode

COUNT = 10
# Without 0, 1, i, l and o, which are mistaken for each other on paper. A code has 59 bits.
_ALPHABET = "23456789abcdefghjkmnpqrstuvwxyz"
_GROUPS, _GROUP_SIZE = 3, 4


def replace(device: TOTPDevice) -> list[str]:
    """New codes in place of the old. Call it with the device locked."""
    codes = ["-".join(_group() for _ in range(_GROUPS)) for _ in range(COUNT)]
    RecoveryCode.objects.filter(device=device).delete()
    RecoveryCode.objects.bulk_create(
        RecoveryCode(device=device, digest=_digest(device, code)) for code in codes
    )
    return codes


def redeem(device: TOTPDevice, code: str) -> bool:
    deleted, _ = RecoveryCode.objects.filter(device=device, digest=_digest(device, code)).delete()
    return bool(deleted)


def left(user_id: int) -> int:
    return RecoveryCode.objects.filter(device__user_id=user_id).count()


def _group() -> str:
    return "".join(secrets.choice(_ALPHABET) for _ in range(_GROUP_SIZE))


def _digest(device: TOTPDevice, code: str) -> str:
    """No slow hash is needed: whoever can read this table can read the device's key too."""
    return keys.digest(device.key + re.sub(r"[\W_]", "", code.lower()))
